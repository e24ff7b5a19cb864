package cluster

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/kafkaconn"
)

// authName is that of the TriggerAuthentication that opens the run's broker, and of its Secret.
const authName = "lagrig-broker"

// authParameters says the broker's TLS and SASL settings in KEDA's terms. They are empty for an open broker.
func authParameters(broker kafkaconn.Settings) (map[string]string, error) {
	parameters := map[string]string{}
	if tls := broker.TLS; tls.Enabled {
		parameters = map[string]string{"tls": "enable", "ca": tls.CA, "cert": tls.Cert, "key": string(tls.Key), "keyPassword": string(tls.KeyPassword)}
	}
	switch sasl := broker.SASL; {
	case sasl.Mechanism == kafkaconn.AWSMSKIAM || sasl.OAuth.Token != "":
		return nil, errors.New("a run's pods have no cloud identity, and KEDA takes no ready-made token: use PLAIN, SCRAM, mutual TLS or OAuth client credentials")
	case sasl.Mechanism == kafkaconn.OAuthBearer:
		var extensions []string
		for _, name := range slices.Sorted(maps.Keys(sasl.OAuth.Extensions)) {
			extensions = append(extensions, name+"="+sasl.OAuth.Extensions[name])
		}
		maps.Copy(parameters, map[string]string{
			"sasl": "oauthbearer", "username": sasl.OAuth.ClientID, "password": string(sasl.OAuth.ClientSecret),
			"oauthTokenEndpointUri": sasl.OAuth.TokenURL, "scopes": strings.Join(sasl.OAuth.Scopes, ","), "oauthExtensions": strings.Join(extensions, ","),
		})
	case sasl.Mechanism != "":
		names := map[kafkaconn.Mechanism]string{kafkaconn.Plain: "plaintext", kafkaconn.ScramSHA256: "scram_sha256", kafkaconn.ScramSHA512: "scram_sha512"}
		maps.Copy(parameters, map[string]string{"sasl": names[sasl.Mechanism], "username": sasl.Username, "password": string(sasl.Password)})
	}
	maps.DeleteFunc(parameters, func(_, value string) bool { return value == "" })
	return parameters, nil
}

// authenticate points the Kafka triggers of scaled at the broker's credentials, and returns the objects that hold them.
func authenticate(scaled *api.ScaledObject, broker kafkaconn.Settings) ([]runtime.Object, error) {
	parameters, err := authParameters(broker)
	if err != nil || len(parameters) == 0 {
		return nil, err
	}
	auth := &api.TriggerAuthentication{APIVersion: scaled.APIVersion, Kind: api.KindTriggerAuthentication, Metadata: api.Metadata{Name: authName}}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		auth.Spec.SecretTargetRef = append(auth.Spec.SecretTargetRef, api.KeyRef{Parameter: name, Name: authName, Key: name})
	}
	for i := range scaled.Spec.Triggers {
		if trigger := &scaled.Spec.Triggers[i]; trigger.IsKafka() {
			trigger.AuthenticationRef = &api.AuthenticationRef{Name: authName}
			// The manifest's own value was meant for another broker. KEDA cannot skip the name check alone.
			if delete(trigger.Metadata, "unsafeSsl"); broker.TLS.SkipVerify || broker.TLS.SkipHostname {
				trigger.Metadata["unsafeSsl"] = "true"
			}
		}
	}
	object, err := customObject(auth)
	return []runtime.Object{newSecret(authName, parameters), object}, err
}
