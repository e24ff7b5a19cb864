package controller

import (
	"context"
	"errors"
	"reflect"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/autoscaler/observe/sqstrigger"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
)

// plan is a ScaledObject with every reference resolved: all that its loop needs.
type plan struct {
	object   api.ScaledObject
	settings *decide.Settings
	sources  []source // One for each trigger, or none while the object is paused.
}

// source says where one trigger is read from. That of a cron trigger is zero.
type source struct {
	brokers    *kafkaconn.Settings
	query      offsets.Query
	prometheus *api.Params
	queue      *sqstrigger.Trigger
}

func newPlan(ctx context.Context, object api.ScaledObject, r *resolver) (*plan, error) {
	env := func(name string) string {
		return r.variable(ctx, object.Spec.ScaleTargetRef.EnvSourceContainerName, name)
	}
	settings, err := decide.NewSettings(object, decide.Options{Env: env})
	if r.err != nil {
		return nil, r.err
	}
	if err != nil {
		return nil, refuse(api.ReasonInvalidSpec, "%v", err)
	}
	p := &plan{object: object, settings: settings}
	if settings.Paused {
		return p, nil
	}
	for i, trigger := range settings.Triggers {
		auth, identity := r.authentication(ctx, trigger.Spec.AuthenticationRef)
		s, err := newSource(settings, i, api.Params{Trigger: trigger.Spec, Env: env, Auth: auth}, identity)
		if r.err != nil {
			return nil, r.err
		}
		if err != nil {
			return nil, refuse(api.ReasonAuthentication, "spec.triggers[%d]: %v", i, errors.Join(append(r.missing, err)...))
		}
		p.sources = append(p.sources, s)
	}
	return p, nil
}

func newSource(settings *decide.Settings, trigger int, params api.Params, identity *api.PodIdentity) (source, error) {
	switch t := &settings.Triggers[trigger]; {
	case t.Kafka != nil:
		brokers, err := observe.Connection(params, identity)
		if err == nil {
			_, err = brokers.Options()
		}
		return source{brokers: &brokers, query: observe.Query(settings, trigger)}, err
	case t.Cron != nil:
		return source{}, nil
	case t.Spec.Type == api.TriggerSQS:
		queue, err := sqstrigger.New(params, identity)
		return source{queue: &queue}, err
	case identity != nil && identity.Provider != "none":
		return source{}, errors.New("podIdentity is not supported on a prometheus trigger")
	default:
		params.Env = nil // No key that is read has a FromEnv form, and plans must be comparable.
		_, err := observe.NewPrometheus(params)
		return source{prometheus: &params}, err
	}
}

func (p *plan) equal(other *plan) bool {
	return other != nil && reflect.DeepEqual(p.object, other.object) && reflect.DeepEqual(p.sources, other.sources)
}
