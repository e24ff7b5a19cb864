// Package page draws runs as HTML. Each page is one file that needs no network. Its text and tables are rendered
// here, and its charts by the embedded uPlot.
package page

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"sync"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

//go:embed assets/*.html assets/*.css assets/*.js assets/uplot/uPlot.* assets/uplot/LICENSE
var assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"script": func(name string) (template.JS, error) {
			text, err := assets.ReadFile("assets/" + name)
			return template.JS(text), err
		},
		"licence": func(name string) (template.JS, error) {
			text, err := assets.ReadFile("assets/" + name)
			return template.JS("/*\n" + string(text) + "*/"), err
		},
		"style": func(name string) (template.CSS, error) {
			text, err := assets.ReadFile("assets/" + name)
			return template.CSS(text), err
		},
		"pack":       pack,
		"capital":    words.Capital,
		"consumer":   human.ConsumerBlock,
		"headlines":  human.Headlines,
		"mark":       human.Mark,
		"number":     words.Number[float64],
		"percent":    human.Percent,
		"provenance": human.Provenance,
		"seconds":    words.Seconds,
		"colour":     groupColour,
	}).ParseFS(assets, "assets/*.html"))
})

// pack returns the charts' data as gzipped JSON in base64. A day's decisions and their reasons shrink tenfold, so
// none has to be dropped.
func pack(data drawing) (template.HTML, error) {
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return "", err
	}
	if err := json.NewEncoder(zipper).Encode(data); err != nil {
		return "", err
	}
	if err := zipper.Close(); err != nil {
		return "", err
	}
	return template.HTML(base64.StdEncoding.EncodeToString(packed.Bytes())), nil
}

// Entry is one run on an index page.
type Entry struct {
	Run *record.Run
	// Link is the relative address of its report.
	Link string
}

// Index writes a page that lists several runs.
func Index(w io.Writer, entries []Entry) error {
	view := struct {
		Entries []Entry
		Passed  int
		Verdict record.Verdict
	}{Entries: entries, Verdict: record.Passed}
	for _, entry := range entries {
		if entry.Run.Verdict == record.Passed {
			view.Passed++
		} else if entry.Run.Verdict.Rank() > view.Verdict.Rank() {
			view.Verdict = entry.Run.Verdict
		}
	}
	return templates().ExecuteTemplate(w, "index.html", view)
}
