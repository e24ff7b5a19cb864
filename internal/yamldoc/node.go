package yamldoc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Entry is a key of a mapping and its value.
type Entry struct{ Key, Value *yaml.Node }

// Resolve returns the node that an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether node is absent or holds no value.
func IsNull(node *yaml.Node) bool {
	node = Resolve(node)
	return node == nil || node.Kind == 0 || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// Items returns the items of a list with aliases resolved, and nothing for any other node.
func Items(node *yaml.Node) []*yaml.Node {
	if node = Resolve(node); node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = Resolve(item)
	}
	return items
}

// Entries returns the entries of a mapping with aliases and merge keys (<<) resolved, and nothing for any other node.
// A key that the mapping itself repeats is there twice.
func Entries(node *yaml.Node) []Entry {
	if node = Resolve(node); node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	entries := make([]Entry, 0, len(node.Content)/2)
	var merged []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := Resolve(pair[0]), Resolve(pair[1]); {
		case key.Tag != "!!merge":
			entries = append(entries, Entry{key, value})
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	if merged == nil {
		return entries
	}
	given := map[string]bool{}
	for _, entry := range entries {
		given[entry.Key.Value] = true
	}
	for _, source := range merged {
		for _, entry := range Entries(source) {
			if !given[entry.Key.Value] {
				given[entry.Key.Value] = true
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// Lookup returns a mapping's entry for key, the last if it is repeated. Both of its nodes are nil if there is none.
func Lookup(node *yaml.Node, key string) Entry {
	if node = Resolve(node); node == nil || node.Kind != yaml.MappingNode {
		return Entry{}
	}
	merges := false
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		if Resolve(node.Content[i]).Value == key {
			return Entry{node.Content[i], Resolve(node.Content[i+1])}
		}
		merges = merges || node.Content[i].Tag == "!!merge"
	}
	if merges {
		for _, entry := range Entries(node) {
			if entry.Key.Value == key {
				return entry
			}
		}
	}
	return Entry{}
}

// Find returns the value at a path such as "spec.triggers[0].type", or nil.
func (d Document) Find(path string) *yaml.Node {
	node, _ := d.walk(path)
	return node
}

// Line returns the line of the field at path or, if it is absent, of the nearest field that would contain it.
func (d Document) Line(path string) int {
	_, line := d.walk(path)
	return line
}

// Problem describes a fault of the field at path, for rules that are checked after decoding.
func (d Document) Problem(path, format string, args ...any) Problem {
	return Problem{File: d.File, Line: d.Line(path), Path: path, Cause: fmt.Sprintf(format, args...)}
}

func (d Document) walk(path string) (node *yaml.Node, line int) {
	if node = Resolve(d.Root); node == nil {
		return nil, 0
	}
	line = node.Line
	for path != "" {
		var next Entry
		if next, path = step(node, path); next.Value == nil {
			return nil, line
		}
		node, line = next.Value, next.Key.Line
	}
	return node, line
}

// step follows the first index or key of path. A key may hold dots, as those of annotations do.
func step(node *yaml.Node, path string) (next Entry, rest string) {
	if path[0] == '[' {
		digits, rest, _ := strings.Cut(path[1:], "]")
		i, err := strconv.Atoi(digits)
		if err != nil || node.Kind != yaml.SequenceNode || i < 0 || i >= len(node.Content) {
			return Entry{}, ""
		}
		return Entry{node.Content[i], Resolve(node.Content[i])}, strings.TrimPrefix(rest, ".")
	}
	for end := 1; end <= len(path); end++ {
		if end == len(path) || path[end] == '.' || path[end] == '[' {
			if next = Lookup(node, path[:end]); next.Value != nil {
				return next, strings.TrimPrefix(path[end:], ".")
			}
		}
	}
	return Entry{}, ""
}
