package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// Progress follows a run. On a terminal it redraws one line. Elsewhere it prints a line when the replicas change,
// and every ten seconds. A run that is over at once prints nothing. It is safe for concurrent use.
type Progress struct {
	out     io.Writer
	name    string
	seconds float64
	now     func() time.Time

	mu      sync.Mutex
	shownAt time.Time
	shown   record.Sample
	drawn   bool
	live    bool
}

// NewProgress starts to follow the run with that name, which is to last this many seconds.
func NewProgress(out io.Writer, name string, seconds float64) *Progress {
	return &Progress{
		out: out, name: words.Line(name), seconds: seconds, now: time.Now, shownAt: time.Now(), live: columns(out) > 0,
	}
}

// Sample shows the run's latest state, if it is time to.
func (p *Progress) Sample(sample record.Sample) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pause := 10 * time.Second
	if p.live {
		pause = 200 * time.Millisecond
	} else if sample.Desired != p.shown.Desired || sample.Ready != p.shown.Ready {
		pause = time.Second
	}
	now := p.now()
	if now.Sub(p.shownAt) < pause {
		return
	}
	p.shownAt, p.shown = now, sample

	clock := fmt.Sprintf("%s of %s", words.Seconds(float64(int(sample.T))), words.Seconds(p.seconds))
	state := fmt.Sprintf("%s/s  lag %s  ready %d/%d",
		words.Number(sample.Offered), words.Number(sample.Lag), sample.Ready, sample.Desired)
	if sample.Needed != nil {
		state += fmt.Sprintf("  needed %d", *sample.Needed)
	}
	if !p.live {
		fmt.Fprintf(p.out, "%s  %s  %s\n", p.name, clock, state)
		return
	}
	// A line that wrapped could not be drawn over, and the window may have been resized.
	line := []rune(fmt.Sprintf("%s %s %s  %s", p.name, bar(sample.T/p.seconds, 12, "━", "─"), clock, state))
	fmt.Fprint(p.out, clearLine+string(line[:min(len(line), max(columns(p.out)-1, 0))]))
	p.drawn = true
}

// columns is zero unless w is a terminal.
func columns(w io.Writer) int {
	width, _ := screen.Terminal(w)
	return width
}

const clearLine = "\r\x1b[K"

// Close clears the line that was being redrawn.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.out, clearLine)
		p.drawn = false
	}
}
