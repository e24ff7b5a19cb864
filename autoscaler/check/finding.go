package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Severity says how much a finding matters.
type Severity string

const (
	// Error means that it will not do what is written.
	Error Severity = "error"
	// Warning means that it probably will not do what was meant.
	Warning Severity = "warning"
	// Note is a consequence that surprises people.
	Note Severity = "note"
)

// Severities lists them from the gravest down.
var Severities = []Severity{Error, Warning, Note}

// Compare orders the graver severity first.
func (s Severity) Compare(other Severity) int {
	return slices.Index(Severities, s) - slices.Index(Severities, other)
}

// Set reads a flag's value.
func (s *Severity) Set(text string) error {
	if *s = Severity(strings.TrimSuffix(strings.ToLower(text), "s")); !slices.Contains(Severities, *s) {
		return errors.New("want error, warning or note")
	}
	return nil
}

func (s Severity) String() string { return string(s) }

// Type names the value in a command's help.
func (Severity) Type() string { return "SEVERITY" }

// errorIf grades a finding whose evidence is only sometimes conclusive.
func errorIf(certain bool) Severity {
	if certain {
		return Error
	}
	return Warning
}

// Finding is one thing that a user should hear.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	// Rule is the stable name of the kind of finding.
	Rule string `json:"rule"`
	// Problem is one or more sentences. InForce and Fix are phrases, and are empty where there is nothing to say.
	Problem string `json:"-"`
	InForce string `json:"inForce,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Message is the whole finding as one paragraph.
func (f Finding) Message() string {
	message := f.Problem
	if f.InForce != "" {
		message += " In force: " + f.InForce + "."
	}
	if f.Fix != "" {
		message += " Fix: " + f.Fix + "."
	}
	return message
}

// MarshalJSON adds the message.
func (f Finding) MarshalJSON() ([]byte, error) {
	type fields Finding
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		fields
		Message string `json:"message"`
	}{fields(f), f.Message()})
	return []byte(encoded.String()), err
}

// InForcef says what KEDA really uses.
func (f *Finding) InForcef(format string, args ...any) *Finding {
	f.InForce = fmt.Sprintf(format, args...)
	return f
}

// Fixf says what to do.
func (f *Finding) Fixf(format string, args ...any) *Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// The rules.
const (
	RuleUnreadable        = "unreadable"
	RuleTemplate          = "unrendered-template"
	RuleLegacyAPI         = "legacy-api"
	RuleAPIVersion        = "api-version"
	RuleMisspelledKey     = "misspelled-key"
	RuleMisplacedKey      = "misplaced-key"
	RuleUnknownKey        = "unknown-key"
	RuleRepeatedKey       = "repeated-key"
	RuleWrongType         = "wrong-type"
	RuleInvalidValue      = "invalid-value"
	RuleNoEffect          = "no-effect"
	RuleKEDAVersion       = "keda-version"
	RuleNotChecked        = "not-checked"
	RuleReference         = "unresolved-reference"
	RuleUnscalable        = "unscalable-target"
	RuleSharedTarget      = "shared-target"
	RuleFixedReplicas     = "fixed-replicas"
	RulePlaceholder       = "placeholder"
	RuleInlineCredential  = "inline-credential"
	RuleAuthentication    = "authentication"
	RuleAddress           = "address"
	RulePaused            = "paused"
	RuleNeverZero         = "never-zero"
	RuleNeverWakes        = "never-wakes"
	RuleActivation        = "activation-threshold"
	RuleAbovePartitions   = "max-above-partitions"
	RuleAboveQuota        = "max-above-quota"
	RuleStrandedReplicas  = "stranded-replicas"
	RuleEvenDistribution  = "even-distribution"
	RuleLowThreshold      = "low-threshold"
	RuleSeveralTriggers   = "several-triggers"
	RuleFallback          = "fallback"
	RuleScaleIn           = "scale-in"
	RuleWorkloadDisagrees = "workload-mismatch"
	RuleDaprDisagrees     = "dapr-mismatch"
)

// Phrases for what is in force when KEDA does not get as far as scaling.
const (
	refused  = "nothing: the cluster refuses the object"
	notBuilt = "nothing scales: KEDA cannot build the trigger, and creates no HPA"
)
