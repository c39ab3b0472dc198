// Package operator is the Kubernetes side of terdut-operator. It wires the packages below it together,
// and has one file for each kind. Read handler.go first, then managed.go and deadmanswitch.go. It
// decides whether an object may write to Terdut or delete there; what to write is up to service.
//
// Only Run and Config are offered to other programs. The packages below this one may change in any release.
package operator

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/sirupsen/logrus"

	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/election"
)

// Run keeps Terdut in line with the cluster until ctx ends. Reconciles that are then under way get
// 2 s to finish. It returns an error if it cannot start, or if it loses its lease.
func Run(ctx context.Context, config Config) error {
	if err := config.Validate(); err != nil {
		return err
	}
	if config.Cluster == nil {
		return errors.New("the operator's Config has no Cluster; get one from client-go's clientcmd or rest.InClusterConfig")
	}
	config.Log = cmp.Or(config.Log, logrus.StandardLogger())
	// The caches and the HTTP endpoints outlive ctx, until the reconciles have drained.
	processCtx, exit := context.WithCancel(context.WithoutCancel(ctx))
	defer exit()

	clients, err := newClients(config.Cluster)
	if err != nil {
		return err
	}
	registry := cmp.Or(config.Registry, prometheus.NewRegistry())
	d, err := build(processCtx, config, clients, registry, controller.Scheduling{}, keepInformer)
	if err != nil {
		return err
	}
	defer d.manager.Close()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	var synced atomic.Bool
	if err := checkCluster(ctx, clients.terdut.Discovery().RESTClient(), config.Cluster.Host); err != nil {
		return unlessStopped(ctx, err)
	}
	if err := serve(processCtx, config, registry, &synced); err != nil {
		return err
	}
	if err := syncCaches(ctx, processCtx, d.caches); err != nil {
		return unlessStopped(ctx, err)
	}
	registry.MustRegister(stateCollector(d.graph, config.ControllerName))
	synced.Store(true)

	lead := func(ctx, leaderCtx context.Context) error {
		config.Log.WithFields(logrus.Fields{"controller": config.ControllerName, "namespace": config.Namespace}).Info("Started")
		defer config.Log.Info("Stopped")
		return d.manager.Run(ctx, leaderCtx)
	}
	if !config.LeaderElect {
		return lead(ctx, processCtx)
	}
	return election.Run(ctx, election.Config{
		Client: clients.leases, Namespace: config.Namespace, Name: config.leaseName(), Log: config.Log,
	}, lead)
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Being told to stop is not a failure.
	}
	return err
}
