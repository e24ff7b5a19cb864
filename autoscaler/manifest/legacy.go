package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// LegacyAPIVersion is that of KEDA 1, which KEDA 2 neither serves nor converts.
const LegacyAPIVersion = "keda.k8s.io/v1alpha1"

// convert maps a legacy object to today's API, apart from its authMode, which is in another object.
func (o *Object) convert() {
	if o.APIVersion != LegacyAPIVersion {
		return
	}
	o.Root, o.APIVersion = Clone(o.Root), api.KEDAAPIVersion
	set(o.Root, "apiVersion", o.APIVersion)
	if o.Kind != api.KindScaledObject {
		return
	}
	if strings.EqualFold(o.Text("spec.scaleType"), "job") || o.Find("spec.jobTargetRef") != nil {
		o.Kind = KindScaledJob
		set(o.Root, "kind", o.Kind)
	}
	remove(o.Find("spec"), "scaleType")
	if labels := o.Find("metadata.labels"); remove(labels, "deploymentName") && len(labels.Content) == 0 {
		remove(o.Find("metadata"), "labels")
	}
	rename(o.Find("spec.scaleTargetRef"), "deploymentName", "name")
	rename(o.Find("spec.scaleTargetRef"), "containerName", "envSourceContainerName")
	for _, trigger := range yamldoc.Items(o.Find("spec.triggers")) {
		convertTrigger(field(trigger, "type"), yamldoc.Lookup(trigger, "metadata").Value)
	}
}

// legacyVariables are the keys that named a variable in KEDA 1, and now say so with a suffix.
var legacyVariables = map[string][]string{
	api.TriggerSQS:     {"awsAccessKeyID", "awsSecretAccessKey"},
	"azure-eventhub":   {"connection", "storageConnection"},
	"azure-queue":      {"connection"},
	"azure-servicebus": {"connection"},
	"rabbitmq":         {"host"},
}

func convertTrigger(triggerType string, metadata *yaml.Node) {
	for _, key := range legacyVariables[triggerType] {
		rename(metadata, key, key+api.EnvSuffix)
	}
	if triggerType != api.TriggerKafka {
		return
	}
	rename(metadata, "brokerList", "bootstrapServers")
	if field(metadata, "offsetResetPolicy") == "" { // KEDA 1 counted the end offset of a partition without a commit.
		set(metadata, "offsetResetPolicy", "earliest")
	}
}

// Security is a Kafka trigger's sasl, tls and unsafeSsl. An empty field is at its default.
type Security struct{ SASL, TLS, UnsafeSSL string }

// tutorialAuthMode was never valid, but is widely copied. Those who teach it mean sasl_plaintext.
const tutorialAuthMode = "sasl_plain"

// AuthModes maps KEDA 1's authMode to today's keys. The names mislead: sasl_plaintext had TLS, and sasl_ssl no SASL.
var AuthModes = map[string]Security{
	"none":              {},
	"sasl_plaintext":    {SASL: "plaintext", TLS: "enable"},
	tutorialAuthMode:    {SASL: "plaintext", TLS: "enable"},
	"sasl_ssl_plain":    {SASL: "plaintext", TLS: "enable", UnsafeSSL: "true"},
	"sasl_scram_sha256": {SASL: "scram_sha256"},
	"sasl_scram_sha512": {SASL: "scram_sha512"},
	"sasl_ssl":          {TLS: "enable"},
}

// convertAuthModes writes each legacy Kafka trigger's authMode into its metadata, as sasl and tls.
func (s *Set) convertAuthModes() {
	var spent []*Object
	for _, o := range s.Objects {
		if !o.Legacy() {
			continue
		}
		for i, trigger := range yamldoc.Items(o.Find("spec.triggers")) {
			if field(trigger, "type") != api.TriggerKafka {
				continue
			}
			path := fmt.Sprintf("spec.triggers[%d]", i)
			auth := s.authentication(o, &api.AuthenticationRef{Name: o.Text(path + ".authenticationRef.name")}, s.workload(o))
			if o.convertAuthMode(path, auth) && auth.Object != nil && auth.Object.Legacy() {
				spent = append(spent, auth.Object)
			}
		}
	}
	for _, auth := range spent {
		for _, source := range []string{"spec.env", "spec.secretTargetRef"} {
			if refs := auth.Find(source); refs != nil && refs.Kind == yaml.SequenceNode {
				refs.Content = slices.DeleteFunc(refs.Content, func(ref *yaml.Node) bool { return field(ref, "parameter") == "authMode" })
			}
		}
	}
}

func (o *Object) convertAuthMode(trigger string, auth Authentication) (converted bool) {
	metadata := o.Find(trigger + ".metadata")
	mode, given := auth.Parameters["authMode"]
	place := trigger + ".authenticationRef"
	if inline := field(metadata, "authMode"); inline != "" && !given {
		mode, given, place = Value{Text: inline, Known: true}, true, trigger+".metadata.authMode"
	}
	doubt := func(cause string) { o.Doubts = append(o.Doubts, o.Problem(place, "%s", cause)) }
	name := strings.TrimSpace(mode.Text)
	security, valid := AuthModes[name]
	switch {
	case !given && auth.Object == nil && o.Find(place) != nil, given && !mode.Known:
		doubt("its authMode is not in these files, so it was not converted, and KEDA 2 ignores it: set sasl and tls on the trigger")
		return false
	case !given:
		return false
	case !valid:
		doubt("its authMode is none that KEDA 1 knew, so it was not converted: set sasl and tls on the trigger")
		return false
	case name == tutorialAuthMode:
		doubt("authMode sasl_plain was never valid in KEDA; it is taken as PLAIN over TLS (sasl: plaintext, tls: enable)")
	}
	remove(metadata, "authMode")
	for _, setting := range [][2]string{{"sasl", security.SASL}, {"tls", security.TLS}, {"unsafeSsl", security.UnsafeSSL}} {
		if setting[1] != "" {
			set(metadata, setting[0], setting[1])
		}
	}
	return true
}

// Clone copies a node with its lines and comments. Aliases and merges are expanded, so the copy stands alone and an
// edit of it touches one place.
func Clone(node *yaml.Node) *yaml.Node {
	copied := *yamldoc.Resolve(node)
	children := copied.Content
	copied.Anchor, copied.Content = "", make([]*yaml.Node, 0, len(children))
	if copied.Kind == yaml.MappingNode {
		for _, entry := range yamldoc.Entries(node) {
			copied.Content = append(copied.Content, Clone(entry.Key), Clone(entry.Value))
		}
		return &copied
	}
	for _, child := range children {
		copied.Content = append(copied.Content, Clone(child))
	}
	return &copied
}

func set(mapping *yaml.Node, key, value string) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return
	}
	node := yamldoc.Lookup(mapping, key).Value
	if node == nil {
		node = &yaml.Node{Line: mapping.Line}
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key, Line: mapping.Line}, node)
	}
	node.SetString(value)
}

func rename(mapping *yaml.Node, from, to string) {
	if key := yamldoc.Lookup(mapping, from).Key; key != nil && yamldoc.Lookup(mapping, to).Key == nil {
		key.Value = to
	}
}

func remove(mapping *yaml.Node, key string) bool {
	found := yamldoc.Lookup(mapping, key).Key
	if found != nil {
		i := slices.Index(mapping.Content, found)
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
	return found != nil
}
