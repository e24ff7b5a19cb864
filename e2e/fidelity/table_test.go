//go:build fidelity

package fidelity

import (
	"fmt"
	"math"
	"strings"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// tolerance is how far a simulated figure may lie from the real one: the larger of an amount and a share.
type tolerance struct {
	figure        string
	amount, share float64
}

var tolerances = []tolerance{
	{"peakReplicas", 0, 0},
	{"timeToCapacitySeconds", 2, 0.15},
	{"replicaSeconds", 0, 0.10},
	{"peakLag", 0, 0.25},
	{"waitP99Seconds", 0, 0.25},
}

// holds accepts a figure that neither run could measure, but not one that only one could.
func (t tolerance) holds(onKind, inSim *float64) bool {
	if onKind == nil || inSim == nil {
		return onKind == inSim
	}
	return math.Abs(*inSim-*onKind) <= max(t.amount, t.share**onKind)
}

type row struct {
	trial
	onKind, inSim *record.Run
}

type table []row

func (rows table) markdown() (text string, misses int) {
	var b strings.Builder
	b.WriteString("Each cell is kind / sim. A miss is bold.\n\n| Scenario | Autoscaler on kind | Role |")
	for _, t := range tolerances {
		figure, _ := record.FigureNamed(t.figure)
		b.WriteString(" " + words.Capital(figure.Label) + " |")
	}
	b.WriteString("\n|" + strings.Repeat("---|", 3+len(tolerances)) + "\n")
	for _, r := range rows {
		role := "held out"
		if r.calibrates {
			role = "calibration"
		}
		fmt.Fprintf(&b, "| %s | %s | %s |", r.name, r.onKind.Autoscaler, role)
		for _, t := range tolerances {
			figure, _ := record.FigureNamed(t.figure)
			onKind, inSim := figure.Of(&r.onKind.Summary), figure.Of(&r.inSim.Summary)
			cell := human.Value(figure.Unit, onKind) + " / " + human.Value(figure.Unit, inSim)
			if !t.holds(onKind, inSim) {
				cell = "**" + cell + "**"
				misses++
			}
			b.WriteString(" " + cell + " |")
		}
		b.WriteString("\n")
	}
	return b.String(), misses
}
