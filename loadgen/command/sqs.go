package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/sqsqueue"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/sqsload"
)

type sqsCommand struct {
	queueURL string
	spec     loadgen.Spec
	config   loadgen.Config
	json     bool
}

func newSQS() *cobra.Command {
	var c sqsCommand
	cmd := &cobra.Command{
		Use:   "sqs --queue-url URL --rate PROFILE",
		Short: "Send messages to an Amazon SQS standard queue on a timetable",
		Long: `Send messages to an Amazon SQS standard queue, with the rates, template fields and exit codes of loadgen.
Credentials come from the AWS SDK's usual chain, and the region from the URL or else from AWS_REGION.`,
		Example: "  loadgen sqs --queue-url https://sqs.eu-west-1.amazonaws.com/123456789012/jobs --rate 0:5s,200:1m",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&c.queueURL, "queue-url", "", "the `URL` of the queue to send to")
	f.StringVar(&c.spec.Rate, "rate", "", "messages a second over time, as a `PROFILE`")
	parsed(f, &c.config.Duration, "duration", "", duration, "stop after `DURATION`")
	parsed(f, &c.config.Count, "count", "", count, "stop after `N` messages")
	parsed(f, &c.config.MaxBehind, "max-behind", "5s", duration, "exit 1 if acknowledgements trail the timetable by over `DURATION`")
	f.StringVar(&c.spec.Template, "template", `{"id":{{seq}}}`, "make bodies from `JSON` with fields, or from @FILE")
	f.Uint64Var(&c.config.Seed, "seed", 1, "the same `N` gives the same messages")
	f.BoolVar(&c.json, "json", false, "print the result as one JSON object")
	return cmd
}

func (c *sqsCommand) run(cmd *cobra.Command, _ []string) error {
	load, err := c.spec.Compile("")
	if err != nil {
		return exit.BadInput.Wrap(asFlagErrors(err))
	}
	table := c.config.Timetable(load)
	switch {
	case load.Profile.Unpaced():
		return exit.BadInput.Errorf("--rate: a queue takes no max: give a rate")
	case table.End() == profile.Forever:
		return exit.BadInput.Errorf("the rate %q has no end; add --duration or --count", c.spec.Rate)
	}
	queue, err := sqsqueue.At(cmd.Context(), c.queueURL)
	if err != nil {
		return exit.BadInput.Errorf("--queue-url: %w", err)
	}
	if err := queue.Ping(cmd.Context()); err != nil {
		return exit.Environment.Errorf("reaching the queue: %w", err)
	}
	summary, err := sqsload.Send(cmd.Context(), queue, table, load.Values(c.config.Seed))
	return errors.Join(c.judge(summary, err), c.print(cmd.OutOrStdout(), summary))
}

func (c *sqsCommand) judge(summary sqsload.Summary, failure error) error {
	switch behind := time.Duration(summary.MaxBehindSeconds * float64(time.Second)); {
	case failure != nil && summary.Acknowledged == 0:
		return exit.Environment.Errorf("the queue took no message: %w", failure)
	case failure != nil:
		return exit.Failed.Errorf("%d messages failed: %w", summary.Failed, failure)
	case behind > c.config.MaxBehind:
		return exit.Failed.Errorf("the rate was missed: acknowledgements trailed the timetable by %v", behind.Round(time.Millisecond))
	}
	return nil
}

func (c *sqsCommand) print(out io.Writer, s sqsload.Summary) error {
	if c.json {
		return json.NewEncoder(out).Encode(s)
	}
	_, err := fmt.Fprintf(out, "%d of %d messages acknowledged in %.1f s, at most %.2f s behind the timetable\n",
		s.Acknowledged, s.Scheduled, s.Seconds, s.MaxBehindSeconds)
	return err
}
