package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/topicname"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// key is the path of a key in the trigger's metadata.
func (t trigger) key(name string) string { return t.path + ".metadata." + name }

func (t trigger) setting(name string) manifest.Value { return t.scaled.Setting(t.index, name) }

// inForce says what KEDA uses for one of the trigger's keys.
func (t trigger) inForce(name string) string {
	switch value := t.setting(name); {
	case !value.Known:
		return fmt.Sprintf("whatever %s is given outside these files, if any", name)
	case value.Object != nil && (value.Secret || name == "username" || isCredential(name, value.Text)):
		return fmt.Sprintf("the %s from %s", name, value.Place())
	case value.Object != nil:
		return fmt.Sprintf("%s %s, from %s", name, value, value.Place())
	case value.Text == "":
		return "no " + name
	default:
		return fmt.Sprintf("%s %s (the default)", name, value.Text)
	}
}

func (t trigger) triggerType() {
	path := t.path + ".type"
	switch nearest := suggest.Nearest(t.api.Type, triggerTypes); {
	case t.isExplained(path), t.api.Type == api.TriggerKafka:
	case t.api.Type == api.TriggerApacheKafka && t.Version < release(12):
		t.tooNew(path, "The apache-kafka trigger", 12).InForcef(notBuilt)
	case !slices.Contains(triggerTypes, t.api.Type):
		t.report(errorIf(nearest != "" || t.Version == Latest), RuleInvalidValue, path, "KEDA %s has no trigger type %q.", Latest, t.api.Type).
			InForcef(notBuilt).Fixf("write type: %s", cmp.Or(nearest, "kafka, or another scaler's name"))
	case api.Keys(t.api.Type) == nil:
		t.report(Note, RuleNotChecked, path, "The keys of a %s trigger are not checked.", t.api.Type)
	}
	t.newerFields(t.path+".", triggerFieldSince)
}

// keys examines the trigger's metadata: a free map of strings, in which KEDA ignores whatever it does not know.
func (t trigger) keys() {
	t.onlyStrings(t.path + ".metadata")
	for _, entry := range yamldoc.Entries(t.Find(t.path + ".metadata")) {
		name := yamldoc.KeyName(entry.Key)
		base, fromEnv := strings.CutSuffix(name, api.EnvSuffix)
		key, known := api.LookupKey(t.api.Type, base)
		since, dated := kafkaKeySince[name]
		_, hasHome := homes[name]
		switch {
		case dated && t.api.IsKafka() && release(since) > t.Version:
			t.tooNew(t.key(name), name+" in a trigger's metadata", since).InForcef("%s %s: KEDA %s ignores the key", name, cmp.Or(key.Default, "unset"), t.Version)
		case dated && t.api.IsKafka() && release(since) > Latest, t.retiredKey(name):
		case known && !fromEnv && key.From&api.FromMetadata != 0:
		case known && fromEnv && key.From&api.FromEnv != 0:
			if t.api.Metadata[base] != "" && key.From&api.FromMetadata != 0 {
				t.report(Warning, RuleNoEffect, t.key(name), "%s does nothing, because %s is given too and wins.", name, base).
					InForcef("%s", t.inForce(base)).Fixf("keep one of the two")
			}
		case api.Keys(t.api.Type) != nil, hasHome && name != "metricType" && name != "fallback":
			t.strayKey(entry.Key.Value, name)
		}
	}
}

// retiredKey handles the keys that earlier releases read, and that most examples still have.
func (t trigger) retiredKey(name string) bool {
	switch {
	case name == "metricName" && t.api.Type == api.TriggerPrometheus:
		if t.Version >= release(12) {
			t.report(Warning, RuleNoEffect, t.key(name), "metricName has done nothing since KEDA 2.12.").Fixf("remove it; the trigger's name field can label it")
		}
	case name == "type" && t.api.IsResource():
		if t.Version >= release(18) {
			t.report(Error, RuleKEDAVersion, t.key(name), "type in a %s trigger's metadata was removed in KEDA 2.18, and this check is for %s.", t.api.Type, t.Version).
				InForcef(notBuilt).Fixf("write it as metricType in %s", inTrigger)
		}
	default:
		return false
	}
	return true
}

