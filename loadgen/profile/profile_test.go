package profile_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/loadgen/profile"
)

const s = time.Second

func mustParse(t rapid.TB, text string) profile.Profile {
	t.Helper()
	p, err := profile.Parse(text, profile.Options{})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func TestTotalsAreTheIntegral(t *testing.T) {
	for _, c := range []struct {
		text  string
		until time.Duration
		total int64
		peak  float64
	}{
		{"500", 10 * s, 5000, 500},
		{"1.1k", 24 * time.Hour, 95_040_000, 1100},
		{"30/m", time.Minute, 30, 0.5},
		{"0.1:30s", profile.Forever, 3, 0.1},
		{"0:30s,1:1s,0:20s", profile.Forever, 1, 1},
		{" 0:5S, 800:30s ,0:20s", profile.Forever, 24_000, 800},
		{"100..2000:1m,2000:30s", profile.Forever, 123_000, 2000},
		{"0..100:10s", 5 * s, 125, 50},
		{"0..100:10s,100", 20 * s, 1500, 100},
		{"sine:min=100,max=900,period=1m", 24 * time.Hour, 43_200_000, 900},
		{"burst:base=50,peak=2k,every=1m,for=10s", 2 * time.Minute, 45_000, 2000},
		{"0", time.Hour, 0, 0},
	} {
		p := mustParse(t, c.text)
		if total, peak := p.Due(c.until), p.Peak(c.until); total != c.total || peak != c.peak {
			t.Errorf("%s: total %d and peak %v, want %d and %v", c.text, total, peak, c.total, c.peak)
		}
	}
}

func TestASingleRecordLeavesWhenItsStepStarts(t *testing.T) {
	p := mustParse(t, "0:30s,1:1s,0:20s")
	if p.TimeOf(0) != 30*s || p.TimeOf(1) != profile.Forever || p.Due(30*s) != 0 || p.Duration() != 51*s {
		t.Errorf("records at %v and %v, %d before 30s, over after %v", p.TimeOf(0), p.TimeOf(1), p.Due(30*s), p.Duration())
	}
}

func TestBadProfilesNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "no rate", "fast": "not a rate", "-5": "not a rate", "NaN": "not a rate", "5m": "30/m", "5/d": "per /s",
		"100..200": "duration is missing", "5,6:1s": "step 1", "5:10": "with its unit", "5:0s": "above zero",
		"2G": "billion", "1:100000h": "10 years", "sine:min=1,max=2": "period: is missing",
		"sine:min=3,max=2,period=1s": "min is above max", "sine:min=1,max=2,period=1s,phase=1": "phase: is not one of",
		"burst:base=1,peak=2,every=1s,for=2s": "shorter",
	} {
		if _, err := profile.Parse(text, profile.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func anyProfile(t *rapid.T) profile.Profile {
	rate := func() float64 { return rapid.SampledFrom([]float64{0, 0.1, 1, 7.5, 333, 500_000}).Draw(t, "rate") }
	length := func() time.Duration { return time.Duration(rapid.IntRange(2, 90_000).Draw(t, "ms")) * time.Millisecond }
	a, b, d := rate(), rate(), length()
	text := rapid.SampledFrom([]string{
		fmt.Sprintf("sine:min=%v,max=%v,period=%v", min(a, b), max(a, b), d),
		fmt.Sprintf("burst:base=%v,peak=%v,every=%v,for=%v", a, b, d+length(), d),
		fmt.Sprintf("%v:%v,%v..%v:%v,%v", a, d, b, rate(), length(), rate()),
		fmt.Sprintf("%v..%v:%v,0:%v,%v:%v", a, b, d, length(), rate(), length()),
	}).Draw(t, "text")
	p, err := profile.Parse(text, profile.Options{Speed: rapid.SampledFrom([]float64{1, 2}).Draw(t, "speed")})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTimeOfAgreesWithDue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyProfile(t)
		at := time.Duration(rapid.Int64Range(0, 300_000).Draw(t, "at")) * time.Millisecond
		due := p.Due(at)
		// The slack is for a sine that touches zero, where the area is too flat to place a record exactly.
		if due > 0 && p.TimeOf(due-1) > at || p.TimeOf(due) < at-10*time.Millisecond {
			t.Fatalf("%v: %d are due by %v, yet the last is at %v and the next at %v", p, due, at, p.TimeOf(due-1), p.TimeOf(due))
		}
		if stored := mustParse(t, p.String()); stored.Due(at) != due {
			t.Fatalf("%v reads back with %d due by %v, not %d", p, stored.Due(at), at, due)
		}
	})
}

func TestIntegralAgreesWithSummingTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyProfile(t)
		for piece := range p.Pieces(50 * time.Millisecond * time.Duration(rapid.IntRange(1, 20).Draw(t, "until"))) {
			const slices = 50
			var sum float64
			step := (piece.End - piece.Start) / slices
			for i := range slices {
				sum += p.Rate(piece.Start+time.Duration(i)*step+step/2) * step.Seconds()
			}
			if want := p.Integral(piece.End) - p.Integral(piece.Start); math.Abs(sum-want) > 1e-3*want+1e-6 {
				t.Fatalf("%v from %v to %v: the rate sums to %v, the integral is %v", p, piece.Start, piece.End, sum, want)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"20k", "0:5s,1..9/m:1h,3", "sine:min=0,max=9,period=1m", "burst:base=0,peak=2k,every=1m,for=1s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p profile.Profile
		if p.UnmarshalText([]byte(text)) == nil && (p.Due(s) > p.Due(time.Hour) || p.TimeOf(1) < 0) {
			t.Errorf("%q runs backwards", text)
		}
	})
}
