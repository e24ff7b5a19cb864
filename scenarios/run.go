package scenarios

import (
	"context"
	"fmt"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/expect"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// Environment is a place where plans are played: a broker, replicas and an autoscaler, real or modelled.
type Environment interface {
	// Name is one of Envs.
	Name() string
	// Check names anything in the plan that this environment cannot produce. It starts nothing.
	Check(plan *Plan) error
	// Play runs the plan, tells rec what happens, and removes what it created. If ctx ends or something breaks, it
	// closes the record as far as it got and returns the cause. Several plans may be played at once.
	Play(ctx context.Context, plan *Plan, rec *recorder.Recorder) error
}

// Reviewer is an Environment that wants to know how its runs were judged.
type Reviewer interface {
	Review(run *record.Run)
}

// Run plays the plan and judges it. onSample, which may be nil, follows its progress.
//
// A missed expectation is a verdict, not an error. An error means that the run was interrupted or that the
// environment failed. The record is then inconclusive, or nil if the load had not yet started.
func (p *Plan) Run(ctx context.Context, onSample func(record.Sample)) (*record.Run, error) {
	rec := p.NewRecorder(onSample)
	err := p.Environment.Play(ctx, p, rec)
	run := &record.Run{
		FormatVersion: record.FormatVersion,
		Scenario:      p.Name,
		Env:           p.Environment.Name(),
		Autoscaler:    p.Autoscaler,
		Seed:          p.Seed,
		Setup:         p.setup(),
		Evidence:      rec.Evidence(),
	}
	switch {
	case err != nil && ctx.Err() != nil:
		run.CutShort, err = "interrupted", exit.Interrupted.Errorf("%s: %w", p.Name, ctx.Err())
	case exit.CodeOf(err) == exit.BadInput: // Such as an image that is not there, which only the environment can tell.
		run.CutShort, err = err.Error(), fmt.Errorf("%s: %w", p.Name, err)
	case err != nil:
		run.CutShort, err = err.Error(), exit.Environment.Errorf("%s: %w", p.Name, err)
	}
	if err != nil && len(run.Timeline) == 0 {
		return nil, err
	}
	p.adoptCalibration(run)
	expect.Judge(run)
	if reviewer, ok := p.Environment.(Reviewer); ok {
		reviewer.Review(run)
	}
	return run, err
}

// NewRecorder returns an empty recorder for the plan.
func (p *Plan) NewRecorder(onSample func(record.Sample)) *recorder.Recorder {
	return recorder.New(recorder.Options{
		Seconds:    p.Duration.Seconds(),
		Partitions: p.Partitions(),
		Queue:      p.Queue != nil,
		Offered:    func(t float64) float64 { return p.Offered(duration(t)) },
		Needed:     p.Needed,
		OnSample:   onSample,
	})
}