// meant returns the key of the trigger that a wrong name stands for.
func (t trigger) meant(name string) (api.Key, bool) {
	name = strings.TrimSuffix(name, api.EnvSuffix)
	if key, known := api.LookupKey(t.api.Type, name); known {
		return key, true
	}
	if key, known := api.LookupKey(t.api.Type, synonyms[suggest.Fold(name)]); known {
		return key, true
	}
	var names []string
	for _, key := range api.Keys(t.api.Type) {
		names = append(names, key.Name)
	}
	return api.LookupKey(t.api.Type, suggest.Nearest(name, names))
}

func (t trigger) strayKey(written, name string) {
	path := t.key(written)
	key, isKey := t.meant(name)
	field := cmp.Or(synonyms[suggest.Fold(name)], suggest.Nearest(name, homeKeys))
	switch home, isField := homes[field]; {
	case isField && (field == name || !isKey):
		t.report(Error, RuleMisplacedKey, path, "%s is in the trigger's metadata, where KEDA ignores it.", name).
			InForcef("%s", t.scaler.inForce(field)).Fixf("%s%s", moveTo(name, field, home.parent), unquoted(home))
	case !isKey:
		t.report(Error, RuleUnknownKey, path, "%s is not a key of the %s trigger, so KEDA ignores it.", name, t.api.Type).
			InForcef("nothing: the key has no effect").Fixf("remove it")
	case key.From&api.FromMetadata == 0:
		t.report(Error, RuleMisplacedKey, path, "KEDA ignores %s in a trigger's metadata: it takes %s only from a TriggerAuthentication.", name, key.Name).
			InForcef("%s", t.inForce(key.Name)).Fixf("supply the parameter %s from a Secret, through authenticationRef", key.Name)
	default:
		t.explained[t.key(key.Name)] = true
		finding := t.report(Error, RuleMisspelledKey, path, "%s is not a key of the %s trigger, so KEDA ignores it.", name, t.api.Type).
			InForcef("%s", t.inForce(key.Name)).Fixf("%s", t.rename(name, key, t.api.Metadata[written]))
		if value := t.api.Metadata[written]; key.Type != api.Text && key.Expects(value) == "" && value != t.setting(key.Name).Text {
			finding.InForce += ", not " + value
		}
	}
}

func unquoted(home home) string {
	if home.otherwise != "" && strings.Trim(home.otherwise, "0123456789") == "" {
		return ", as a number"
	}
	return ""
}

// rename says how to write a key that was given under another name.
func (t trigger) rename(name string, key api.Key, value string) string {
	security, isMode := manifest.AuthModes[strings.TrimSpace(value)]
	switch fromEnv := strings.HasSuffix(name, api.EnvSuffix); {
	case name == "authMode" && isMode:
		return fmt.Sprintf("replace it with sasl: %s and tls: %s in the trigger's metadata", cmp.Or(security.SASL, "none"), cmp.Or(security.TLS, "disable"))
	case fromEnv && key.From&api.FromEnv != 0:
		return "rename it to " + key.Name + api.EnvSuffix
	case fromEnv:
		return fmt.Sprintf("write the value itself as %s, which has no FromEnv form", key.Name)
	case t.api.Metadata[key.Name] != "":
		return fmt.Sprintf("remove it, since %s is given", key.Name)
	case translations[key.Name] != "":
		return fmt.Sprintf("replace it with %s (%s)", key.Name, translations[key.Name])
	}
	return "rename it to " + key.Name
}

// topics lists the topics that a Kafka trigger names, if the files tell.
func (t trigger) topics() []string {
	value := t.setting("topic")
	if !value.Known || value.Text == "" || placeholderIn(value.Text) != "" {
		return nil
	}
	if t.api.Type == api.TriggerKafka {
		return []string{value.Text}
	}
	return list(value.Text)
}

func (t trigger) topicName() {
	value := t.setting("topic")
	for _, topic := range t.topics() {
		if strings.Contains(topic, ",") {
			t.at(value, Error, RuleInvalidValue, "A comma does not make a list: the kafka trigger takes %s for the name of one topic.", value).
				InForcef("no metric: every read fails, as there is no such topic").
				Fixf("write a trigger per topic (the largest wins), or sum them with type apache-kafka or by leaving topic out")
		} else if !topicname.Legal(topic) {
			t.at(value, Error, RuleInvalidValue, "The topic, %s, is not a name that Kafka allows, and KEDA takes no patterns.", value).
				InForcef("no lag is ever read").Fixf("name one topic, or leave topic out to count all that the group has committed on")
		}
	}
}

// list splits at commas and spaces.
func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", \t\n", r) })
}
