// Package scaffold writes a first scenario for a user's own manifests. It invents no fact about their system: what it
// is not told is left empty, and marked.
package scaffold

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/template"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/scenarios"
)

// DefaultMaxWait is the wait limit that is proposed.
const DefaultMaxWait = 2 * time.Minute

// Facts are what manifests do not say. A zero field is not known.
type Facts struct {
	// Paths are the manifests, as the scenario is to name them.
	Paths      []string
	Partitions check.Partitions
	WorkTime   time.Duration
	Threads    int
	// Rate is the records a second that each topic gets during the burst. Without it, one is proposed from the capacity.
	Rate    float64
	MaxWait time.Duration
}

//go:embed scenario.yaml.tmpl
var source string

var layout = template.Must(template.New("scenario").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(source))

// page is what the template is filled with.
type page struct {
	Facts
	Name, Object string
	Grace        int
	Topics       []topic
	Supplied     []supplied
	// Queue says that the load goes to an SQS trigger's queue, and not to topics.
	Queue bool
	// Load is the rate during the burst, on each topic or on the queue.
	Load string
	// Proposed names the replicas whose capacity the rate was derived from, if it was.
	Proposed                             string
	Quiet, Burst, Drain, Tail, DrainedBy string
	Missing                              []string
}

type topic struct {
	Name       string
	Hidden     bool // The name comes from a Secret.
	Partitions int
}

type supplied struct {
	Key         string
	NeedsTarget bool
}

// Write writes the scenario, and returns what must be filled in before it runs, each with the flag that gives it.
func Write(w io.Writer, scaled *manifest.Scaled, facts Facts) (missing []string, err error) {
	if facts.WorkTime < 0 || facts.MaxWait < 0 || facts.Threads < 0 || facts.Threads > scenarios.MaxThreads || !(facts.Rate >= 0 && facts.Rate <= 1e9) {
		return nil, exit.BadInput.Errorf("--work-time, --max-wait, --threads and --rate must be above 0, with at most %d threads and 1e9 records a second", scenarios.MaxThreads)
	}
	facts.MaxWait = cmp.Or(facts.MaxWait, DefaultMaxWait)
	if slices.Contains(facts.Paths, manifest.Stdin) {
		facts.Paths = nil
	}
	p := page{Facts: facts, Name: scaled.Name + "-burst", Object: scaled.QualifiedName()}
	if w := scaled.Workload; w != nil {
		p.Grace, _ = strconv.Atoi(w.Text(w.Template + ".spec.terminationGracePeriodSeconds")) // Absent, it is the default.
	}
	p.schedule()
	p.readTriggers(scaled)
	if err := p.sizeTopics(); err != nil {
		return nil, err
	}
	p.chooseRate(int(*cmp.Or(scaled.Value.Spec.MaxReplicaCount, new(int32(api.DefaultMaxReplicaCount)))))
	return p.Missing, layout.Execute(w, p)
}

func (p *page) schedule() {
	const quiet, burst, margin = 30 * time.Second, 5 * time.Minute, time.Minute
	drain := max(p.MaxWait, time.Minute)
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.0fs", d.Seconds()) }
	p.Quiet, p.Burst, p.Drain, p.Tail, p.DrainedBy = seconds(quiet), seconds(burst), seconds(drain), seconds(drain+margin), seconds(quiet+burst+drain)
}

func (p *page) readTriggers(scaled *manifest.Scaled) {
	for i, trigger := range scaled.Value.Spec.Triggers {
		key := supplied{cmp.Or(trigger.Name, trigger.Type), api.Keys(trigger.Type) == nil}
		switch {
		case trigger.IsKafka():
			value := scaled.Setting(i, "topic")
			// A run knows a topic by the name of its variable, if the files do not set that.
			trigger.Metadata = map[string]string{"topic": cmp.Or(value.Text, trigger.Metadata["topic"+api.EnvSuffix])}
			for _, name := range scenarios.TopicsOf(trigger) {
				if !slices.ContainsFunc(p.Topics, func(t topic) bool { return t.Name == name }) {
					p.Topics = append(p.Topics, topic{Name: name, Hidden: value.Secret && value.Known})
				}
			}
		case trigger.Type == api.TriggerSQS && !p.Queue && scenarios.MayHaveQueue(scaled.Value.Spec.Triggers):
			p.Queue = true
		case trigger.Type != api.TriggerCron && !slices.Contains(p.Supplied, key):
			p.Supplied = append(p.Supplied, key)
			p.Missing = append(p.Missing, fmt.Sprintf("the value of the %s trigger over time", key.Key))
		}
	}
	if p.Topics == nil && !p.Queue {
		p.Topics = []topic{{Name: "records"}} // The triggers name none, so any name serves.
	}
}

func (p *page) sizeTopics() error {
	for name := range p.Partitions {
		if name != "" && !slices.ContainsFunc(p.Topics, func(t topic) bool { return t.Name == name }) {
			return exit.BadInput.Errorf("--partitions: no trigger of %s watches a topic %q", p.Object, name)
		}
	}
	for i := range p.Topics {
		t := &p.Topics[i]
		if t.Partitions = cmp.Or(p.Partitions[t.Name], p.Partitions[""]); t.Hidden {
			t.Name = ""
			p.Missing = append(p.Missing, "the name of a topic that is kept in a Secret")
		}
		if t.Partitions == 0 {
			p.Missing = append(p.Missing, fmt.Sprintf("the number of partitions of %s (--partitions)", cmp.Or(t.Name, "that topic")))
		}
	}
	return nil
}

// chooseRate proposes half of the capacity: enough to make it scale, and little enough that it can catch up.
func (p *page) chooseRate(maxReplicas int) {
	if p.WorkTime == 0 {
		p.Missing = append(p.Missing, "the consumer's speed, as the time that one record takes (--work-time)")
	}
	rate, threads := p.Rate, max(p.Threads, 1)
	members := maxReplicas * threads
	for _, t := range p.Topics {
		members = min(members, t.Partitions)
	}
	if rate == 0 && p.WorkTime > 0 && members > 0 {
		rate = float64(members) / p.WorkTime.Seconds() / 2 / float64(max(1, len(p.Topics)))
		rate, _ = strconv.ParseFloat(strconv.FormatFloat(rate, 'g', 3, 64), 64) // Three digits.
		p.Proposed = words.Count((members+threads-1)/threads, "replica")
	}
	if rate == 0 {
		p.Missing = append(p.Missing, "the load (--rate; one is proposed once the partitions and the speed are known)")
		return
	}
	p.Load = strconv.FormatFloat(rate, 'f', -1, 64)
}
