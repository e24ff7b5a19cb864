package baseline

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
	"github.com/lagrig/lagrig/reports/record"
)

// gates are the figures that a baseline limits, with their default tolerance. More is worse in each.
//
// floor is in the figure's unit. floorSeconds marks a figure that moves with timing, and adds what a delay of that
// many seconds is worth. The ideal cost follows from the load and the consumer's speed alone, so it has no noise to
// allow for: it catches a slower consumer even where spare replicas hide it.
var gates = []struct {
	figure                       string
	percent, floor, floorSeconds float64
}{
	{"timeToCapacitySeconds", 10, 0, 2},
	{"timeToAssignedSeconds", 10, 0, 3},
	{"drainSeconds", 20, 0, 5},
	{"waitP99Seconds", 20, 0, 3}, // A late assignment passes straight into the wait, so it has the same floor.
	{"peakLag", 20, 0, 3},
	{"replicaSeconds", 10, 0, 3},
	{"idealReplicaSeconds", 0, 0, 0},
	{"peakReplicas", 10, 1, 0},
	{"reversals", 20, 2, 0},
	{"lost", 0, 0, 0},
	{"expired", 20, 0, 0},
	{"duplicates", 20, 0, 1},
}

// Gated returns the names of the figures that a baseline limits.
func Gated() []string {
	names := make([]string, len(gates))
	for i, gate := range gates {
		names[i] = gate.figure
	}
	return names
}

// Spec is a scenario's baseline key.
type Spec struct {
	// Tolerance is how much worse than the baseline a run may be: a percentage for every figure, or one for each.
	Tolerance Tolerances `yaml:"tolerance"`
}

// Tolerances holds what a scenario changes of the default tolerances, by figure.
type Tolerances map[string]record.Tolerance

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Tolerances) UnmarshalYAML(node *yaml.Node) error {
	*t = Tolerances{}
	if node.Kind != yaml.MappingNode {
		percent, err := parsePercent(node.Value)
		for _, name := range Gated() {
			if name != "lost" { // Only a tolerance that names it excuses a loss.
				(*t)[name] = record.Tolerance{Percent: &percent}
			}
		}
		return err
	}
	var written map[string]tolerance
	document := yamldoc.Document{Root: node}
	problems := document.Decode(&written)
	for _, entry := range yamldoc.Entries(node) {
		name := yamldoc.KeyName(entry.Key)
		if (*t)[name] = record.Tolerance(written[name]); !slices.Contains(Gated(), name) {
			problems = append(problems, document.Problem(name, "unknown key%s: a baseline limits %s",
				suggest.Hint(name, Gated()), strings.Join(Gated(), ", ")))
		}
	}
	return problems.Err()
}

// tolerance is written as 25%, off, or {percent: 25, floor: 2}.
type tolerance record.Tolerance

func (t *tolerance) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Value == "off":
		t.Off = true
		return nil
	case node.Kind != yaml.MappingNode:
		percent, err := parsePercent(node.Value)
		t.Percent = &percent
		return err
	}
	var amounts struct {
		Percent *float64 `yaml:"percent"`
		Floor   *float64 `yaml:"floor"`
	}
	if err := (yamldoc.Document{Root: node}).Decode(&amounts).Err(); err != nil {
		return err
	}
	t.Percent, t.Floor = amounts.Percent, amounts.Floor
	for _, amount := range []*float64{t.Percent, t.Floor} {
		if amount != nil && (*amount < 0 || *amount > maxAmount) {
			return errors.New("percent and floor must be between 0 and 1e15")
		}
	}
	return nil
}

const maxAmount = 1e15

// parsePercent wants the sign, since 0.5 might mean either half a percent or a half.
func parsePercent(text string) (float64, error) {
	digits, signed := strings.CutSuffix(text, "%")
	if percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); signed && err == nil && percent >= 0 && percent <= maxAmount {
		return percent, nil
	}
	return 0, errors.New("must be a percentage with its sign, such as 10%")
}
