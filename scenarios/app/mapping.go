package app

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/scenarios"
)

// envSecret holds the variables of app.env, some of which may be the broker's credentials.
const envSecret = "lagrig-env"

// Target is what a run points the application at.
type Target struct {
	// Brokers are addresses as a pod sees them.
	Brokers            []string
	Username, Password string
	// Rename gives the run's own name for a topic or a group.
	Rename func(string) string
}

// placeholders returns what each $name stands for.
func (t Target) placeholders(scenario *scenarios.Scenario) map[string]string {
	host, port, _ := net.SplitHostPort(t.Brokers[0])
	values := map[string]string{
		"brokers": strings.Join(t.Brokers, ","), "host": host, "port": port,
		"username": t.Username, "password": t.Password,
		"group": t.Rename(scenario.Consumer.Group), "$": "$",
	}
	topics := scenario.TopicNames()
	for i, name := range topics {
		topics[i] = t.Rename(name)
		values["topic."+name] = topics[i]
	}
	values["topic"] = strings.Join(topics, ",")
	if output := scenario.App.Output; output != nil {
		values["output"] = t.Rename(output.Topic)
	}
	return values
}

// mapping is app.env and app.replace with their placeholders filled in.
type mapping struct {
	env      map[string]string
	replacer *strings.Replacer
	// credentials maps those that the manifests give KEDA for the production broker to the run's own.
	credentials map[string]string
}

func newMapping(scenario *scenarios.Scenario, target Target) (*mapping, error) {
	values := target.placeholders(scenario)
	var problems []error
	expand := func(path, text string) string {
		return os.Expand(text, func(name string) string {
			value, known := values[name]
			if !known {
				problems = append(problems, fmt.Errorf("%s: $%s stands for nothing%s; write $$ for a dollar sign",
					path, name, suggest.Hint(name, slices.Sorted(maps.Keys(values)))))
			}
			return value
		})
	}

	m := &mapping{env: map[string]string{}, credentials: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(scenario.App.Env)) {
		m.env[name] = expand("app.env."+name, scenario.App.Env[name])
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, old := range slices.SortedFunc(maps.Keys(scenario.App.Replace), longestFirst) {
		if old == "" {
			problems = append(problems, errors.New("app.replace: the text to be replaced is empty"))
		}
		pairs = append(pairs, old, expand("app.replace", scenario.App.Replace[old]))
	}
	m.replacer = strings.NewReplacer(pairs...)
	for _, auth := range scenario.Manifest.Auth {
		for parameter, own := range map[string]string{"password": target.Password, "key": "", "keyPassword": ""} {
			if written := auth.Parameters[parameter].Text; written != "" {
				m.credentials[written] = own
			}
		}
	}
	return m, errors.Join(problems...)
}

func (m *mapping) replace(text string) string {
	if own, found := m.credentials[text]; found {
		return own
	}
	return m.replacer.Replace(text)
}

// checkMapped refuses an application that is not told of the run's broker, of one of its topics, or of its group.
func checkMapped(scenario *scenarios.Scenario) error {
	used := map[string]bool{}
	for _, texts := range []map[string]string{scenario.App.Env, scenario.App.Replace} {
		for _, text := range texts {
			for _, name := range placeholdersIn(text) {
				used[name] = true
			}
		}
	}
	var problems []error
	need := func(what, placeholder string, mapped bool) {
		if !mapped {
			problems = append(problems, fmt.Errorf("app.env: %s is unmapped, so the application would use its own: set its variable to %s", what, placeholder))
		}
	}
	need("the broker", "$brokers", used["brokers"] || used["host"])
	need("the group", "$group", used["group"])
	for _, name := range scenario.TopicNames() {
		need("topic "+name, "$topic or ${topic."+name+"}", used["topic"] || used["topic."+name])
	}
	need("the output topic", "$output", used["output"] || scenario.App.Output == nil)
	return errors.Join(problems...)
}

func placeholdersIn(text string) (names []string) {
	os.Expand(text, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

func (w *Workload) dropVariables(env map[string]string) {
	for _, container := range w.Containers() {
		container.Env = slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool {
			_, mapped := env[variable.Name]
			return mapped
		})
	}
}

// setVariables gives env to every container. It comes first, so that a $(NAME) in another variable finds it.
func (w *Workload) setVariables(env map[string]string) {
	var variables []corev1.EnvVar
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables = append(variables, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{
			SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: envSecret}, Key: name},
		}})
	}
	for _, container := range w.Containers() {
		container.Env = slices.Concat(variables, container.Env)
	}
	w.Sources = append(w.Sources, &Source{Kind: manifest.KindSecret, Name: envSecret, Data: env})
}
