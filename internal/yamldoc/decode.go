package yamldoc

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/internal/suggest"
)

// Decode fills the value that out points to and lists every problem, where yaml.v3 would stop at some and pass over
// others. Fields that the document leaves out or sets to null keep what they held, so defaults can be set beforehand.
// Any single value may fill a string.
//
// A type's own UnmarshalYAML may call Decode on its node and return Err of the result: those problems are placed below
// the field's path.
func (d Document) Decode(out any) Problems {
	dec := decoder{file: d.File}
	dec.value(d.Root, reflect.ValueOf(out).Elem(), "")
	return dec.problems
}

type decoder struct {
	file     string
	problems Problems
}

func (d *decoder) report(kind Kind, node *yaml.Node, path, cause string) {
	d.problems = append(d.problems, Problem{File: d.file, Line: node.Line, Path: path, Cause: cause, Kind: kind})
}

func (d *decoder) mismatch(node *yaml.Node, path, wanted string) {
	d.report(Invalid, node, path, fmt.Sprintf("must be %s, not %s", wanted, Describe(node)))
}

func (d *decoder) value(node *yaml.Node, out reflect.Value, path string) {
	if node = Resolve(node); IsNull(node) {
		return
	}
	out = pointee(out)
	if d.special(node, out.Addr().Interface(), path) {
		return
	}
	switch out.Kind() {
	case reflect.Struct:
		d.structure(node, out, path)
	case reflect.Map:
		for _, entry := range d.entries(node, path) {
			d.mapEntry(entry, out, path)
		}
	case reflect.Slice:
		d.list(node, out, path)
	case reflect.Interface:
		if node.Decode(out.Addr().Interface()) != nil {
			d.report(Invalid, node, path, "holds a repeated key or a value that does not fit its tag")
		}
	default:
		d.scalar(node, out, path)
	}
}

// special decodes the types that their kind does not describe, and reports whether out is one.
func (d *decoder) special(node *yaml.Node, out any, path string) bool {
	var err error
	switch out := out.(type) {
	case *yaml.Node:
		*out = *node
	case *time.Duration:
		if *out, err = time.ParseDuration(node.Value); err != nil {
			err = errors.New("must be a duration with a unit, such as 250ms, 30s or 1h30m")
		}
	case *time.Time:
		*out, err = parseTime(node.Value)
	case yaml.Unmarshaler:
		err = out.UnmarshalYAML(node)
	case encoding.TextUnmarshaler:
		if node.Kind != yaml.ScalarNode {
			d.mismatch(node, path, "a single value")
			return true
		}
		err = out.UnmarshalText([]byte(node.Value))
	case json.Unmarshaler:
		err = viaJSON(node, out)
	default:
		return false
	}
	if nested, ok := errors.AsType[Problems](err); ok {
		for _, p := range nested {
			p.File, p.Path = d.file, join(path, p.Path)
			d.problems = append(d.problems, p)
		}
	} else if err != nil {
		d.report(Invalid, node, path, err.Error())
	}
	return true
}

// parseTime reads ISO 8601 the same whether or not it is quoted, which yaml.v3 does not. A time with no zone is in UTC.
func parseTime(text string) (time.Time, error) {
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", ""} {
			if at, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return at, nil
			}
		}
	}
	return time.Time{}, errors.New("must be a time such as 2026-01-31T09:00:00Z")
}

func viaJSON(node *yaml.Node, out json.Unmarshaler) error {
	var value any
	if node.Decode(&value) == nil {
		if encoded, err := json.Marshal(value); err == nil {
			return out.UnmarshalJSON(encoded)
		}
	}
	return errors.New("cannot be expressed as JSON")
}

// entries returns a mapping's entries, and reports a node that is no mapping and keys that are repeated.
func (d *decoder) entries(node *yaml.Node, path string) []Entry {
	if node.Kind != yaml.MappingNode {
		d.mismatch(node, path, "a mapping of keys to values")
	}
	entries := Entries(node)
	lines := make(map[string]int, len(entries))
	for _, entry := range entries {
		if line, repeated := lines[entry.Key.Value]; repeated {
			cause := fmt.Sprintf("is given twice, first on line %d", line)
			d.report(RepeatedKey, entry.Key, join(path, KeyName(entry.Key)), cause)
		}
		lines[entry.Key.Value] = entry.Key.Line
	}
	return entries
}

