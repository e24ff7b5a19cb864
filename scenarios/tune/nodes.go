package tune

import (
	"bytes"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// changed returns the object with the changes made, by the same route as the manifest that is written back.
func changed(object api.ScaledObject, changes []Change) (tuned api.ScaledObject, err error) {
	var root yaml.Node
	if err := root.Encode(object); err != nil {
		return tuned, err
	}
	if err := apply(&root, changes); err != nil {
		return tuned, err
	}
	err = root.Decode(&tuned)
	return tuned, err
}

// apply makes the changes in a tree without aliases. A field keeps its comments.
func apply(root *yaml.Node, changes []Change) error {
	for _, change := range changes {
		old, value, err := change.locate(root)
		switch {
		case err != nil:
			return err
		case old.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode:
			old.Content = append(old.Content, value.Content...)
		default:
			old.Kind, old.Tag, old.Style, old.Value, old.Content = value.Kind, value.Tag, value.Style, value.Value, value.Content
		}
	}
	return nil
}

// locate returns the last node that exists on the way to the field, and what belongs there. That is the new value,
// inside a mapping for each key that is missing.
func (c Change) locate(root *yaml.Node) (old, value *yaml.Node, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(c.To), &document); err != nil {
		return nil, nil, fmt.Errorf("value of %s: %w", c.Path, err)
	}
	value = document.Content[0]
	if value.Kind == yaml.SequenceNode {
		value.Style = 0
	}
	keys := splitPath(c.Path)
	for n := len(keys); n > 0; n-- {
		if old = (yamldoc.Document{Root: root}).Find(strings.Join(keys[:n], ".")); old != nil {
			return old, value, nil
		}
		value = &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: keys[n-1]}, value}}
	}
	return root, value, nil
}

// splitPath cuts a path at its dots, but for those in the name of an annotation.
func splitPath(path string) []string {
	if name, ok := strings.CutPrefix(path, annotationsPath); ok {
		return []string{"metadata", "annotations", name}
	}
	return strings.Split(path, ".")
}

// encode writes a node as YAML, indented by two.
func encode(node *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return text.Bytes(), err
}
