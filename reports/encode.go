package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/lagrig/lagrig/reports/record"
)

// encodeRun writes result.json. What people read comes first, indented. The long lists follow with an item to a line,
// and are never held in memory as text.
func encodeRun(w io.Writer, original *record.Run) error {
	run := withEmptyLists(*original)
	type later *struct{} // A field of this type hides the run's own.
	head, err := json.MarshalIndent(struct {
		*record.Run
		Setup       later `json:"setup,omitempty"`
		Replicas    later `json:"replicas,omitempty"`
		Unfinished  later `json:"unfinished,omitempty"`
		Partitions  later `json:"partitions,omitempty"`
		Decisions   later `json:"decisions,omitempty"`
		Pods        later `json:"pods,omitempty"`
		Assignments later `json:"assignments,omitempty"`
		Intervals   later `json:"intervals,omitempty"`
		Timeline    later `json:"timeline,omitempty"`
	}{Run: &run}, "", "  ")
	if err != nil {
		return err
	}
	e := &encoder{w: w}
	e.json = json.NewEncoder(&e.line)
	e.text(string(bytes.TrimSuffix(head, []byte("\n}"))))
	e.value(",\n  \"setup\": ", &run.Setup)
	e.value(",\n  \"replicas\": ", &run.Replicas)
	e.value(",\n  \"unfinished\": ", &run.Unfinished)
	encodeList(e, "partitions", run.Partitions)
	encodeList(e, "decisions", run.Decisions)
	encodeList(e, "pods", run.Pods)
	encodeList(e, "assignments", run.Assignments)
	encodeList(e, "intervals", run.Intervals)
	encodeList(e, "timeline", run.Timeline)
	e.text("\n}\n")
	return e.err
}

// encoder writes pieces of a JSON document until one fails.
type encoder struct {
	w    io.Writer
	json *json.Encoder // into line
	line bytes.Buffer
	err  error
}

func (e *encoder) text(text string) {
	if e.err == nil {
		_, e.err = io.WriteString(e.w, text)
	}
}

func (e *encoder) value(prefix string, value any) {
	if e.text(prefix); e.err != nil {
		return
	}
	e.line.Reset()
	if e.err = e.json.Encode(value); e.err == nil {
		_, e.err = e.w.Write(bytes.TrimSuffix(e.line.Bytes(), []byte("\n")))
	}
}

func encodeList[T any](e *encoder, key string, items []T) {
	e.text(fmt.Sprintf(",\n  %q: [", key))
	prefix := "\n    "
	for i := range items {
		e.value(prefix, &items[i])
		prefix = ",\n    "
	}
	e.text("\n  ]")
}

// withEmptyLists returns a run whose empty lists are written as [], and not as null.
func withEmptyLists(run record.Run) record.Run {
	for _, steps := range run.Replicas.All() {
		fill(steps)
	}
	run.Decisions, run.Assignments = slices.Clone(run.Decisions), slices.Clone(run.Assignments)
	for i := range run.Decisions {
		fill(&run.Decisions[i].Reasons)
	}
	for i := range run.Assignments {
		fill(&run.Assignments[i].Owners)
	}
	fill(&run.Setup.Topics)
	fill(&run.Setup.Faults)
	fill(&run.Setup.Expect)
	fill(&run.Facts)
	return run
}

func fill[S ~[]E, E any](list *S) {
	if *list == nil {
		*list = S{}
	}
}