func (d *decoder) structure(node *yaml.Node, out reflect.Value, path string) {
	keys := keysOf(out.Type())
	for _, entry := range d.entries(node, path) {
		name := KeyName(entry.Key)
		if index, known := keys.index[name]; known {
			d.value(entry.Value, fieldAt(out, index), join(path, name))
		} else if keys.rest != nil {
			d.mapEntry(entry, fieldAt(out, keys.rest), path)
		} else {
			d.unknownKey(entry.Key, path, keys.names)
		}
	}
}

func (d *decoder) unknownKey(key *yaml.Node, path string, valid []string) {
	name := KeyName(key)
	p := Problem{File: d.file, Line: key.Line, Path: join(path, name), Kind: UnknownKey, Nearest: suggest.Nearest(name, valid)}
	p.Cause = "unknown key" + cmp.Or(suggest.Hint(name, valid), " (valid here: "+strings.Join(valid, ", ")+")")
	d.problems = append(d.problems, p)
}

func (d *decoder) mapEntry(entry Entry, out reflect.Value, path string) {
	if out.IsNil() {
		out.Set(reflect.MakeMap(out.Type()))
	}
	path = join(path, KeyName(entry.Key))
	key, value := reflect.New(out.Type().Key()).Elem(), reflect.New(out.Type().Elem()).Elem()
	d.value(entry.Key, key, path)
	d.value(entry.Value, value, path)
	out.SetMapIndex(key, value)
}

func (d *decoder) list(node *yaml.Node, out reflect.Value, path string) {
	if node.Kind != yaml.SequenceNode {
		d.mismatch(node, path, "a list")
		return
	}
	out.Set(reflect.MakeSlice(out.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		d.value(item, out.Index(i), path+"["+strconv.Itoa(i)+"]")
	}
}

func (d *decoder) scalar(node *yaml.Node, out reflect.Value, path string) {
	switch {
	case out.Kind() == reflect.String && node.Kind == yaml.ScalarNode:
		out.SetString(node.Value)
	case out.Kind() == reflect.String:
		d.mismatch(node, path, "text")
	case out.Kind() == reflect.Bool:
		if node.Decode(out.Addr().Interface()) != nil {
			d.mismatch(node, path, "true or false")
		}
	default:
		d.number(node, out, path)
	}
}

func (d *decoder) number(node *yaml.Node, out reflect.Value, path string) {
	// Nearly every number is a plain integer, and yaml.v3 is slow over them.
	if whole, err := strconv.ParseInt(node.Value, 0, 64); err == nil && node.Tag == "!!int" && out.CanInt() && !out.OverflowInt(whole) {
		out.SetInt(whole)
		return
	}
	var number float64
	err := node.Decode(&number)
	switch {
	case out.CanFloat() && err != nil:
		d.mismatch(node, path, "a number")
	case err != nil:
		d.mismatch(node, path, "a whole number")
	case math.IsNaN(number) || math.IsInf(number, 0):
		d.report(Invalid, node, path, "must be a finite number")
	case !out.CanFloat() && number != math.Trunc(number):
		d.report(Invalid, node, path, "must be a whole number, not a fraction")
	case node.Decode(out.Addr().Interface()) != nil:
		d.report(Invalid, node, path, "is out of range")
	}
}

// Describe names the type of node's value without quoting it.
func Describe(node *yaml.Node) string {
	switch node.ShortTag() {
	case "!!map":
		return "a mapping"
	case "!!seq":
		return "a list"
	case "!!int", "!!float":
		return "a number"
	case "!!bool":
		return "a boolean"
	case "!!null":
		return "empty"
	}
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return "quoted text"
	}
	return "text"
}

// KeyName returns a key for use in messages. A missing space, as in {password:value}, makes a value part of its key,
// so everything after such a separator is left out.
func KeyName(key *yaml.Node) string {
	if i := strings.IndexAny(key.Value, ":= \n"); i >= 0 {
		return key.Value[:i+1] + "…"
	}
	return key.Value
}

func join(path, key string) string {
	if path == "" || key == "" || key[0] == '[' {
		return path + key
	}
	return path + "." + key
}
