package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/internal/zipjson"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/app"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// order is what the agent is given.
type order struct {
	ID       string
	Plan     []byte
	Workload *app.Workload
}

// message is a line of the agent's log. Each has a sample, but for the last, which has the outcome.
type message struct {
	Sample *record.Sample `json:"sample,omitempty"`
	// Evidence is compressed JSON.
	Evidence []byte `json:"evidence,omitempty"`
	Error    string `json:"error,omitempty"`
}

// RunAgent is the work of a Remote run's Job: it plays the run from inside the cluster, and writes what it saw to log.
// A run that goes wrong is an outcome like any other. It fails only if it cannot say so.
func RunAgent(ctx context.Context, log io.Writer) error {
	lines := json.NewEncoder(log)
	evidence, played := playOrder(ctx, func(sample record.Sample) { _ = lines.Encode(message{Sample: &sample}) })
	packed, err := zipjson.Marshal(evidence)
	if err != nil {
		return err
	}
	outcome := message{Evidence: packed}
	if played != nil {
		outcome.Error = played.Error()
	}
	return lines.Encode(outcome)
}

// decodeOutcome returns the agent's evidence, and the error that its run ended with.
func decodeOutcome(line []byte) (evidence record.Evidence, played, err error) {
	var outcome message
	if err := json.Unmarshal(line, &outcome); err != nil {
		return evidence, nil, err
	}
	if outcome.Error != "" {
		played = errors.New(outcome.Error)
	}
	evidence, err = zipjson.Unmarshal[record.Evidence](outcome.Evidence)
	return evidence, played, err
}

func playOrder(ctx context.Context, onSample func(record.Sample)) (record.Evidence, error) {
	a, err := newAgent()
	if err != nil {
		return record.Evidence{}, err
	}
	plan, err := scenarios.Unpack(a.Plan, workDir, a)
	if err != nil {
		return record.Evidence{}, err
	}
	var waiting sync.WaitGroup
	defer waiting.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	waiting.Go(func() {
		defer stop()
		a.awaitStop(ctx)
	})
	rec := plan.NewRecorder(onSample)
	err = a.Play(ctx, plan, rec)
	return rec.Evidence(), err
}

// agent is the environment inside the Job.
type agent struct {
	order
	namespace
	broker kafkaconn.Settings
}

func newAgent() (*agent, error) {
	a := &agent{}
	encoded, err := os.ReadFile(filepath.Join(orderDir, orderKey))
	if err == nil {
		err = json.Unmarshal(encoded, &a.order)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the order: %w", err)
	}
	if a.broker, err = kafkaconn.FromEnv(); err != nil {
		return nil, err
	}
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, err
	}
	client, err := kube.New(config)
	a.namespace = namespaceFor(client, a.ID)
	return a, err
}

func (*agent) Name() string { return scenarios.Cluster }

// Check has nothing to add: Remote checked the plan before it was packed.
func (*agent) Check(*scenarios.Plan) error { return nil }

func (a *agent) Play(ctx context.Context, plan *scenarios.Plan, rec *recorder.Recorder) (err error) {
	s := &stage{namespace: a.namespace, workload: a.Workload, broker: a.broker}
	if s.session, err = live.Open(ctx, live.NewNames(a.ID, plan), rec, a.broker); errors.Is(err, live.ErrBegun) {
		return errors.Join(errors.New("the run's first pod died"), a.removeTopics(ctx, s))
	} else if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), clearUpLimit)
		defer cancel()
		_ = s.release(ctx) // Replicas that would not stop go with the namespace.
	}()
	if s.advertised, err = s.session.Brokers(ctx); err != nil {
		return err
	}
	return s.play(ctx)
}

func (a *agent) removeTopics(ctx context.Context, s *stage) error {
	reader, err := offsets.Open(a.broker)
	if err != nil {
		return err
	}
	defer reader.Close()
	ctx = context.WithoutCancel(ctx)
	return errors.Join(s.stopReplicas(ctx), live.Remove(ctx, kadm.NewClient(reader.Client()), a.ID))
}

// awaitStop returns when the order has been deleted, or ctx ends.
func (a *agent) awaitStop(ctx context.Context) {
	for wait.For(ctx, time.Second) == nil {
		if _, err := a.Clientset().CoreV1().Secrets(a.name).Get(ctx, agentName, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return
		}
	}
}
