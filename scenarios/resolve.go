package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/yamldoc"
	"github.com/lagrig/lagrig/scenarios/expect"
)

// The limits of a scenario. Each is far above real use, and is there so that a slip is refused and not attempted.
const (
	MaxDuration   = 31 * 24 * time.Hour
	MaxPartitions = 10_000
	MaxReplicas   = 10_000
	MaxThreads    = 1000
	MaxRecords    = 1e14
	// MaxPieces bounds the steps, ramps and half-waves of a load, each of which has its need worked out.
	MaxPieces = 10_000_000
)

// resolver turns a File into a Scenario, and collects every problem on the way.
type resolver struct {
	document yamldoc.Document
	dir      string
	file     File
	scenario Scenario
	problems []error
}

func (r *resolver) resolve(manifests *manifest.Set) (*Scenario, error) {
	r.scenario = Scenario{
		Name:        cmp.Or(r.file.Name, stem(r.document.File)),
		Description: r.file.Description,
		Source:      r.document.File,
		Env:         cmp.Or(r.file.Env, Embedded),
		StartTime:   r.file.StartTime,
		Tolerance:   r.file.Baseline.Tolerance,
	}
	if err := CheckEnv(r.scenario.Env); err != nil {
		r.problem("env", "%v", err)
	}
	r.resolveConsumer()
	r.resolveTopics()
	r.resolveInitial()
	r.resolveObject(manifests)
	// The rest is measured against the run's length and topics, so mistakes there would only echo.
	if len(r.problems) == 0 {
		r.resolveApp()
		r.resolveFaults()
		r.resolveExpectations()
	}
	if err := errors.Join(r.problems...); err != nil {
		return nil, err
	}
	if r.scenario.Consumer.WorkTime > 0 {
		r.scenario.Needed = neededOver(&r.scenario)
	}
	return &r.scenario, nil
}

// problem notes a fault of the field at path.
func (r *resolver) problem(path, format string, args ...any) {
	r.problems = append(r.problems, yamldoc.Problems{r.document.Problem(path, format, args...)}.Err())
}

// within notes a problem unless the field's value lies between low and high.
func within[T cmp.Ordered](r *resolver, path string, value, low, high T) bool {
	ok := low <= value && value <= high
	if !ok {
		r.problem(path, "must be between %s and %s, not %s", brief(low), brief(high), brief(value))
	}
	return ok
}

var zeroUnits = strings.NewReplacer("h0m0s", "h", "m0s", "m")

// brief writes a value as a scenario would: 24h, and not 24h0m0s.
func brief[T cmp.Ordered](value T) string { return zeroUnits.Replace(fmt.Sprint(value)) }

func (r *resolver) resolveConsumer() {
	c := cmp.Or(r.file.Consumer, &Consumer{}).withDefaults()
	r.scenario.Consumer = c
	if node := r.document.Find("consumer.workTime"); node != nil && !yamldoc.IsNull(node) {
		within(r, "consumer.workTime", c.WorkTime, time.Microsecond, 24*time.Hour)
	} else if r.file.App == nil {
		r.problem("consumer.workTime", "is required: say how long one record takes, such as 10ms, or run your own application with app:")
	}
	within(r, "consumer.threads", c.Threads, 1, MaxThreads)
	within(r, "consumer.startup", c.Startup, 0, time.Hour)
	within(r, "consumer.commitInterval", c.CommitInterval, 10*time.Millisecond, time.Hour)
	within(r, "consumer.sharedLimit", c.SharedLimit, 0, 1e9)
	within(r, "consumer.rebalanceStall", c.RebalanceStall, 0, time.Hour)
	within(r, "consumer.sessionTimeout", c.SessionTimeout, 6*time.Second, 30*time.Minute) // A broker's own bounds.
	within(r, "consumer.terminationGrace", c.TerminationGrace, time.Second, 24*time.Hour)
	if c.Rebalance != Cooperative && c.Rebalance != Eager {
		r.problem("consumer.rebalance", "%v", unknownName("protocol", c.Rebalance, []string{Cooperative, Eager}))
	}
}

func (r *resolver) resolveInitial() {
	initial := r.file.Initial
	r.scenario.InitialReplicas = initial.Replicas
	r.scenario.Committed = initial.Committed == nil || *initial.Committed
	if initial.Replicas != nil {
		within(r, "initial.replicas", *initial.Replicas, 0, MaxReplicas)
	}
	within(r, "initial.backlog", initial.Backlog, 0, MaxRecords)
	topics := int64(len(r.scenario.Topics))
	for i := range topics {
		r.scenario.Topics[i].Backlog = (initial.Backlog + topics - 1 - i) / topics
	}
}

func (r *resolver) resolveExpectations() {
	var problems yamldoc.Problems
	r.scenario.Expect, problems = expect.Resolve(r.document, r.file.Expect, r.scenario.Duration.Seconds())
	r.problems = append(r.problems, problems.Err())
}
