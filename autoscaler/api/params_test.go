package api_test

import (
	"encoding/json"
	"testing"

	"github.com/lagrig/lagrig/autoscaler/api"
)

func TestAKeyIsReadOnlyFromItsOwnPlaces(t *testing.T) {
	params := api.Params{
		Trigger: api.Trigger{Type: api.TriggerKafka, Metadata: map[string]string{
			"topic": " orders ", "topicFromEnv": "X", "consumerGroup": "", "consumerGroupFromEnv": "X",
			"lagThresholdFromEnv": "X", "username": "misplaced", "sasl": "plaintext",
		}},
		Env:  func(string) string { return "from-env" },
		Auth: map[string]string{"sasl": "none", "tls": "enable", "bootstrapServers": "misplaced"},
	}
	for key, want := range map[string]string{
		"topic": "orders", "consumerGroup": "from-env", "lagThreshold": "10", "username": "",
		"sasl": "plaintext", "tls": "enable", "bootstrapServers": "",
	} {
		if got := params.Text(key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if got, want := params.Check("t").Error(), "t.metadata.bootstrapServers: is required"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFlagThatIsNotABooleanIsTrue(t *testing.T) {
	metadata := api.Metadata{Annotations: map[string]string{"a": "false", "b": "no", "c": ""}}
	for annotation, want := range map[string]bool{"a": false, "b": true, "c": true, "absent": false} {
		if metadata.Flag(annotation) != want {
			t.Errorf("%s is not %v", annotation, want)
		}
	}
}

func TestAQuantityIsANumberOrAString(t *testing.T) {
	var got [3]api.Quantity
	if err := json.Unmarshal([]byte(`[0.05, "0.1", "50m"]`), &got); err != nil || got != [3]api.Quantity{"0.05", "0.1", "50m"} {
		t.Errorf("got %v, %v", got, err)
	}
}
