package explain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// Value is the present figure of a trigger whose source explain does not read.
type Value struct {
	Value float64 `json:"value"`
	// Target is needed only for a type of trigger whose keys are not known.
	Target float64 `json:"target,omitempty"`
}

// Values gives triggers' figures by name or type. It is a flag's value.
type Values map[string]Value

// Set reads TRIGGER=VALUE or TRIGGER=VALUE/TARGET.
func (v *Values) Set(text string) error {
	name, figures, _ := strings.Cut(text, "=")
	valueText, targetText, _ := strings.Cut(figures, "/")
	value, valueErr := strconv.ParseFloat(valueText, 64)
	target, targetErr := strconv.ParseFloat(cmp.Or(targetText, "0"), 64)
	if sum := value + target; valueErr != nil || targetErr != nil || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("want TRIGGER=VALUE or TRIGGER=VALUE/TARGET, with a trigger's name or type and plain numbers")
	}
	if *v == nil {
		*v = Values{}
	}
	(*v)[name] = Value{value, target}
	return nil
}

func (Values) String() string { return "" }

// Type names the value in a command's help.
func (Values) Type() string { return "TRIGGER=VALUE" }

// ValueKey is the key of Values that surely means trigger i, even beside others of its type.
func ValueKey(i int) string { return "s" + strconv.Itoa(i) }

func (v Values) of(i int, trigger api.Trigger) (Value, bool) {
	for _, key := range []string{trigger.Name, ValueKey(i), trigger.Type} {
		if value, given := v[key]; given && key != "" {
			return value, true
		}
	}
	return Value{}, false
}

// settingsFor applies KEDA's rules to the object, whatever its own policy. It refuses, by name, a trigger whose
// value is not given and a variable that matters and is not known.
func settingsFor(scaled *manifest.Scaled, state *State) (*decide.Settings, error) {
	var faults api.FieldErrors
	variables := map[string]string{}
	options := decide.Options{Policy: decide.Lag, Supplied: map[int]decide.Scalar{}, Env: func(name string) string { return variables[name] }}
	for i, trigger := range scaled.Value.Spec.Triggers {
		path := fmt.Sprintf("spec.triggers[%d]", i)
		if value, given := state.Values.of(i, trigger); given && !trigger.IsKafka() {
			options.Supplied[i] = decide.Scalar{Target: value.Target}
		} else if !trigger.IsKafka() && trigger.Type != api.TriggerCron {
			faults.Addf(path, "explain cannot read a %s trigger; give its present value with --value %s=VALUE%s",
				trigger.Type, cmp.Or(trigger.Name, trigger.Type), targetHint(trigger))
		}
		for _, key := range api.Keys(trigger.Type) {
			name := trigger.Metadata[key.Name+api.EnvSuffix]
			if name == "" || trigger.Metadata[key.Name] != "" {
				continue
			}
			value, known := state.variable(scaled, name, key.Name)
			if variables[name] = value; !known {
				faults.Addf(path+".metadata."+key.Name+api.EnvSuffix, "the manifests do not say what %s holds; add the workload's, or give --var %[1]s=VALUE", name)
			}
		}
	}
	if faults != nil {
		return nil, scaled.Locate(faults)
	}
	settings, err := decide.NewSettings(scaled.Value, options)
	if err != nil {
		return nil, scaled.Locate(err)
	}
	for i := range settings.Triggers {
		switch t := &settings.Triggers[i]; {
		case t.Kafka == nil || t.Spec.Name != "":
		case len(t.Kafka.Topics) == 0:
			t.Label = t.Spec.Type + " (all topics)" // It would be the group, which may come from a Secret.
		case scaled.Setting(i, "topic").Secret:
			t.Label = t.Spec.Type + " " + hidden
		}
	}
	return settings, nil
}

func targetHint(trigger api.Trigger) string {
	if api.Keys(trigger.Type) == nil {
		return "/TARGET"
	}
	return ""
}

// variable gives the value of a variable that holds a trigger's key. Offsets of just one group, or of just one topic,
// can only be meant for that one.
func (s *State) variable(scaled *manifest.Scaled, name, key string) (value string, known bool) {
	if value, given := s.Variables[name]; given {
		return value, true
	}
	if value := scaled.Container().Variable(name); value.Known {
		return value.Text, true
	}
	if key != "topic" && key != "consumerGroup" {
		return "$" + name, true // The arithmetic does not depend on it.
	}
	only := map[string]bool{}
	for _, p := range s.Partitions {
		if value = p.Topic; key == "consumerGroup" {
			value = cmp.Or(p.Group, "$"+name)
		}
		only[value] = true
	}
	return value, len(only) == 1
}
