package app

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	deployed "github.com/lagrig/lagrig/autoscaler/explain/cluster"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/cluster"
	"github.com/lagrig/lagrig/scenarios/expect"
)

type watchCommand struct {
	kubeContext, namespace string
	connection             kafkaconn.Flags
	duration               time.Duration
	expect, out            string
}

func newWatchCommand() *cobra.Command {
	var c watchCommand
	cmd := &cobra.Command{
		Use:   "watch --context CONTEXT NAME",
		Short: "Record a deployed workload while traffic drives it, changing nothing",
		Long: `Record the workload that the ScaledObject NAME scales, into the same result and report as a run.

It needs only read access to the namespace and to the group's offsets. Ctrl-C ends it early, with its report.
Without --expect there is no verdict, and a complete record exits 0.`,
		Example: `  lagrig watch --context staging -n shop orders --brokers kafka.staging.example:9092
  lagrig watch --context staging -n shop orders --config client.properties --duration 1h --expect checkout.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.kubeContext, "context", "", "kubeconfig `context` of the cluster that has the ScaledObject")
	flags.StringVarP(&c.namespace, "namespace", "n", "", "its `namespace` (default: the context's)")
	c.connection.Register(flags)
	flags.DurationVar(&c.duration, "duration", 10*time.Minute, "how long to record")
	flags.StringVar(&c.expect, "expect", "", "`file` with an expect list, such as a scenario, to judge the record by")
	flags.StringVar(&c.out, "out", "", "`folder` for the results (default "+defaultOut+", and below it NAME)")
	_ = cmd.MarkFlagRequired("context")
	return cmd
}

func (c *watchCommand) run(cmd *cobra.Command, args []string) (err error) {
	if c.duration < time.Second || c.duration > scenarios.MaxDuration {
		return exit.BadInput.Errorf("--duration must be between 1s and %s", scenarios.MaxDuration)
	}
	var expectations []record.Expectation
	if cmd.Flags().Changed("expect") {
		if c.expect == "" { // An unset variable in a pipeline must not turn the verdict into exit code 0.
			return exit.BadInput.Errorf("--expect is empty")
		}
		if expectations, err = scenarios.LoadExpectations(c.expect, c.duration); err != nil {
			return err
		}
	}
	c.out = cmp.Or(c.out, filepath.Join(defaultOut, reports.Folder(args[0])))
	if err := makeOut(c.out); err != nil {
		return err
	}
	run, watched := c.record(cmd, args[0])
	if run == nil {
		return watched
	}
	run.Setup.Command = fmt.Sprintf("lagrig watch --context CONTEXT -n %s %s --brokers BROKERS", c.namespace, args[0])
	c.judge(run, expectations, cmd.Context().Err() != nil)

	result := reports.Result{Run: run}
	page, err := reports.Write(c.out, result)
	if err = errors.Join(err, terminal.Verdict(cmd.OutOrStdout(), run)); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Report:", page)
	if err := cmp.Or(watched, cmd.Context().Err()); err != nil || expectations == nil {
		return err
	}
	return reports.Err(result)
}

// judge gives a record its verdict. Without expectations, an interrupt is just another way to end it.
func (c *watchCommand) judge(run *record.Run, expectations []record.Expectation, interrupted bool) {
	run.Setup.Expect = expectations
	if interrupted && expectations != nil {
		run.CutShort = "interrupted"
	}
	if run.CutShort != "" {
		run.Setup.Seconds = c.duration.Seconds()
	}
	expect.Judge(run)
}

func (c *watchCommand) record(cmd *cobra.Command, name string) (*record.Run, error) {
	broker, err := c.connection.Resolve(cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	reader, err := deployed.Open(c.kubeContext, c.namespace)
	if err != nil {
		return nil, err
	}
	c.namespace = reader.Namespace
	snapshot, err := reader.Read(cmd.Context(), name)
	if err != nil {
		return nil, err
	}
	watch := cluster.Watch{Scaled: snapshot.Scaled, Duration: c.duration}
	if watch.Client, err = clusterOf(c.kubeContext); err != nil {
		return nil, err
	}
	if watch.Broker, err = offsets.Open(broker); err != nil {
		return nil, err
	}
	defer watch.Broker.Close()
	progress := terminal.NewProgress(cmd.ErrOrStderr(), name, c.duration.Seconds())
	defer progress.Close()
	watch.OnSample = progress.Sample
	return watch.Run(cmd.Context())
}
