package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/suggest"
)

// convention is how applications name the variable for one of a trigger's keys. Names are folded first.
type convention struct {
	key, noun string
	// likely names may hold the setting, and certain ones can hardly hold anything else.
	likely, certain *regexp.Regexp
	consequence     string
}

var (
	conventions = []convention{
		{"consumerGroup", "group", regexp.MustCompile(`(consumer|kafka).*group|^groupid$|^group(name)?$`),
			regexp.MustCompile(`^(app|spring)?(kafka)?(consumer)?group(id|name)$|^(app)?(kafka|consumer|kafkaconsumer)group$`),
			"the lag of a group that this workload does not move; without commits it is 1 per partition, or under earliest every record"},
		{"topic", "topic", regexp.MustCompile(`topic`),
			regexp.MustCompile(`^(app)?(kafka)?(consumer?|input|in|source)?topics?(name|in|input)?$`),
			"the lag of a topic that this workload does not read"},
	}
	// otherUse marks a variable that holds something else: what is written to, or a part or a property of a name.
	otherUse = regexp.MustCompile(`out|produce|publish|sink|dest|target|dlq|dlt|dead|retry|error|result|repl|response|prefix|suffix|` +
		`pattern|regex|instance|protocol|partition|creat|enable|arn$|sns|key$`)
)

// workloadAgrees compares the trigger's group and topic with those in the workload's environment.
func (t trigger) workloadAgrees() {
	for _, c := range conventions {
		watched := t.setting(c.key)
		if t.scaled.Workload == nil || !printable(watched) || t.workloadMentions(watched.Text) {
			continue
		}
		name, variable, certain := t.contradiction(c)
		if name == "" {
			continue
		}
		for _, other := range t.triggers[:min(len(t.triggers), crowd)] { // A second trigger may watch another stage on purpose.
			certain = certain && (other.index == t.index || !other.api.IsKafka() || !t.workloadMentions(other.setting(c.key).Text))
		}
		t.at(watched, errorIf(certain), RuleWorkloadDisagrees, "The trigger watches %s %s, but %s %s sets %s to %s (%s).",
			c.noun, watched, t.scaled.Workload.Kind, t.scaled.Workload.Name, name, variable, variable.Place()).
			InForcef("%s", c.consequence).Fixf("use the same %s in both", c.noun)
	}
}

// workloadMentions reports whether any of names is in a variable that is read from, or on a command line.
func (t trigger) workloadMentions(names string) bool {
	w := t.scaled.Workload
	for _, name := range list(names) {
		for _, c := range w.Containers {
			for variable, value := range c.Env {
				if slices.Contains(wordsOf(value.Text), name) && (mayName(variable) || strings.ContainsAny(value.Text, "= ")) {
					return true
				}
			}
			if mentions(w.Find(c.Path+".args"), name) || mentions(w.Find(c.Path+".command"), name) {
				return true
			}
		}
	}
	return false
}

// mayName reports whether a variable could hold the group or the topic. A Kafka Streams application id is a group.
func mayName(variable string) bool {
	name := suggest.Fold(variable)
	return strings.Contains(name, "applicationid") || strings.Contains(name, "group") || strings.Contains(name, "topic")
}

// contradiction returns the variable that most surely holds the workload's own value for a key, or no name if there is
// none, or one of them cannot be read.
func (t trigger) contradiction(c convention) (name string, value manifest.Value, certain bool) {
	for _, container := range t.scaled.Workload.Containers {
		for _, variable := range slices.Sorted(maps.Keys(container.Env)) {
			folded, candidate := suggest.Fold(variable), container.Env[variable]
			if !c.likely.MatchString(folded) || otherUse.MatchString(folded) || isCredential(variable, candidate.Text) {
				continue
			}
			if !candidate.Known || placeholderIn(candidate.Text) != "" {
				return "", value, false
			}
			if sure := c.certain.MatchString(folded); candidate.Text != "" && (name == "" || sure && !certain) {
				name, value, certain = variable, candidate, sure
			}
		}
	}
	// A ConfigMap taken whole is often shared, and then its variables may be meant for another workload.
	return name, value, certain && value.Object == t.scaled.Workload.Object
}

// mentions reports whether a word occurs anywhere below node.
func mentions(node *yaml.Node, word string) bool {
	return node != nil && (slices.Contains(wordsOf(node.Value), word) ||
		slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return mentions(child, word) }))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;= \t\n\"'[]", r) })
}
