package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// security checks that a Kafka trigger's TLS and SASL settings add up to a connection.
func (t trigger) security() {
	t.parameters()
	sasl, tls := t.setting("sasl"), t.setting("tls")
	t.saslNeeds(sasl)
	if tls.Known && tls.Text == "disable" {
		t.unused(tls, "unsafeSsl", "ca", "cert")
	} else if tls.Known && t.lacks("cert") != t.lacks("key") && t.scaled.Auth[t.index].Complete {
		t.report(Error, RuleAuthentication, t.path+".authenticationRef", "The parameters cert and key go together, and only one is given.").
			InForcef(notBuilt).Fixf("supply both, or neither")
	}
	if sasl.Known && sasl.Text == "none" {
		t.unused(sasl, "username")
	}
	t.hostedService(sasl, tls)
}

// lacks reports whether a key is certainly not given.
func (t trigger) lacks(name string) bool {
	value := t.setting(name)
	return value.Known && value.Object == nil
}

// mode describes the connection that KEDA will make.
func (t trigger) mode() string {
	describe := func(name, off string) string {
		switch value := t.setting(name); {
		case value.Known && value.Text == off:
			return "no " + strings.ToUpper(name)
		case !value.Known || value.Secret:
			return "the TriggerAuthentication's " + name
		default:
			return name + " " + value.Text
		}
	}
	return "a connection with " + describe("sasl", "none") + " and " + describe("tls", "disable")
}

// parameters checks the names and values that the TriggerAuthentication supplies.
func (t trigger) parameters() {
	for name, value := range t.scaled.Auth[t.index].Parameters {
		key, known := t.meant(name)
		text := strings.TrimSpace(value.Text)
		switch {
		case name == "authMode" && t.Legacy(), name == "":
		case !known:
			t.at(value, Warning, RuleUnknownKey, "The %s trigger has no parameter %s, and ignores it.", t.api.Type, name).
				InForcef("%s", t.mode()).Fixf("remove it, unless another kind of trigger uses it")
		case key.From&api.FromAuth == 0:
			t.at(value, errorIf(t.lacks(key.Name)), RuleMisplacedKey, "KEDA ignores the parameter %s: it takes %s only from the trigger's metadata.", name, key.Name).
				InForcef("%s", t.inForce(key.Name)).Fixf("%s", whereToWrite(key))
		case key.Name != name:
			t.at(value, errorIf(t.lacks(key.Name)), RuleMisspelledKey, "%s is not a parameter of the %s trigger, so KEDA ignores it.", name, t.api.Type).
				InForcef("%s", t.mode()).Fixf("%s", t.rename(name, key, text))
		case t.api.Metadata[name] != "" && key.From&api.FromMetadata != 0 && (text != "" || !value.Known):
			t.givenTwice(name, value)
		case value.Known && text != "" && key.Expects(text) != "" && placeholderIn(text) == "":
			t.at(value, Error, RuleInvalidValue, "The value of the parameter %s must be %s.", name, key.Expects(text)).
				InForcef(notBuilt).Fixf("correct it where it is stored")
		}
	}
}

func whereToWrite(key api.Key) string {
	if key.From&api.FromEnv != 0 {
		return fmt.Sprintf("write %s in the trigger's metadata, or name a variable of the workload with %[1]sFromEnv", key.Name)
	}
	return fmt.Sprintf("write %s in the trigger's metadata", key.Name)
}

func (t trigger) givenTwice(name string, parameter manifest.Value) {
	finding := t.report(Warning, RuleAuthentication, t.key(name), "%s is given both here and by the TriggerAuthentication (%s).", name, parameter.Place()).
		InForcef("the one here; KEDA before 2.20 refuses to have both").Fixf("keep one of the two")
	if t.Version < release(20) && t.api.Type == api.TriggerKafka || t.api.Type == api.TriggerApacheKafka && (name == "sasl" || name == "tls") {
		finding.Severity, finding.InForce = Error, notBuilt
	}
}

func (t trigger) saslNeeds(sasl manifest.Value) {
	var needs []string
	iam := sasl.Text == "aws_msk_iam" || sasl.Text == "oauthbearer" && t.setting("saslTokenProvider").Text == "aws_msk_iam"
	switch {
	case !sasl.Known:
	case iam:
		needs = []string{"awsRegion", "tls"}
	case slices.Contains([]string{"plaintext", "scram_sha256", "scram_sha512"}, sasl.Text):
		needs = []string{"username", "password"}
	case sasl.Text == "oauthbearer" && t.setting("saslTokenProvider").Known:
		needs = []string{"username", "password", "oauthTokenEndpointUri"}
	case sasl.Text == "gssapi":
		needs = []string{"username", "realm", "kerberosConfig"}
	}
	missing := slices.DeleteFunc(needs, func(name string) bool {
		_, declared := t.scaled.Auth[t.index].Parameters[name] // An empty value in a file is often filled in later.
		return declared || !t.lacks(name)
	})
	if len(missing) > 0 {
		finding := t.at(sasl, Error, RuleAuthentication, "This SASL mechanism needs %s, which the trigger does not get.", strings.Join(missing, " and ")).
			InForcef(notBuilt).Fixf("supply the parameters with a TriggerAuthentication, and name it in authenticationRef")
		if iam {
			finding.Fixf("set awsRegion and tls: enable in the trigger's metadata")
		}
	}
	if tls := t.setting("tls"); sasl.Text == "plaintext" && !sasl.Secret && tls.Known && tls.Text == "disable" {
		t.at(sasl, Note, RuleAuthentication, "sasl: plaintext means the PLAIN mechanism; without TLS the password crosses the network in the clear.").
			InForcef("%s", t.mode()).Fixf("set tls: enable, if the listener has TLS")
	}
}

// unused reports the keys that do nothing while a switch, sasl or tls, is off.
func (t trigger) unused(switchedOff manifest.Value, names ...string) {
	state, remedy := "TLS is off", "set tls: enable"
	if switchedOff.Text == "none" {
		state, remedy = "no sasl is set", "set sasl to the broker's mechanism ("+translations["sasl"]+")"
	}
	for _, name := range names {
		if value := t.setting(name); value.Object != nil && value.Text != "false" {
			t.at(value, Warning, RuleNoEffect, "%s is given, but does nothing while %s.", name, state).
				InForcef("%s", t.mode()).Fixf("%s in the trigger's metadata, or remove it", remedy)
			return
		}
	}
}

// hostedService knows the services, and the ports of Amazon MSK, that admit nobody without TLS and SASL.
func (t trigger) hostedService(sasl, tls manifest.Value) {
	brokers := t.setting("bootstrapServers")
	open := sasl.Known && sasl.Text == "none" || tls.Known && tls.Text == "disable"
	for _, service := range []struct{ sign, name, mechanism string }{
		{".servicebus.windows.net", "Event Hubs", "plaintext, with the username $ConnectionString"},
		{".confluent.cloud", "Confluent Cloud", "plaintext"},
		{".amazonaws.com:9096", "Port 9096 of Amazon MSK", "scram_sha512"},
		{".amazonaws.com:9098", "Port 9098 of Amazon MSK", "oauthbearer, with saslTokenProvider: aws_msk_iam"},
	} {
		if open && printable(brokers) && strings.Contains(brokers.Text, service.sign) {
			t.at(brokers, Error, RuleAuthentication, "%s requires both TLS and SASL.", service.name).
				InForcef("%s, which it refuses", t.mode()).Fixf("set tls: enable and sasl: %s", service.mechanism)
		}
	}
}
