package app

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/autoscaler/explain"
	"github.com/lagrig/lagrig/autoscaler/explain/cluster"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
)

type explainFlags struct {
	statePath, savePath, target string
	kubeContext, namespace      string
	kafka                       kafkaconn.Flags
	interval                    time.Duration
	replicas                    uint16
	values                      explain.Values
	variables                   map[string]string
	asJSON                      bool
}

func newExplainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain (MANIFEST... | --context CONTEXT NAME)",
		Short: "Say why a workload has the replicas that it has",
		Long: `Explain follows each partition's offsets to Kafka's lag, KEDA's metric, the figure that the HPA prints and the
replica count, and names the rule behind each step. It tells real lag from false, and says when more replicas cannot help.

The offsets come from --state (a JSON file, or pasted kafka-consumer-groups --describe output) or from --brokers.
With --context it reads the ScaledObject from that cluster, and prints what is predicted beside what is actual.
It changes nothing, and contacts only the brokers and the cluster that you name.`,
		Example: `  lagrig explain deploy/ --brokers localhost:9092 --replicas 3
  lagrig explain scaledobject.yaml --state state.json --json
  kafka-consumer-groups.sh --bootstrap-server b:9092 --describe --group billing | lagrig explain scaledobject.yaml --state -
  lagrig explain --context prod -n shop orders --config client.properties`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.statePath, "state", "", "`FILE` with the offsets, or - for standard input")
	f.kafka.Register(flags)
	flags.Uint16Var(&f.replicas, "replicas", 0, "the present count of replicas, `N`")
	flags.DurationVar(&f.interval, "interval", explain.DefaultInterval, "time between two readings of --brokers; 0 reads once")
	flags.StringVar(&f.savePath, "save-state", "", "write what was read to `FILE`, for --state")
	flags.StringVar(&f.target, "target", "", "`NAME` of the ScaledObject, if the manifests hold several")
	flags.StringVar(&f.kubeContext, "context", "", "kubeconfig `CONTEXT` of the cluster that has the ScaledObject")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "its `NAMESPACE` (default: the context's)")
	flags.Var(&f.values, "value", "present value of a trigger that is neither Kafka nor cron; may be repeated")
	flags.StringToStringVar(&f.variables, "var", nil, "`NAME=VALUE` of a variable that a FromEnv key names")
	flags.BoolVar(&f.asJSON, "json", false, "print the explanation as JSON")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(cmd, args); err != nil {
		return exit.BadInput.Wrap(err)
	}
	subject, err := f.subject(cmd, args)
	if err != nil {
		return err
	}
	state, actual := &subject.State, &subject.Actual
	if f.kubeContext == "" {
		actual = nil
	}
	if f.statePath != "" {
		if state, err = explain.ReadState(f.statePath, cmd.InOrStdin()); err != nil {
			return err
		}
	}
	f.override(cmd, state)
	if f.kafka.Given() {
		live := explain.Live{Interval: f.interval, Progress: cmd.ErrOrStderr()}
		if live.Connection, err = f.kafka.Resolve(cmd.ErrOrStderr()); err != nil {
			return err
		}
		if err := live.Read(cmd.Context(), subject.Scaled, state); err != nil {
			return err
		}
	}
	explanation, err := explain.Explain(subject.Set, subject.Scaled, state, actual)
	if err != nil {
		return err
	}
	if f.asJSON {
		return errors.Join(writeJSON(cmd.OutOrStdout(), explanation), f.save(state))
	}
	return errors.Join(explanation.WriteText(cmd.OutOrStdout()), f.save(state))
}

func (f *explainFlags) validate(cmd *cobra.Command, args []string) error {
	switch inCluster := f.kubeContext != ""; {
	case inCluster && (len(args) != 1 || !f.kafka.Given() || f.statePath != ""):
		return errors.New("--context takes the name of one ScaledObject, and --brokers or --config")
	case !inCluster && f.namespace != "":
		return errors.New("--namespace needs --context, which has no default")
	case (f.statePath != "") == f.kafka.Given():
		return errors.New("give the offsets with either --state FILE or --brokers HOST:PORT")
	case !inCluster && f.kafka.Given() && !cmd.Flags().Changed("replicas"):
		return errors.New("--brokers needs --replicas N, the present count")
	case f.statePath == manifest.Stdin && slices.Contains(args, manifest.Stdin):
		return errors.New("standard input can hold the manifest or the state, not both")
	}
	return nil
}

func (f *explainFlags) subject(cmd *cobra.Command, args []string) (*cluster.Snapshot, error) {
	if f.kubeContext != "" {
		reader, err := cluster.Open(f.kubeContext, f.namespace)
		if err != nil {
			return nil, err
		}
		return reader.Read(cmd.Context(), args[0])
	}
	set, err := manifest.Load(cmd.InOrStdin(), args...)
	if err != nil {
		return nil, err
	}
	scaled, err := set.Select(f.target)
	return &cluster.Snapshot{Set: set, Scaled: scaled}, err
}

// override lets the flags have the last word on a state.
func (f *explainFlags) override(cmd *cobra.Command, state *explain.State) {
	if cmd.Flags().Changed("replicas") {
		state.Replicas, state.ReadyReplicas = new(int(f.replicas)), nil
	}
	if state.Values == nil {
		state.Values = explain.Values{}
	}
	maps.Copy(state.Values, f.values)
	state.Variables = f.variables
}

func (f *explainFlags) save(state *explain.State) error {
	if f.savePath == "" {
		return nil
	}
	var encoded bytes.Buffer
	if err := writeJSON(&encoded, state); err != nil {
		return err
	}
	return maybe.WriteFile(f.savePath, encoded.Bytes(), 0o644)
}
