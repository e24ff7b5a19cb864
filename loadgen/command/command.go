// Package command is the loadgen program: its flags, and the steps from them to a result.
package command

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/loadgen"
)

const about = `Send records to a Kafka topic on a timetable that a slow broker cannot shift.

Rates:
  500, 20k, 30/m, max                       constant, or as fast as possible
  0:5s,800:30s,0:20s                        steps of RATE:DURATION; zero is silence
  100..2000:1m,2000:30s                     a linear ramp, then a step
  sine:min=100,max=900,period=1m            a wave that starts at min
  burst:base=50,peak=2k,every=1m,for=10s    peak for the last 10s of every minute
  @trace.csv                                a recorded curve of time and rate

Template fields:
  {{seq}} {{time}} {{millis}} {{key}} {{uuid}} {{int:1..100}} {{decimal:0..9.99}} {{text:20}} {{pick:a|b|c}}

Exit codes: 0 all was delivered in time; 1 records were lost or the rate was missed; 2 bad input;
3 the broker never acknowledged a record; 130 interrupted.`

const examples = `  loadgen --rate 100..2000:1m,2000:30s --dry-run
  loadgen --brokers 127.0.0.1:9092 --topic orders --rate 20k --duration 1m --keys zipf:1000
  loadgen --config client.properties --topic orders --rate @friday.csv --speed 60 --group billing --drain 5m
  loadgen --brokers 127.0.0.1:9092 --topic orders --rate 50 --count 500 --template '{"id":{{seq}},"at":"{{time}}"}'`

// New returns the loadgen command. tune is called with the load before any of it is sent.
func New(tune func(loadgen.Spec)) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:     "loadgen --brokers B --topic T --rate PROFILE",
		Short:   "Send records to a Kafka topic on a timetable",
		Long:    about,
		Example: examples,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			j, err := o.job(cmd.Flags(), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if o.dryRun {
				return j.preview(cmd.OutOrStdout())
			}
			tune(o.spec)
			return j.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	o.register(cmd.Flags())
	cmd.AddCommand(newMerge(), newSQS())
	cmd.CompletionOptions.HiddenDefaultCmd = true
	return cmd
}

// TuneProcess suits the Go runtime to a process that does nothing but send spec's load.
//
// One thread sends millions of records a second. On several, the same work costs far more CPU, because the
// client's locks and each record's memory move between cores. Only compression gains from them. Setting GOMAXPROCS
// overrides this.
func TuneProcess(spec loadgen.Spec) {
	if os.Getenv("GOMAXPROCS") == "" && strings.EqualFold(cmp.Or(spec.Compression, "none"), "none") {
		runtime.GOMAXPROCS(1)
	}
	// The heap is nearly all reused records. Collecting while it first fills finds nothing, and after that the default
	// would let a trickle of garbage double it.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
		time.AfterFunc(time.Second, func() { debug.SetGCPercent(50) })
	}
}
