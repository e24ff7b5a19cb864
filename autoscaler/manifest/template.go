package manifest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/internal/yamldoc"
)

var (
	unquotedAction = regexp.MustCompile(`(?m)^[^#"'\n]*\{[{%]`)
	helmAction     = regexp.MustCompile(`\{\{.*(\.Values|\.Release|\.Chart|\b(include|template) ")`)
)

// templateLine returns the line of the first sign that content is a template, or 0. Braces alone are no sign: alert
// rules and dashboards keep theirs after rendering.
func templateLine(content []byte, documents []yamldoc.Document, broken bool) int {
	if !bytes.Contains(content, []byte("{{")) && !bytes.Contains(content, []byte("{%")) {
		return 0
	}
	if at := unquotedAction.FindIndex(content); broken && at != nil {
		return 1 + bytes.Count(content[:at[0]], []byte("\n"))
	}
	for _, document := range documents {
		if line := actionLine(document.Root); line > 0 {
			return line
		}
	}
	return 0
}

// actionLine finds an action in YAML that parses. Unquoted, {{ x }} reads as a mapping whose key is a mapping.
func actionLine(node *yaml.Node) int {
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode ||
		strings.Contains(node.Value, "{{") && !strings.Contains(node.Value, "\n") && helmAction.MatchString(node.Value) {
		return node.Line
	}
	for _, child := range node.Content {
		if line := actionLine(child); line > 0 {
			return line
		}
	}
	return 0
}

func renderAdvice(path string, content []byte) string {
	const command = "`helm template %s | lagrig check -`"
	if chart := chartOf(path); chart != "" {
		return fmt.Sprintf("this is an unrendered Helm template; render it first: "+command, chart)
	}
	if helmAction.Match(content) {
		return fmt.Sprintf("this is an unrendered Helm template; render it first: "+command, "CHART")
	}
	return fmt.Sprintf("this is an unrendered template; render it first, for Helm with "+command, "CHART")
}

// chartOf returns the nearest folder above path that holds a Chart.yaml, or "".
func chartOf(path string) string {
	for folder := filepath.Dir(path); path != StdinName && folder != path; path, folder = folder, filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "Chart.yaml")); err == nil {
			if filepath.IsLocal(folder) && folder != "." {
				return "./" + folder // Helm takes a bare a/b for a repository's chart.
			}
			return folder
		}
	}
	return ""
}
