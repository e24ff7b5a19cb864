package yamldoc

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// structKeys are the keys that a struct takes.
type structKeys struct {
	names []string
	index map[string][]int
	rest  []int // Of an inline map, which takes every other key.
}

var keysByType sync.Map

func keysOf(t reflect.Type) *structKeys {
	if keys, ok := keysByType.Load(t); ok {
		return keys.(*structKeys)
	}
	keys := &structKeys{index: map[string][]int{}}
	keys.add(t, nil)
	keysByType.Store(t, keys)
	return keys
}

// add takes each key from the field's yaml tag or, failing that, its json tag, which is all that Kubernetes types have.
func (k *structKeys) add(t reflect.Type, parent []int) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(cmp.Or(field.Tag.Get("yaml"), field.Tag.Get("json")), ",")
		index := slices.Concat(parent, field.Index)
		inline := strings.Contains(options, "inline") || field.Anonymous && name == ""
		switch {
		case name == "-" || !field.IsExported() && !field.Anonymous:
		case inline && field.Type.Kind() == reflect.Map:
			k.rest = index
		case inline && field.Type.Kind() == reflect.Pointer:
			k.add(field.Type.Elem(), index)
		case inline:
			k.add(field.Type, index)
		default:
			name = cmp.Or(name, strings.ToLower(field.Name))
			k.names = append(k.names, name)
			k.index[name] = index
		}
	}
}

// fieldAt is reflect.Value.FieldByIndex, allocating inline pointers on the way.
func fieldAt(value reflect.Value, index []int) reflect.Value {
	for _, i := range index {
		value = pointee(value).Field(i)
	}
	return value
}

// pointee follows pointers, allocating those that are nil.
func pointee(value reflect.Value) reflect.Value {
	for value.Kind() == reflect.Pointer {
		if value.IsNil() {
			value.Set(reflect.New(value.Type().Elem()))
		}
		value = value.Elem()
	}
	return value
}
