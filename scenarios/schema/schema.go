// Package schema generates the JSON Schemas in docs/schemas from the Go types and their comments.
// Its test fails when they are out of date.
package schema

//go:generate go test . -run TestPublishedSchemasAreCurrent -update

import (
	"reflect"
	"strings"
	"time"

	"github.com/invopop/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/baseline"
	"github.com/lagrig/lagrig/scenarios/expect"
)

// Comments reads the comments that describe the fields. It must be called from the root of the checkout.
func Comments() (map[string]string, error) {
	var reflector jsonschema.Reflector
	for _, dir := range []string{"loadgen", "reports/record", "scenarios"} {
		if err := reflector.AddGoComments("github.com/lagrig/lagrig", dir); err != nil {
			return nil, err
		}
	}
	for name, comment := range reflector.CommentMap {
		reflector.CommentMap[name] = strings.Join(strings.Fields(comment), " ")
	}
	return reflector.CommentMap, nil
}

// Result describes result.json. It allows further keys, which a later version may add without a new formatVersion.
func Result(comments map[string]string) *jsonschema.Schema {
	var structs []reflect.Type
	reflector := jsonschema.Reflector{
		Anonymous: true, ExpandedStruct: true, AllowAdditionalProperties: true, CommentMap: comments,
		Mapper: func(t reflect.Type) *jsonschema.Schema {
			if t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]() {
				structs = append(structs, t)
			}
			return nil
		},
	}
	root := reflector.Reflect(record.Run{})
	for _, t := range structs {
		if definition, named := root.Definitions[t.Name()]; named {
			allowNull(definition, t)
		}
	}
	allowNull(root, reflect.TypeFor[record.Run]())
	root.Title = "lagrig result.json"
	root.Properties.Value("formatVersion").Const = record.FormatVersion
	root.Properties.Value("verdict").Enum = []any{record.Passed, record.Failed, record.Inconclusive}
	return root
}

// allowNull lets each pointer field of t be null, which the reflector does not.
func allowNull(object *jsonschema.Schema, t reflect.Type) {
	for _, field := range reflect.VisibleFields(t) {
		name := field.Tag.Get("json") // With omitempty it is never null, and matches no property.
		if property, ok := object.Properties.Get(name); ok && field.Type.Kind() == reflect.Pointer && property.AnyOf == nil {
			nullable := anyOf(property, &jsonschema.Schema{Type: "null"})
			nullable.Description, property.Description = property.Description, ""
			object.Properties.Set(name, nullable)
		}
	}
}

// Scenario describes a scenario file.
func Scenario(comments map[string]string) *jsonschema.Schema {
	reflector := &jsonschema.Reflector{
		Anonymous: true, DoNotReference: true, FieldNameTag: "yaml", RequiredFromJSONSchemaTags: true, CommentMap: comments,
	}
	reflector.Mapper = func(t reflect.Type) *jsonschema.Schema {
		switch t {
		case reflect.TypeFor[time.Duration]():
			return anyOf(duration(), &jsonschema.Schema{Const: 0})
		case reflect.TypeFor[expect.Seconds]():
			return anyOf(duration(), &jsonschema.Schema{Type: "number"})
		case reflect.TypeFor[yaml.Node]():
			return &jsonschema.Schema{Type: "object"}
		case reflect.TypeFor[expect.Entry]():
			return entry(reflector)
		case reflect.TypeFor[baseline.Tolerances]():
			return tolerances()
		case reflect.TypeFor[string](): // YAML reads rate: 500 as a number, and any single value may fill a string.
			return anyOf(&jsonschema.Schema{Type: "string"}, &jsonschema.Schema{Type: "number"})
		}
		return nil
	}
	root := reflector.Reflect(scenarios.File{})
	root.Title, root.Required = "lagrig scenario", []string{"expect"}
	root.Properties.Value("expect").MinItems = new(uint64(1))
	choose(root.Properties.Value("env"), scenarios.Envs...)
	choose(root.Properties.Value("consumer").Properties.Value("rebalance"), scenarios.Cooperative, scenarios.Eager)
	return root
}

func entry(reflector *jsonschema.Reflector) *jsonschema.Schema {
	entry := closedObject()
	entry.MinProperties, entry.MaxProperties = new(uint64(1)), new(uint64(1))
	for _, kind := range expect.Kinds() {
		form := reflector.Reflect(expect.FormOf(kind))
		form.Version = ""
		if figure, ok := record.FigureNamed(kind); ok {
			form.Description = "Limits on the " + figure.Label + " of the whole run."
		}
		entry.Properties.Set(kind, form)
	}
	return entry
}

func tolerances() *jsonschema.Schema {
	percent := &jsonschema.Schema{Type: "string", Pattern: `^[0-9.]+ ?%$`}
	amounts, byFigure := closedObject(), closedObject()
	amounts.Properties.Set("percent", &jsonschema.Schema{Type: "number", Minimum: "0"})
	amounts.Properties.Set("floor", &jsonschema.Schema{Type: "number", Minimum: "0"})
	for _, name := range baseline.Gated() {
		byFigure.Properties.Set(name, anyOf(percent, &jsonschema.Schema{Const: "off"}, amounts))
	}
	return anyOf(percent, byFigure)
}

func duration() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Pattern: `^([0-9.]+(ns|us|µs|ms|s|m|h))+$`}
}

func closedObject() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
}

func anyOf(choices ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: choices}
}

func choose(property *jsonschema.Schema, values ...string) {
	property.AnyOf = nil
	for _, value := range values {
		property.Enum = append(property.Enum, value)
	}
}
