//go:build integration

package page

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
)

const (
	moved    = input.DispatchMouseEventTypeMouseMoved
	pressed  = input.DispatchMouseEventTypeMousePressed
	released = input.DispatchMouseEventTypeMouseReleased
)

// tab is a page open in headless Chromium. Any console message, and any request but its own, fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, browser context.Context, html string, width int64) tab {
	path := filepath.Join(t.TempDir(), "report.html")
	check(os.WriteFile(path, []byte(html), 0o600))
	ctx, closeTab := chromedp.NewContext(browser)
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	var watchers sync.WaitGroup
	watchers.Go(func() {
		for message, err := range messages {
			if err == nil {
				t.Errorf("console: %s", message)
			}
		}
	})
	sawItself := false
	watchers.Go(func() {
		for request, err := range requests {
			if err != nil {
				return
			}
			if url := request.Request.URL; url == "file://"+path {
				sawItself = true
			} else if !strings.HasPrefix(url, "data:") {
				t.Errorf("request for %s", url)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		if watchers.Wait(); !sawItself {
			t.Error("requests were not being watched")
		}
	})
	page := tab{t, ctx}
	page.do(chromedp.EmulateViewport(width, 2400), chromedp.Navigate("file://"+path))
	page.waitFor(`window.lagrig?.plots.lag.status === 1 || !document.getElementById("data")`)
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func eval[T any](p tab, expression string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p tab) waitFor(condition string) {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); !eval[bool](p, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("still false: %s", condition)
		}
	}
}

// mouse sends a mouse event to the middle of a chart, at a time.
func (p tab) mouse(event input.DispatchMouseEventType, chart string, t float64, options ...chromedp.MouseOption) {
	at := eval[[2]float64](p, fmt.Sprintf(`{
		const plot = lagrig.plots.%s, area = plot.over.getBoundingClientRect();
		[area.left + plot.valToPos(%v, "x"), area.top + area.height / 2]
	}`, chart, t))
	p.do(chromedp.MouseEvent(event, at[0], at[1], options...))
}

func (p tab) waitForText(selector, text string) {
	p.Helper()
	p.waitFor(fmt.Sprintf(`document.querySelector(%q).textContent.includes(%q)`, selector, text))
}

func (p tab) waitForZoom(from, to float64) {
	p.Helper()
	p.waitFor(fmt.Sprintf(`Object.values(lagrig.plots).every(({scales: {x}}) => Math.abs(x.min - %v) + Math.abs(x.max - %v) < 0.3)`, from, to))
}

