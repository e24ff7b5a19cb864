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
	env         map[string]string
	replacer    *strings.Replacer
	credentials credentials
	// unseen is the part of app.replace whose text has been in no setting so far.
	unseen map[string]string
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

	m := &mapping{env: map[string]string{}, credentials: credentialsOf(scenario.Manifest, target.Password), unseen: maps.Clone(scenario.App.Replace)}
	for _, name := range slices.Sorted(maps.Keys(scenario.App.Env)) {
		m.env[name] = expand("app.env."+name, scenario.App.Env[name])
	}
	var pairs []string
	for _, old := range slices.SortedFunc(maps.Keys(scenario.App.Replace), longestFirst) {
		if old == "" {
			problems = append(problems, errors.New("app.replace: the text to be replaced is empty"))
		}
		pairs = append(pairs, old, expand("app.replace", scenario.App.Replace[old]))
	}
	m.replacer = strings.NewReplacer(pairs...)
	return m, errors.Join(problems...)
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

func (m *mapping) apply(s setting) {
	text := *s.text
	maps.DeleteFunc(m.unseen, func(old, _ string) bool { return strings.Contains(text, old) })
	if own, found := m.credentials[strings.TrimSpace(text)]; found {
		*s.text = own
	} else {
		*s.text = m.credentials.replaceWithin(m.replacer.Replace(text))
	}
}

// check refuses an application that, once the mapping is applied, has not been told of the run's broker, of one of
// its topics, or of its group.
func (m *mapping) check(scenario *scenarios.Scenario) error {
	used, missed := map[string]bool{}, map[string]bool{}
	for _, text := range scenario.App.Env {
		for _, name := range placeholdersIn(text) {
			used[name] = true
		}
	}
	for old, text := range scenario.App.Replace {
		for _, name := range placeholdersIn(text) {
			if _, unseen := m.unseen[old]; unseen {
				missed[name] = true
			} else {
				used[name] = true
			}
		}
	}
	var problems []error
	need := func(what, advice string, names ...string) {
		if slices.ContainsFunc(names, func(name string) bool { return used[name] }) {
			return
		}
		problem := fmt.Errorf("app.env: %s is unmapped, so the application would use its own: set its variable to %s", what, advice)
		if slices.ContainsFunc(names, func(name string) bool { return missed[name] }) {
			problem = fmt.Errorf("app.replace: %s is unmapped, as the text to be replaced by %s is in no setting", what, advice)
		}
		problems = append(problems, problem)
	}
	need("the broker", "$brokers", "brokers", "host")
	need("the group", "$group", "group")
	for _, name := range scenario.TopicNames() {
		need("topic "+name, "$topic or ${topic."+name+"}", "topic", "topic."+name)
	}
	if scenario.App.Output != nil {
		need("the output topic", "$output", "output")
	}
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
