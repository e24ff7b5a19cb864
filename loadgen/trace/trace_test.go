package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func read(t *testing.T, text string, opts Options) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	points, err := Read(path, opts)
	return fmt.Sprint(points), err
}

func TestExportsGiveTheSameCurve(t *testing.T) {
	const want = "[{0s 100} {1m0s 1200} {2m0s 2.5}]"
	for name, text := range map[string]string{
		"bare":            "0,100\n60,1200\n120,2.5",
		"epoch seconds":   "time,rate\n1700000000,100\n1700000060,1.2K\n1700000120,2.5\n",
		"epoch millis":    "\"Time\",\"orders\"\r\n1700000000000,100\r\n1700000060000,1.20 K\r\n1700000120000,2.50\r\n",
		"grafana":         "\ufeffsep=,\n\"Time\",\"sum(rate(x{a=\"\"b\"\"}[1m]))\"\n2027-01-02 23:59:00,100 ops/s\n2027-01-03 00:00:00,1.2K ops/s\n2027-01-03 00:01:00,150 ops/m\n",
		"iso":             "2027-01-02T10:00:00Z,100\n2027-01-02T11:01:00+01:00,\"1,200\"\n2027-01-02T10:02:00.000Z,2.5\n",
		"german":          "Last;;\n\nZeit;Rate;\n01.02.2027 23:59;100;\n02.02.2027 00:00;1.200;\n;;\n02.02.2027 00:01;2,5;\n",
		"american":        "Time\tRate\n1/2/2027 11:59:00 PM\t100\n1/3/2027 12:00:00 AM\t1,200\n1/3/2027 12:01:00 AM\t2.5\n",
		"newest first":    "120,2.5\n60,1200\n0,100\n",
		"numbered series": "Time,200\n0,100\n60,1200\n120,2.5\n",
		"clock":           "9:59,100\n10:00,1200\n10:01,2.5\n",
		"minutes":         "minute,rate\n0,100\n1,1200\n2,2.5\n",
		"units":           "# typed\n0s   100\n1m   1.2k\n120s 2.5\n",
		"a label column":  "t,topic,rate\n0,orders,100\n60,orders,1200\n120,orders,2.5\n",
	} {
		if got, err := read(t, text, Options{}); err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

const (
	twoSeries   = "Time,eu,us\n0,1,10\n10,2,20\n"
	missingCell = "0,10\n10,\n20,30\n"
	missingRows = "1700000000,10\n1700000010,10\n1700000020,10\n1700000060,50\n"
)

func TestOptionsSettleSeriesAndGaps(t *testing.T) {
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{twoSeries, Options{Series: "US"}, "[{0s 10} {10s 20}]"},
		{twoSeries, Options{Series: "1"}, "[{0s 1} {10s 2}]"},
		{twoSeries, Options{Series: "sum"}, "[{0s 11} {10s 22}]"},
		{missingCell, Options{Gaps: Zero}, "[{0s 10} {10s 0} {20s 30}]"},
		{missingCell, Options{Gaps: Hold}, "[{0s 10} {10s 10} {20s 30}]"},
		{missingCell, Options{Gaps: Linear}, "[{0s 10} {10s 20} {20s 30}]"},
		{"0,null\n10,5\n20,NaN\n", Options{Gaps: Linear}, "[{0s 5} {10s 5} {20s 5}]"},
		{missingRows, Options{Gaps: Zero}, "[{0s 10} {10s 10} {20s 10} {30s 0} {50s 0} {1m0s 50}]"},
		{"0,0\n5,0\n5,9\n300,9\n", Options{}, "[{0s 0} {5s 0} {5s 9} {5m0s 9}]"},
	} {
		if got, err := read(t, c.text, c.opts); err != nil || got != c.want {
			t.Errorf("%q with %+v: got %s, %v; want %s", c.text, c.opts, got, err, c.want)
		}
	}
}

func TestRefusalsNameThePlaceAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		twoSeries:                          `(1 "eu", 2 "us"); pick one by name or number with --series`,
		missingCell:                        "t.csv:2: the value is missing; say what fills the gap with --gaps",
		missingRows:                        "t.csv:4: 40s pass before this row",
		"":                                 "no row has a time",
		"0,5\n":                            "at least two times",
		"0,5\n20,5\n10,5\n30,5":            "t.csv:3: the time is out of order",
		"t,r\n0,#DIV/0!\n10,1\n20,1":       `t.csv:2: "#DIV/0!" is not a number`,
		"t,r\nabout 0,1\n10,1\n20,1":       `t.csv:2: "about 0" is not a time`,
		"t,r\n#REF!,1\n10,1\n20,1":         `t.csv:2: "#REF!" is not a time`,
		"0,5\n10,-1":                       "negative",
		"0,5 MB/s\n10,6 MB/s":              "not in records",
		"0;1,234\n10;1,500":                "thousands separator",
		"t,r\n0,1,200\n10,900":             "t.csv:2: the row has more columns",
		"0,5\n10,6\nTotal,11":              `t.csv:3: "Total" is not a number`,
		"2027-13-45 10:00,5\n2027-01-02,6": "t.csv:1:",
		"45000.5,1\n45000.500694,2":        "day number",
		"0,a,1\n0,b,2\n10,a,1\n10,b,2":     "the time repeats",
		"1700000000000,1\n1700000060,2\n":  "like that of the first row",
	} {
		if _, err := read(t, text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{twoSeries, missingCell, missingRows, "1/2/2027 11:59 PM;1,5\nJan 3, 2027 1:00;2K"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		points, _ := parse(text, Options{Series: "sum", Gaps: Linear})
		for i, p := range points {
			if !(p.Rate >= -1e-6) || i > 0 && p.At < points[i-1].At {
				t.Fatalf("point %d of %v is not part of a curve", i, points)
			}
		}
	})
}

func BenchmarkADayBySeconds(b *testing.B) {
	for name, stamp := range map[string]func(second int) string{
		"offsets": strconv.Itoa,
		"dates":   func(second int) string { return time.Unix(int64(second), 0).UTC().Format(time.DateTime) },
	} {
		var text strings.Builder
		for second := range 86_400 {
			fmt.Fprintf(&text, "%s,%d.25\n", stamp(second), second%500)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := parse(text.String(), Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
