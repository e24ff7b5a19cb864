package manifest

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Value is a variable or an auth parameter, as far as the files tell.
type Value struct {
	Text   string
	Known  bool // False if it comes from something that is not in the files.
	Secret bool // It comes from a Secret, so Text must never be printed.

	// Object and Path are where it is declared: the entry of env or secretTargetRef, say.
	Object *Object
	Path   string
}

// String quotes the value, unless it is secret.
func (v Value) String() string {
	if v.Secret {
		return "a value from a Secret"
	}
	return strconv.Quote(v.Text)
}

// Place is the file and line of the declaration.
func (v Value) Place() string { return fmt.Sprintf("%s:%d", v.Object.File, v.Object.Line(v.Path)) }

// Keys lists the keys of a Secret or ConfigMap.
func (o *Object) Keys() []string {
	var keys []string
	for _, section := range []string{"data", "stringData"} {
		for _, entry := range yamldoc.Entries(o.Find(section)) {
			keys = append(keys, entry.Key.Value)
		}
	}
	return keys
}

// Data returns one key of a Secret or ConfigMap, decoded, and whether the object has that key.
func (o *Object) Data(key string) (value Value, found bool) {
	value = Value{Secret: o.Kind == KindSecret, Object: o}
	for _, section := range []string{"stringData", "data"} {
		node := yamldoc.Lookup(o.Find(section), key).Value
		if node == nil {
			continue
		}
		value.Path, value.Text = section+"."+key, text(node)
		value.Known = o.Find("sops") == nil // An encrypted file has the keys, but not the values.
		if value.Secret && section == "data" {
			decoded, err := base64.StdEncoding.DecodeString(value.Text)
			value.Text, value.Known = string(decoded), value.Known && err == nil
		}
		return value, true
	}
	return value, false
}

// follow reads the key of a Secret or ConfigMap that the entry at from's path refers to. A key that the object lacks
// is known to be empty.
func (s *Set) follow(from *Object, path, kind, name, key string) Value {
	value := Value{Secret: kind == KindSecret}
	if store := s.Referent(from, kind, name); store != nil {
		var found bool
		value, found = store.Data(key)
		value.Known = value.Known || !found
	}
	value.Object, value.Path = from, path
	return value
}
