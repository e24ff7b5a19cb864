package suggest_test

import (
	"testing"

	"github.com/lagrig/lagrig/internal/suggest"
)

func TestNearest(t *testing.T) {
	valid := []string{"lagThreshold", "activationLagThreshold", "cooldownPeriod", "topic", "topics", "name", "min", "max"}
	for typed, want := range map[string]string{
		"lagTreshold":   "lagThreshold",
		"LAG_THRESHOLD": "lagThreshold",
		"cooldown":      "cooldownPeriod",
		"naem":          "name",
		"topcis":        "topics",
		"mx":            "max",
		"direction":     "",
		"type":          "",
		"":              "",
	} {
		if got := suggest.Nearest(typed, valid); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}
