package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/grouplag"
	"github.com/lagrig/lagrig/loadgen/metrics"
	"github.com/lagrig/lagrig/loadgen/view"
)

// result is what --json prints.
type result struct {
	loadgen.Summary
	Group *grouplag.Status `json:"group,omitempty"`
}

func (r result) print(out io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(r)
	}
	_, err := io.WriteString(out, view.Summary(r.Summary, r.Group))
	return err
}

func (j *job) preview(out io.Writer) error {
	plan := view.NewPlan(j.table, j.load.Sizes(j.config.Seed, j.table.Total()).Value)
	if j.json {
		return json.NewEncoder(out).Encode(plan)
	}
	_, err := io.WriteString(out, plan.Draw(view.Width(out)))
	return err
}

func (j *job) run(ctx context.Context, out, progress io.Writer) error {
	generator, err := loadgen.Connect(ctx, j.load, j.config)
	if errors.Is(err, loadgen.ErrNoTopic) {
		return fmt.Errorf("%w; --create-topic PARTITIONS creates it", err)
	} else if err != nil {
		return err
	}
	defer generator.Close()

	var group *grouplag.Watcher
	if j.group != "" {
		if group, err = grouplag.Watch(ctx, j.settings, j.group, j.config.Topic); err != nil {
			return err
		}
		defer group.Close()
	}
	if j.metrics != "" {
		server, err := metrics.Serve(j.metrics, j.config.Topic, generator.Figures, group.Status)
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer server.Close()
		fmt.Fprintf(progress, "Metrics are at %s\n", server.URL)
	}

	stopShowing := j.show(progress, generator, group)
	summary, err := generator.Run(ctx, j.startAt)
	if j.drain > 0 && summary.Acknowledged > 0 && ctx.Err() == nil {
		err = errors.Join(err, group.Drain(ctx, j.drain))
	} else if group != nil {
		group.Refresh(ctx)
	}
	stopShowing()
	return errors.Join(err, result{summary, group.Status()}.print(out, j.json))
}

// show shows progress until the function that it returns is called.
func (j *job) show(progress io.Writer, generator *loadgen.Generator, group *grouplag.Watcher) (stop func()) {
	if j.quiet {
		return func() {}
	}
	if wait := time.Until(j.startAt); wait > time.Second {
		fmt.Fprintf(progress, "Connected. Starting in %v, at %s.\n", wait.Round(time.Second), j.startAt.Format(time.RFC3339))
	}
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		live := view.NewLive(progress, j.config.Topic, j.table)
		defer live.Clear()
		ticker := time.NewTicker(j.interval)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				live.Show(generator.Figures(), group.Status())
			}
		}
	})
	return func() {
		close(done)
		showing.Wait()
	}
}
