package api

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// FieldError is a fault in one field of an object.
type FieldError struct {
	Field   string // A path such as spec.triggers[0].metadata.lagThreshold.
	Message string
}

func (e FieldError) Error() string { return e.Field + ": " + e.Message }

// FieldErrors is every fault found in an object.
type FieldErrors []FieldError

func (e FieldErrors) Error() string {
	lines := make([]string, len(e))
	for i, fault := range e {
		lines[i] = fault.Error()
	}
	return strings.Join(lines, "; ")
}

// Addf records a fault in field.
func (e *FieldErrors) Addf(field, format string, args ...any) {
	*e = append(*e, FieldError{field, fmt.Sprintf(format, args...)})
}

// Params reads a trigger's keys from the places that KEDA reads them from.
type Params struct {
	Trigger Trigger
	// Env gives a variable of the workload's container, or "". It may be nil.
	Env func(name string) string
	// Auth holds the TriggerAuthentication's parameters. Nil means that they are not known.
	Auth map[string]string
}

// Text returns a key's value, trimmed, or its default if it is absent or empty.
func (p Params) Text(name string) string {
	key, _ := LookupKey(p.Trigger.Type, name)
	value, _ := p.find(key)
	return value
}

// List returns the items of a comma-separated value.
func (p Params) List(name string) []string {
	var items []string
	for item := range strings.SplitSeq(p.Text(name), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Number returns the value of an Integer or Number key, or 0 if Check finds fault with it.
func (p Params) Number(name string) float64 {
	value, _ := strconv.ParseFloat(p.Text(name), 64)
	return value
}

// Bool returns the value of a Boolean key, or false if Check finds fault with it.
func (p Params) Bool(name string) bool {
	value, _ := strconv.ParseBool(p.Text(name))
	return value
}

// Check finds the keys that are missing or have a value of the wrong type. path is the trigger's own.
func (p Params) Check(path string) FieldErrors {
	var faults FieldErrors
	for _, key := range Keys(p.Trigger.Type) {
		field := path + ".metadata." + key.Name
		value, source := p.find(key)
		variable := p.Trigger.Metadata[key.Name+EnvSuffix]
		switch want := key.Expects(value); {
		case value != "" && want == "":
		case value != "" && source == FromMetadata:
			faults.Addf(field, "must be %s, not %q", want, value)
		case value != "": // It may come from a Secret, so it is not repeated.
			faults.Addf(path+".authenticationRef", "parameter %s must be %s", key.Name, want)
		case !key.Required, key.From&FromAuth != 0 && p.Auth == nil && p.Trigger.AuthenticationRef != nil:
		case key.From&FromEnv != 0 && variable != "":
			faults.Addf(field+EnvSuffix, "the workload's container sets no variable %s", variable)
		default:
			faults.Addf(field, "is required")
		}
	}
	return faults
}

func (p Params) find(key Key) (string, Source) {
	if value := strings.TrimSpace(p.Trigger.Metadata[key.Name]); value != "" && key.From&FromMetadata != 0 {
		return value, FromMetadata
	}
	if variable := p.Trigger.Metadata[key.Name+EnvSuffix]; variable != "" && key.From&FromEnv != 0 && p.Env != nil {
		if value := strings.TrimSpace(p.Env(variable)); value != "" {
			return value, FromEnv
		}
	}
	if value := strings.TrimSpace(p.Auth[key.Name]); value != "" && key.From&FromAuth != 0 {
		return value, FromAuth
	}
	return key.Default, 0
}

// Expects returns "" if KEDA accepts value for the key, and otherwise what it wants, such as "a whole number".
func (k Key) Expects(value string) string {
	// KEDA parses numbers as JSON, which refuses "010" and "+5", and "10.0" for an integer.
	switch k.Type {
	case Integer:
		if json.Unmarshal([]byte(value), new(int64)) != nil {
			return "a whole number"
		}
	case Number:
		if json.Unmarshal([]byte(value), new(float64)) != nil {
			return "a number"
		}
	case Boolean:
		if _, err := strconv.ParseBool(value); err != nil {
			return "true or false"
		}
	case Text:
		if k.OneOf != nil && !slices.Contains(k.OneOf, value) {
			return "one of " + strings.Join(k.OneOf, ", ")
		}
	}
	return ""
}
