package install

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"reflect"
	"strings"
	"text/template"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
)

//go:embed crd.yaml
var crdYAML string

// CRDs returns the definitions of the lagrig.io kinds as a stream of YAML documents. Their schemas are derived from
// package api, so the API server refuses a field that the controller would not read.
func CRDs() []byte {
	type definition struct {
		Kind, Singular, Scope string
		Spec, Status          *schema
	}
	authentication := schemaOf(reflect.TypeFor[api.TriggerAuthenticationSpec]())
	crd := template.Must(template.New("crd").Parse(crdYAML))
	var out bytes.Buffer
	for _, d := range []definition{
		{
			Kind: api.KindScaledObject, Scope: "Namespaced",
			Spec: schemaOf(reflect.TypeFor[api.ScaledObjectSpec]()), Status: schemaOf(reflect.TypeFor[api.ScaledObjectStatus]()),
		},
		{Kind: api.KindTriggerAuthentication, Scope: "Namespaced", Spec: authentication},
		{Kind: api.KindClusterTriggerAuthentication, Scope: "Cluster", Spec: authentication},
	} {
		d.Singular = strings.ToLower(d.Kind)
		if err := crd.Execute(&out, d); err != nil {
			panic(err) // The template and its data are both constants of this program.
		}
	}
	return out.Bytes()
}

// schema is the part of OpenAPI that a structural schema needs.
type schema struct {
	Type                 string             `json:"type,omitempty"`
	Format               string             `json:"format,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	AdditionalProperties *schema            `json:"additionalProperties,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Open                 bool               `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
}

// JSON is also YAML, so the template can take a schema on one line.
func (s *schema) JSON() (string, error) {
	data, err := json.Marshal(s)
	return string(data), err
}

var namedSchemas = map[reflect.Type]schema{
	reflect.TypeFor[time.Time]():    {Type: "string", Format: "date-time"},
	reflect.TypeFor[api.Quantity](): {Open: true},
	reflect.TypeFor[api.Opaque]():   {Type: "object", Open: true},
}

func schemaOf(t reflect.Type) *schema {
	if named, ok := namedSchemas[t]; ok {
		return &named
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Map:
		return &schema{Type: "object", AdditionalProperties: schemaOf(t.Elem())}
	case reflect.Struct:
		s := &schema{Type: "object", Properties: map[string]*schema{}}
		for field := range t.Fields() {
			name, _, optional := strings.Cut(field.Tag.Get("json"), ",omit")
			if s.Properties[name] = schemaOf(field.Type); !optional {
				s.Required = append(s.Required, name)
			}
		}
		return s
	case reflect.Int32, reflect.Int64:
		return &schema{Type: "integer", Format: t.Kind().String()}
	case reflect.Float64:
		return &schema{Type: "number"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	default:
		return &schema{Type: "string"}
	}
}
