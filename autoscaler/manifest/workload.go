package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Workload is an object with a pod template: what a ScaledObject scales, or a ScaledJob itself.
type Workload struct {
	*Object
	// Template is the path of the pod template.
	Template   string
	Containers []Container
}

// Container is one container of a pod template.
type Container struct {
	Name, Path string
	// Env holds the variables that it sets, by env and by envFrom.
	Env map[string]Value
	// EnvComplete is false if envFrom names an object that is not in the files, which could set any variable.
	EnvComplete bool
}

// Container returns the container with a name, or for "" the first. It returns nil if there is none, or no workload.
func (w *Workload) Container(name string) *Container {
	for i := 0; w != nil && i < len(w.Containers); i++ {
		if name == "" || w.Containers[i].Name == name {
			return &w.Containers[i]
		}
	}
	return nil
}

// Variable returns what a container's variable holds. One that is certainly not set is known, and empty.
func (c *Container) Variable(name string) Value {
	if c == nil {
		return Value{}
	}
	if value, found := c.Env[name]; found {
		return value
	}
	return Value{Known: c.EnvComplete}
}

// TargetKind is the kind that a scaleTargetRef means. KEDA finds the built-in kinds in any letter case.
func TargetKind(written string) string {
	for _, kind := range []string{api.DefaultTargetKind, "StatefulSet", "ReplicaSet"} {
		if strings.EqualFold(written, kind) {
			return kind
		}
	}
	return cmp.Or(written, api.DefaultTargetKind)
}

// workload returns what a ScaledObject or ScaledJob runs, or nil if that is not in the files.
func (s *Set) workload(scaler *Object) *Workload {
	w := &Workload{Object: scaler, Template: "spec.jobTargetRef.template"}
	if scaler.Kind != KindScaledJob {
		kind := TargetKind(scaler.Text("spec.scaleTargetRef.kind"))
		w.Object, w.Template = s.Referent(scaler, kind, scaler.Text("spec.scaleTargetRef.name")), "spec.template"
	}
	if w.Object == nil {
		return nil
	}
	for i, node := range yamldoc.Items(w.Find(w.Template + ".spec.containers")) {
		c := Container{Name: field(node, "name"), Path: fmt.Sprintf("%s.spec.containers[%d]", w.Template, i)}
		c.Env, c.EnvComplete = map[string]Value{}, true
		s.readEnvFrom(w.Object, &c)
		s.readEnv(w.Object, &c)
		w.Containers = append(w.Containers, c)
	}
	return w
}

// stores are the kinds that variables can come from, and the prefix of the fields that refer to each.
var stores = []struct{ kind, prefix string }{{KindConfigMap, "configMap"}, {KindSecret, "secret"}}

func (s *Set) readEnvFrom(o *Object, c *Container) {
	for _, source := range yamldoc.Items(o.Find(c.Path + ".envFrom")) {
		for _, store := range stores {
			ref := yamldoc.Lookup(source, store.prefix+"Ref").Value
			if ref == nil {
				continue
			}
			from := s.Referent(o, store.kind, field(ref, "name"))
			if from == nil {
				c.EnvComplete = false
				continue
			}
			for _, key := range from.Keys() {
				c.Env[field(source, "prefix")+key], _ = from.Data(key)
			}
		}
	}
}

func (s *Set) readEnv(o *Object, c *Container) {
	for i, variable := range yamldoc.Items(o.Find(c.Path + ".env")) {
		path := fmt.Sprintf("%s.env[%d]", c.Path, i)
		source := yamldoc.Lookup(variable, "valueFrom").Value
		value := c.expand(Value{Text: field(variable, "value"), Known: source == nil, Object: o, Path: path})
		for _, store := range stores {
			if ref := yamldoc.Lookup(source, store.prefix+"KeyRef").Value; ref != nil {
				value = s.follow(o, path, store.kind, field(ref, "name"), field(ref, "key"))
			}
		}
		c.Env[field(variable, "name")] = value
	}
}

var variableReference = regexp.MustCompile(`\$\([\w.-]+\)`)

// expand replaces each $(NAME) by an earlier variable.
func (c *Container) expand(value Value) Value {
	const longest = 4096 // Variables that repeat each other double at every step.
	if !strings.Contains(value.Text, "$(") {
		return value
	}
	length := len(value.Text)
	value.Text = variableReference.ReplaceAllStringFunc(value.Text, func(reference string) string {
		earlier := c.Env[reference[2:len(reference)-1]]
		value.Secret, length = value.Secret || earlier.Secret, length+len(earlier.Text)
		if value.Known = value.Known && earlier.Known && length < longest; !value.Known {
			return ""
		}
		return earlier.Text
	})
	return value
}