func TestInChromium(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	defer stop()
	browser, closeBrowser := chromedp.NewContext(ctx)
	defer closeBrowser()
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	for name, test := range map[string]func(*testing.T, context.Context){
		"charts hold the data": chartsHoldTheData, "cursor and zoom": cursorAndZoom, "markup stays text": markupStaysText,
		"a day": aDay, "comparison": comparisonPage, "no samples": noSamples,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func chartsHoldTheData(t *testing.T, browser context.Context) {
	run := judged(recordtest.Burst())
	page := open(t, browser, render(run), 1200)
	var lag []int64
	for _, sample := range run.Timeline {
		lag = append(lag, sample.Lag)
	}
	if got := eval[[]int64](page, `lagrig.plots.lag.data[1]`); !slices.Equal(got, lag) {
		t.Errorf("the lag chart holds %v", got)
	}
	ready := eval[string](page, `{
		const [t, , , ready] = lagrig.plots.replicas.data;
		t.flatMap((t, i) => ready[i] === ready[i - 1] ? [] : t + "=" + ready[i]).join()
	}`)
	if ready != "0=0,13=4,50=0" {
		t.Errorf("the replicas chart holds %s", ready)
	}
	page.waitFor(`lagrig.plots.lag.scales.y.max > 3200 && lagrig.plots.lag.scales.y.max < 4000`)
	// Each canvas must show its curve's or its heat map's own colour.
	for chart, colour := range map[string]string{"rates": "main", "replicas": "main", "lag": "lag", "wait": "main", "partitions": "lag"} {
		page.waitFor(fmt.Sprintf(`(({ctx}) => {
			const hex = getComputedStyle(document.body).getPropertyValue("--%s").match(/\w\w/g).reverse().join("");
			return new Uint32Array(ctx.getImageData(0, 0, ctx.canvas.width, ctx.canvas.height).data.buffer).includes(parseInt("ff" + hex, 16));
		})(lagrig.plots.%s)`, colour, chart))
	}
}

func cursorAndZoom(t *testing.T, browser context.Context) {
	run := judged(recordtest.Burst())
	page := open(t, browser, render(run), 1200)
	page.mouse(moved, "rates", 15)
	page.waitForText("#chart-lag .heading", "lag3,200")
	page.waitForText("#chart-replicas .heading", "ready4")

	page.mouse(moved, "replicas", 10)
	page.waitForText("#tip", "10 s: 0 → 4 (metric)"+run.Decisions[0].Reasons[0])
	page.mouse(moved, "replicas", 30)
	page.waitForText("#tip", "Missed4 by 30 s: never")
	page.mouse(moved, "partitions", 14.5)
	page.waitForText("#tip", "lag up to 800 at 15 s")

	page.mouse(pressed, "lag", 20, chromedp.ButtonLeft, chromedp.ClickCount(1))
	page.mouse(moved, "lag", 40, chromedp.ButtonLeft)
	page.mouse(released, "lag", 40, chromedp.ButtonLeft, chromedp.ClickCount(1))
	page.waitForZoom(20, 40)
	page.waitFor(`lagrig.plots.lag.scales.y.max < 3200`)
	page.do(chromedp.Click("#reset"))
	page.waitForZoom(0, 60)
	page.do(chromedp.Click(".waterfall button"))
	page.waitForZoom(1.5, 36.5)
}

func markupStaysText(t *testing.T, browser context.Context) {
	const name = recordtest.Markup
	run := judged(recordtest.Burst())
	run.Scenario, run.Cause, run.Setup.Command, run.Setup.Scaling.Manifest = name, name, name, name
	run.Setup.Topics = []record.Topic{{Name: name}, {Name: name}}
	run.Partitions[2].Topic, run.Decisions[0].Reasons = name, []string{name}
	run.Facts, run.Findings = []record.Fact{{Name: name, Value: name}}, []record.Finding{{Rule: name, Message: name}}
	run.Setup.Faults = []record.Fault{{T: 10, Description: name}}
	c := comparison.New(name)
	c.Add(name, run)
	var compared, index strings.Builder
	check(Comparison(&compared, c))
	check(Index(&index, []Entry{{run, "burst/report.html"}}))

	for i, html := range []string{render(run), compared.String(), index.String()} {
		page := open(t, browser, html, 380)
		if i == 0 {
			eval[any](page, `document.getElementById("timeline").scrollIntoView(), 0`)
			page.mouse(moved, "replicas", 10)
			page.waitForText("#tip", name)
		}
		page.waitForText("main", name)
		if eval[bool](page, `document.getElementById("markup") !== null`) {
			t.Errorf("page %d took a name for markup", i)
		}
		page.waitFor(`document.documentElement.scrollWidth <= 380`)
	}
}

func aDay(t *testing.T, browser context.Context) {
	run := recordtest.Day()
	run.Timeline[54321].Lag = 9_999_999
	page := open(t, browser, render(judged(run)), 1200)
	t.Logf("drawn within %v ms", math.Round(eval[float64](page, `performance.now()`)))
	page.waitFor(`lagrig.plots.lag.data[1].includes(9999999) && lagrig.plots.lag.scales.y.max > 9999999`)
	if got := eval[int](page, `lagrig.plots.replicas.data[3].filter((v, i, all) => v !== all[i - 1]).length`); got != len(run.Replicas.Ready) {
		t.Errorf("%d points for %d replica changes", got, len(run.Replicas.Ready))
	}
}

func comparisonPage(t *testing.T, browser context.Context) {
	c := comparison.New("burst")
	for i, label := range []string{"early", "early", "early", "late"} {
		c.Add(label, judged(recordtest.Play(60, 4, recordtest.Steps(0, 4), recordtest.Steps(0, 0, float64(1+10*i), 4))))
	}
	c.Candidates = []comparison.Candidate{{Label: "tried", ReplicaSeconds: 100, WaitP99Seconds: 3, Chosen: true}}
	var html strings.Builder
	check(Comparison(&html, c))
	page := open(t, browser, html.String(), 1200)
	page.mouse(moved, "lag", 20)
	page.waitForText("#chart-replicas .heading", "early4late0")
	page.waitFor(`lagrig.drawing.dots.length === 5 && document.querySelector("#dots canvas")`)
}

func noSamples(t *testing.T, browser context.Context) {
	run := recordtest.Burst()
	run.Evidence = record.Evidence{CutShort: "interrupted"}
	page := open(t, browser, render(judged(run)), 1200)
	page.mouse(moved, "lag", 0.5)
	page.waitForText("#chart-lag .heading", "lag–")
}
