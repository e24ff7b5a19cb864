package app

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const repository = "../../.."

// page is what can be checked of one page of the manual.
type page struct {
	name     string // Its path from the repository's root.
	scripts  []string
	yaml     []string
	mentions []string // The code within sentences and tables.
	links    []string
	anchors  []string
}

func readManual(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*.md", "examples/*/*.md", "examples/*/*/*.md"} {
		for _, path := range must(filepath.Glob(filepath.Join(repository, pattern))) {
			pages = append(pages, readPage(must(filepath.Rel(repository, path)), must(os.ReadFile(path))))
		}
	}
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	return pages
}

func readPage(name string, source []byte) page {
	p := page{name: name}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	_ = ast.Walk(markdown.Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.note(node, source)
		}
		return ast.WalkContinue, nil
	})
	return p
}

func (p *page) note(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Heading:
		id, _ := node.AttributeString("id")
		p.anchors = append(p.anchors, string(id.([]byte)))
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	case *ast.CodeSpan:
		var code []byte
		for line := node.FirstChild(); line != nil; line = line.NextSibling() {
			code = append(code, line.(*ast.Text).Value(source)...)
		}
		p.mentions = append(p.mentions, string(code))
	case *ast.FencedCodeBlock:
		code := string(node.Lines().Value(source))
		switch string(node.Language(source)) {
		case "sh", "bash":
			p.scripts = append(p.scripts, code)
		case "yaml":
			p.yaml = append(p.yaml, code)
		default: // A session at a terminal, in which the commands follow a prompt.
			for line := range strings.Lines(code) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					p.scripts = append(p.scripts, command)
				}
			}
		}
	}
}

// must is for the test's own set-up, which fails only if the checkout or the disk is broken.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages := readManual(t)
	anchors := map[string][]string{}
	for _, p := range pages {
		anchors[p.name] = p.anchors
	}
	for _, p := range pages {
		for _, link := range p.links {
			to := must(url.Parse(link))
			if to.IsAbs() {
				continue
			}
			target := p.name
			if to.Path != "" {
				target = filepath.Join(filepath.Dir(p.name), to.Path)
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which is not there", p.name, link)
			} else if to.Fragment != "" && !slices.Contains(anchors[target], to.Fragment) {
				t.Errorf("%s links to %s, whose headings are %q", p.name, link, anchors[target])
			}
		}
	}
}
