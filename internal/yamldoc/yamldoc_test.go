package yamldoc_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

type (
	limits struct {
		Max *int32  `yaml:"max"`
		Min float64 `json:"min"`
	}
	// window decodes itself, strictly.
	window   struct{ limits }
	settings struct {
		limits  `yaml:",inline"`
		Name    string            `yaml:"name"`
		Wait    time.Duration     `yaml:"wait"`
		Address netip.Addr        `yaml:"address"`
		Labels  map[string]string `yaml:"labels"`
		Windows []window          `yaml:"windows"`
		Raw     yaml.Node         `yaml:"raw"`
		On      bool              `yaml:"enabled"`
	}
)

func (w *window) UnmarshalYAML(node *yaml.Node) error {
	return yamldoc.Document{Root: node}.Decode(&w.limits).Err()
}

func parse(text string) ([]yamldoc.Document, error) {
	clean, err := yamldoc.Text("f.yaml", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return yamldoc.Parse("f.yaml", clean)
}

func one(t *testing.T, text string) yamldoc.Document {
	t.Helper()
	documents, err := parse(text)
	if err != nil || len(documents) != 1 {
		t.Fatalf("got %d documents, error %v", len(documents), err)
	}
	return documents[0]
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	const clean = "name: café\nwait: 2s\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"),
		"---\n# nothing\n---\n\ufeff" + clean + "---\n", "# caf\xe9\n" + clean,
	} {
		var got settings
		if err := one(t, text).Decode(&got).Err(); err != nil || got.Name != "café" || got.Wait != 2*time.Second {
			t.Errorf("%q: got %q, %v, error %v", text, got.Name, got.Wait, err)
		}
	}
}

func TestDecodeFillsEveryKindOfField(t *testing.T) {
	got := settings{Wait: time.Minute}
	problems := one(t, "name: 500\nwait:\nmax: 3\naddress: 127.0.0.1\nraw: &base {min: 1.5, max: 2}\n"+
		"windows: [{<<: *base, max: 9}]\nlabels: {a: b}\nenabled: true").Decode(&got)
	summary := fmt.Sprintln(got.Name, got.Wait, *got.Max, got.Address, got.Raw.Line, got.Windows[0].Min, *got.Windows[0].Max, got.Labels, got.On)
	if want := "500 1m0s 3 127.0.0.1 5 1.5 9 map[a:b] true\n"; summary != want || problems != nil {
		t.Errorf("got %q, want %q; problems: %v", summary, want, problems)
	}
}

func TestDecodeListsEveryProblem(t *testing.T) {
	err := one(t, `naem: x
wait: 30
max: 1.5
min: s3cret
labels: [s3cret]
windows:
  - max: 3000000000
  - {password:s3cret}
min: .nan`).Decode(&settings{}).Err()
	want := `f.yaml:9: min: is given twice, first on line 4
f.yaml:1: naem: unknown key (did you mean "name"?)
f.yaml:2: wait: must be a duration with a unit, such as 250ms, 30s or 1h30m
f.yaml:3: max: must be a whole number, not a fraction
f.yaml:4: min: must be a number, not text
f.yaml:5: labels: must be a mapping of keys to values, not a list
f.yaml:7: windows[0].max: is out of range
f.yaml:8: windows[1].password:…: unknown key (valid here: max, min)
f.yaml:9: min: must be a finite number`
	if diff := cmp.Diff(want, err.Error()); diff != "" || exit.CodeOf(err) != exit.BadInput {
		t.Errorf("code %d, (-want +got):\n%s", exit.CodeOf(err), diff)
	}
}

func TestLine(t *testing.T) {
	document := one(t, "a:\n  list:\n    - x: 1\n    - y: 2\n      keda.sh/paused: 3\n")
	for path, want := range map[string]int{
		"": 1, "a.list": 2, "a.list[1].y": 4, "a.list[1].keda.sh/paused": 5, "a.list[0].absent": 3, "a.list[7]": 2,
	} {
		if got := document.Line(path); got != want {
			t.Errorf("Line(%q) = %d, want %d", path, got, want)
		}
	}
}

func TestRefusedInput(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 80; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for text, want := range map[string]string{
		bomb: "aliases expand",
		strings.Repeat("a: 1\n", yamldoc.MaxKeys+1): "limit of 10000 keys",
		"a: &a [*a]":                 "f.yaml:1: aliases expand",
		"a: 1\npassword: *s3cret":    "f.yaml:2: not valid YAML: an alias names no anchor",
		"a:\u00a01\nb: 2":            "line 1 has a no-break space",
		"```yaml\na: 1\n```\n":       "f.yaml:1: not valid YAML: this line is a Markdown code fence",
		"a: 1\n```\n":                "f.yaml:2: not valid YAML: this line is a Markdown code fence",
		"a: |\n  ```\nb: @c":         "quote a value that begins with @",
		"a:\n\tb: 1":                 "f.yaml:2: not valid YAML",
		strings.Repeat("[", 100_000): "not valid YAML",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
	if _, err := yamldoc.Text("big", bytes.NewReader(make([]byte, yamldoc.MaxBytes+1))); exit.CodeOf(err) != exit.BadInput {
		t.Errorf("oversized input: got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("raw: &a {max: 1}\nwindows: [{<<: [*a]}]\nlabels: {? [a] : b}")
	f.Fuzz(func(t *testing.T, text string) {
		documents, _ := parse(text)
		for _, document := range documents {
			for _, problem := range document.Decode(&settings{}) {
				if problem.Line < 1 || document.Line(problem.Path) < 1 {
					t.Errorf("no line for %v", problem)
				}
			}
		}
	})
}
