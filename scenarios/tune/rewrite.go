package tune

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// aloneName is the file that holds a tuned object without the rest of the file that it came from.
const aloneName = "scaledobject.yaml"

// Rewritten is a manifest with tuned values.
type Rewritten struct {
	// Name is a file name for it.
	Name string
	Text []byte
	// Whole says that it is all of the user's file, and can take that file's place. Otherwise it is the object alone.
	Whole bool
}

// PathIn returns where to store it in dir, without replacing any of the inputs.
func (r Rewritten) PathIn(dir string, inputs ...string) string {
	path := filepath.Join(dir, r.Name)
	there, _ := os.Stat(path)
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, there) {
			return filepath.Join(dir, "tuned-"+r.Name)
		}
	}
	return path
}

// Rewrite returns the user's file with the changes made and every other byte as it was. Where that cannot be, it
// returns the object alone, with its comments: if the object is part of a scenario or a List, came from standard
// input, is written for KEDA 1, shares a changed value through an alias, or has a Secret beside it.
func Rewrite(object *manifest.Object, changes []Change) (Rewritten, error) {
	tuned := manifest.Clone(object.Root)
	if err := apply(tuned, changes); err != nil {
		return Rewritten{}, err
	}
	if text, ok := editFile(object, changes, tuned); ok {
		return Rewritten{Name: filepath.Base(object.File), Text: text, Whole: true}, nil
	}
	text, err := encode(tuned)
	return Rewritten{Name: aloneName, Text: text}, err
}

// editFile makes the changes in the file's text, and reports whether that gives tuned and leaves all else alone.
func editFile(object *manifest.Object, changes []Change, tuned *yaml.Node) ([]byte, bool) {
	if info, err := os.Stat(object.File); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	raw, err := os.ReadFile(object.File)
	if err != nil {
		return nil, false
	}
	text, _ := yamldoc.Text(object.File, bytes.NewReader(raw)) // A fault shows as a missing object.
	documents, _ := yamldoc.Parse(object.File, text)
	at := slices.IndexFunc(documents, func(d yamldoc.Document) bool {
		return d.Root.Line == object.Root.Line && sameValue(d.Root, object.Root)
	})
	isSecret := func(o *manifest.Object) bool { return o.Kind == manifest.KindSecret }
	if at < 0 || slices.ContainsFunc(manifest.New(documents...).Objects, isSecret) {
		return nil, false
	}
	for _, change := range changes {
		text = editText(text, documents[at].Root, change)
		edited, err := yamldoc.Parse(object.File, text)
		if err != nil || len(edited) != len(documents) {
			return nil, false
		}
		documents = edited
	}
	if bytes.Contains(raw, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text, sameValue(documents[at].Root, tuned)
}

func sameValue(a, b *yaml.Node) bool {
	var first, second any
	return a.Decode(&first) == nil && b.Decode(&second) == nil && reflect.DeepEqual(first, second)
}

// scalar matches a value that a knob can have: a number, a quoted one, null or an empty list.
var scalar = regexp.MustCompile(`^("[^"\n]*"|'[^'\n]*'|\[ *\]|[^\s,\]}#]*)`)

// editText makes one change in the text that root was parsed from. It knows the usual ways to write a field; the
// caller checks the result.
func editText(text []byte, root *yaml.Node, change Change) []byte {
	old, value, err := change.locate(root)
	if err != nil {
		return text
	}
	at := offsetOf(text, old)
	inJSON := root.Style == yaml.FlowStyle && root.Content[0].Style == yaml.DoubleQuotedStyle
	switch {
	case old.Kind != yaml.MappingNode:
		written, fresh := scalar.Find(text[at:]), oneLine(value, inJSON)
		if old.Style == yaml.SingleQuotedStyle {
			fresh = "'" + value.Value + "'"
		} else if len(written) == 0 {
			fresh = " " + fresh
		}
		return slices.Replace(text, at, at+len(written), []byte(fresh)...)
	case old.Style == yaml.FlowStyle:
		entry := oneLine(value, inJSON)
		if entry = entry[1 : len(entry)-1]; len(old.Content) > 0 {
			entry += ", "
		}
		return slices.Insert(text, at+1, []byte(entry)...)
	}
	block, _ := encode(value)
	indent := strings.Repeat(" ", old.Content[0].Column-1)
	lines := indent + strings.ReplaceAll(strings.TrimSuffix(string(block), "\n"), "\n", "\n"+indent)
	return slices.Insert(text, endOfLine(text, lineToFollow(old)), []byte("\n"+lines)...)
}

// lineToFollow returns the line after which a block mapping takes a new entry: that of its last plain setting, or
// else its own last.
func lineToFollow(mapping *yaml.Node) int {
	for i := len(mapping.Content) - 1; i > 0; i -= 2 {
		if value := mapping.Content[i]; value.Kind == yaml.ScalarNode && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
			return value.Line
		}
	}
	last := mapping
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	return last.Line
}

// oneLine writes a value in flow style, or as JSON.
func oneLine(value *yaml.Node, inJSON bool) string {
	if inJSON {
		var plain any
		_ = value.Decode(&plain) // It was built from a knob's own values, as is all that is encoded here.
		text, _ := json.Marshal(plain)
		return string(text)
	}
	flow := *value
	if flow.Kind != yaml.ScalarNode {
		flow.Style = yaml.FlowStyle
	}
	text, _ := encode(&flow)
	return strings.TrimSpace(string(text))
}

// offsetOf returns where a node starts. Its column counts characters, not bytes.
func offsetOf(text []byte, node *yaml.Node) int {
	start := 0
	if node.Line > 1 {
		start = min(endOfLine(text, node.Line-1)+1, len(text))
	}
	line := []rune(string(text[start:endOfLine(text, node.Line)]))
	return start + len(string(line[:min(node.Column-1, len(line))]))
}

// endOfLine returns the offset of a line's break, or the end of the text.
func endOfLine(text []byte, number int) int {
	end := 0
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return end + len(bytes.TrimSuffix(line, []byte("\n")))
		}
		end += len(line)
	}
	return end
}
