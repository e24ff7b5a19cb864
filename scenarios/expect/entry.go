// Package expect reads a scenario's expectations and judges a run by them.
package expect

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
	"github.com/lagrig/lagrig/reports/record"
)

// Entry is one item of a scenario's expect list: a mapping with one key, which is its kind.
type Entry struct {
	kind string
	form Form
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (e *Entry) UnmarshalYAML(node *yaml.Node) error {
	entries := yamldoc.Entries(node)
	if len(entries) == 0 {
		return errors.New("must be a kind and its limits, such as lost: {max: 0}")
	}
	var problems yamldoc.Problems
	key := entries[0].Key
	e.kind = yamldoc.KeyName(key)
	if e.form = FormOf(e.kind); e.form == nil {
		hint := cmp.Or(suggest.Hint(e.kind, Kinds()), " (valid here: "+strings.Join(Kinds(), ", ")+")")
		problems = yamldoc.Problems{{Line: key.Line, Cause: "unknown key" + hint, Kind: yamldoc.UnknownKey}}
	} else {
		problems = yamldoc.Document{Root: entries[0].Value}.Decode(e.form)
	}
	for i, problem := range problems {
		if problems[i].Path = e.kind; problem.Path != "" {
			problems[i].Path += "." + problem.Path
		}
	}
	for _, extra := range entries[1:] {
		problems = append(problems, yamldoc.Problem{Line: extra.Key.Line, Path: yamldoc.KeyName(extra.Key),
			Cause: "an entry has one key: indent this below " + e.kind + ", or start a new entry with a dash"})
	}
	return problems.Err()
}

// Resolve checks the entries decoded from the expect list of a scenario, for a run that lasts this many seconds.
// An entry that could not fail, or could not pass, is a problem, and so is an empty list.
func Resolve(scenario yamldoc.Document, entries []Entry, seconds float64) ([]record.Expectation, yamldoc.Problems) {
	if len(entries) == 0 {
		return nil, yamldoc.Problems{scenario.Problem("expect", "needs at least one expectation, such as lost: {max: 0}")}
	}
	var expectations []record.Expectation
	var problems yamldoc.Problems
	for i, entry := range entries {
		path := fmt.Sprintf("expect[%d]", i)
		if entry.form == nil {
			if entry.kind == "" && yamldoc.IsNull(scenario.Find(path)) { // Decoding has reported any other.
				problems = append(problems, scenario.Problem(path, "is empty"))
			}
			continue
		}
		expectation := entry.form.resolve(seconds)
		expectation.Kind = entry.kind
		if err := Validate(expectation, seconds); err != nil {
			problems = append(problems, scenario.Problem(path+"."+entry.kind, "%v", err))
		}
		expectations = append(expectations, expectation)
	}
	return expectations, problems
}
