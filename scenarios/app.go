package scenarios

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lagrig/lagrig/reports/record"
)

// App runs the user's own Deployment or StatefulSet, from the manifests, in place of the worker. The values of Env
// and Replace may hold $brokers, $topic, $group and the like, which stand for the run's own.
type App struct {
	// Image replaces that of the application's container. On kind it is a local image, or a .tar from "docker save".
	Image string `yaml:"image"`
	// Container is the application's container. The default is the one whose variables the ScaledObject reads.
	Container string `yaml:"container"`
	// Daprd is the image of Dapr's sidecar, for an application that consumes through a pubsub.kafka Component.
	Daprd string `yaml:"daprd"`
	// Env sets variables, in place of whatever the manifests set them to.
	Env map[string]string `yaml:"env"`
	// Replace swaps text wherever it stands in the workload's arguments, variables, ConfigMaps and Secrets.
	Replace map[string]string `yaml:"replace"`
	// Allow lists what the application may reach besides the run's broker: HOST, HOST:PORT or a CIDR range.
	Allow []string `yaml:"allow"`
	// Output names the topic of the application's results, by which lost and duplicate records are counted.
	Output *Output `yaml:"output"`
}

// Output is a topic to which the application writes one result for each record.
type Output struct {
	// Topic is its name in the scenario. The application learns the run's own name for it from $output.
	Topic string `yaml:"topic"`
	// ID is the path of a JSON field that a record and its result share, such as order.id. By default they must be equal.
	ID string `yaml:"id"`
}

func (r *resolver) resolveApp() {
	app := r.file.App
	if r.scenario.App = app; app == nil {
		return
	}
	for _, image := range []*string{&app.Image, &app.Daprd} {
		if strings.HasSuffix(*image, ".tar") {
			*image = r.scenario.beside(*image)
		}
	}
	if r.scenario.Manifest == nil || r.scenario.Manifest.Workload == nil {
		r.problem("app", "needs the ScaledObject and the Deployment or StatefulSet that it scales, both under manifests")
	}
	if output := app.Output; output != nil && (output.Topic == "" || r.scenario.topic(output.Topic) != nil) {
		r.problem("app.output.topic", "needs a name, other than those of the topics that the application reads")
	}
	for i, topic := range r.scenario.Topics {
		path := "load"
		if r.file.Load == nil {
			path = fmt.Sprintf("topics[%d].load", i)
		}
		if topic.Spec.Template == "" && topic.Spec.PayloadFile == "" {
			r.problem(path, "needs a template or a payloadFile: the application would reject filler bytes, and seem faster than it is")
		}
		if topic.Retention > 0 && app.Output != nil {
			r.problem("app.output", "cannot be checked against a topic with a retention, whose records are gone by the end")
		}
	}
}

// Own reports whether the replicas are the user's application, and not a model of it.
func (p *Plan) Own() bool { return p.App != nil && p.onCluster() }

// Output returns the topic of the application's results, or nil if the run has none.
func (p *Plan) Output() *Output {
	if !p.Own() {
		return nil
	}
	return p.App.Output
}

// checkConsumer refuses what the plan's kind of consumer cannot do.
func (p *Plan) checkConsumer() error {
	if !p.Own() && p.Consumer.WorkTime == 0 {
		return fmt.Errorf("%s cannot run the application, and no consumer: block describes it; "+
			"a run with --env kind measures it and prints that block", p.Environment.Name())
	}
	if p.Environment.Name() == Cluster && p.Own() && p.App.Daprd != "" {
		return errors.New("app.daprd is given no login for your broker: use --env kind")
	}
	if p.Own() && (p.Has(SlowConsumer) || p.Has(BlockPartition)) {
		return errors.New("faults slowConsumer and blockPartition cannot be produced in the user's own application: use --env sim or embedded")
	}
	return nil
}

// adoptCalibration works out the replicas that were needed, for a consumer whose speed became known only in the run.
func (p *Plan) adoptCalibration(run *record.Run) {
	measured := run.Calibration
	if measured == nil || p.Consumer.WorkTime > 0 {
		return
	}
	run.Setup.Consumer.Adopt(*measured)
	if measured.WorkTimeSeconds == nil {
		return
	}
	known := *p.Scenario
	known.Consumer.WorkTime, known.Consumer.Threads = duration(*measured.WorkTimeSeconds), measured.Threads
	run.Replicas.Needed = neededOver(&known)
	for i := range run.Timeline {
		if needed := run.Replicas.Needed.At(run.Timeline[i].T); needed != record.NoCountKeepsUp {
			run.Timeline[i].Needed = &needed
		}
	}
}
