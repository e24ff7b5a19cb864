// Package controller runs the bundled autoscaler in a cluster. It serves lagrig.io ScaledObjects and writes their
// targets' scale subresource.
//
// Reconciling only registers an object. Each registered object has a goroutine that waits for its next tick, reads,
// calls decide.Step and applies the result. One loop per broker cluster gathers their reads into shared requests, and
// counts come from a watch, so a look that changes nothing costs the API server nothing.
package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/lagrig/lagrig/autoscaler/controller/install"
)

// DefaultRefresh is how often Secrets, ConfigMaps and TriggerAuthentications are read again.
const DefaultRefresh = 30 * time.Second

// A successor takes over within leaseDuration and two retries of the leader's death.
const (
	leaseDuration = 10 * time.Second
	renewDeadline = 8 * time.Second
	leaseRetry    = time.Second
)

// Options configure Run.
type Options struct {
	// Namespace is the controller's own. It holds the lease, and the Secrets of ClusterTriggerAuthentications.
	Namespace string
	// Confined serves only the objects in Namespace, for which a Role is enough.
	Confined bool
	// MetricsAddress and HealthAddress are HOST:PORT, or empty for no server.
	MetricsAddress, HealthAddress string
	// Refresh defaults to DefaultRefresh.
	Refresh time.Duration
	Logger  logr.Logger
}

// Run serves until ctx ends or leadership is lost. Of several that run at once, only the leader acts.
func Run(ctx context.Context, cluster *rest.Config, options Options) error {
	cluster = rest.CopyConfig(cluster)
	cluster.QPS = -1 // A scale-up must not queue behind status writes; the server's own fairness rules apply.
	mgr, err := newManager(cluster, options)
	if err != nil {
		return err
	}
	direct, err := dynamic.NewForConfigAndClient(cluster, mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	refresh := cmp.Or(options.Refresh, DefaultRefresh)
	r := &reconciler{
		client:     mgr.GetClient(),
		references: newReferences(direct, options, refresh/2),
		registry:   newRegistry(mgr.GetClient(), options.Logger),
		refresh:    refresh,
	}
	if err := r.watch(ctx, mgr); err != nil {
		return fmt.Errorf("watching ScaledObjects (are the manifests of 'lag-autoscaler manifests' applied?): %w", err)
	}
	synced := func(request *http.Request) error {
		if !mgr.GetCache().WaitForCacheSync(request.Context()) {
			return errors.New("the caches are not filled yet")
		}
		return nil
	}
	if err := errors.Join(mgr.Add(r.registry), mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("caches", synced)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(cluster *rest.Config, options Options) (manager.Manager, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	caching := cache.Options{DefaultTransform: trim, DefaultUnsafeDisableDeepCopy: new(true)}
	if options.Confined {
		caching.DefaultNamespaces = map[string]cache.Config{options.Namespace: {}}
	}
	return manager.New(cluster, manager.Options{
		Scheme:                        scheme,
		Cache:                         caching,
		Logger:                        options.Logger,
		Controller:                    config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 4},
		Metrics:                       metricsserver.Options{BindAddress: cmp.Or(options.MetricsAddress, "0")},
		HealthProbeBindAddress:        options.HealthAddress,
		LeaderElection:                true,
		LeaderElectionID:              install.Name,
		LeaderElectionNamespace:       options.Namespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 new(leaseDuration),
		RenewDeadline:                 new(renewDeadline),
		RetryPeriod:                   new(leaseRetry),
	})
}
