package markdown

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
)

var (
	gfm = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	tag = regexp.MustCompile(`<[^>]*>`)
)

// render returns the tags and the text of every kind of summary, with name wherever a user's text can stand.
func render(name string) (tags []string, text string) {
	run := recordtest.Burst()
	run.Scenario, run.Verdict, run.Cause, run.Setup.Command = name, record.Failed, name, name
	run.Findings = []record.Finding{{Rule: "rule", Message: name, Evidence: name, Advice: name}}
	run.Expectations = []record.Outcome{{Limit: name, Observed: name}, {Limit: name, Passed: true}}
	c := comparison.New(name)
	c.Notes = []string{name}
	c.Add(name, run)

	var page strings.Builder
	if err := gfm.Convert([]byte(Run(run, c)+Index([]*record.Run{run})+Comparison(c)), &page); err != nil {
		panic(err)
	}
	return tag.FindAllString(page.String(), -1), html.UnescapeString(tag.ReplaceAllString(page.String(), ""))
}

func TestUsersTextStaysText(t *testing.T) {
	wantTags, plain := render("NAME")
	if tags, text := render(recordtest.Markup); !slices.Equal(tags, wantTags) || text != strings.ReplaceAll(plain, "NAME", recordtest.Markup) {
		t.Errorf("markup changed the summary:\n%s", text)
	}
	pieces := append(strings.Split("\\`*_[]()<>|&~#$!@-+=:.\n ", ""), "1", "a", "1.", "---", "    ", "www.a.com", "a@b.com")
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
		if tags, _ := render(name); strings.TrimSpace(name) != "" && !slices.Equal(tags, wantTags) {
			t.Fatalf("%q changed the structure of the summary", name)
		}
	})
}

func TestNobodyIsMentioned(t *testing.T) {
	if got := escape("@team #12"); strings.Contains(got, "@team") || strings.Contains(got, "#12") {
		t.Errorf("got %q", got)
	}
}
