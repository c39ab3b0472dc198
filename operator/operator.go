// Package operator is the Kubernetes side of terdut-operator: a kooper controller for each kind,
// and what they share. Read handler.go first, then kinds.go. It decides nothing about Terdut,
// which is the work of the packages in service.
//
// This package is the binary's own: it is no API, and may change in any release.
package operator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned"
)

// Together with the lease's retry period, these keep a hand-over on SIGTERM within 5 seconds.
const (
	drainTime = 2 * time.Second
	saveTime  = 500 * time.Millisecond
)

type operator struct {
	Config
	http      *http.Client
	clientset versioned.Interface
	core      corev1client.CoreV1Interface

	// The caches that references are resolved in.
	secrets  cache.TypedSharedIndexInformer[*corev1.Secret]
	servers  *controller[*v1alpha1.TerdutServer]
	bindings *controller[*v1alpha1.TerdutServerBinding]
	teams    *controller[*v1alpha1.TerdutTeam]
	users    *controller[*v1alpha1.TerdutUser]
	kinds    []anyKind

	connections *connections
	pace        pace
	events      *events
	metrics     *metrics
	synced      atomic.Bool
	// passes is read-locked by each pass, so that shutdown can wait for them and start no more.
	passes sync.RWMutex
}

// Run keeps Terdut in line with the cluster until ctx ends, and then lets the passes in flight
// finish. It returns an error if it cannot start, or if it loses its lease.
func Run(ctx context.Context, config Config) error {
	// The caches, and the endpoints that a probe asks, outlive ctx by the time of the drain.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()

	o, err := newOperator(life, config)
	if err != nil {
		return err
	}
	if err := o.checkCluster(ctx); err != nil {
		return unlessStopped(ctx, err)
	}
	if err := o.serve(life); err != nil {
		return err
	}
	if err := o.syncCaches(ctx, life); err != nil {
		return unlessStopped(ctx, err)
	}
	o.synced.Store(true)

	if o.LeaderElect {
		return o.elect(ctx, o.lead)
	}
	return o.lead(ctx, life)
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Being told to stop is no failure.
	}
	return err
}

func newOperator(life context.Context, config Config) (*operator, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config.Cluster = rest.CopyConfig(config.Cluster)
	config.Cluster.QPS = -1 // The workers bound the load, and the API server has its own fairness.

	o := &operator{Config: config, connections: newConnections(), pace: pace{epoch: time.Now(), interval: config.ResyncInterval}}
	var err error
	if o.http, err = rest.HTTPClientFor(o.Cluster); err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	if o.clientset, err = versioned.NewForConfigAndClient(o.Cluster, o.http); err != nil {
		return nil, err
	}
	if o.core, err = corev1client.NewForConfigAndClient(o.Cluster, o.http); err != nil {
		return nil, err
	}
	o.events = newEvents(life, o.core)
	o.metrics = newMetrics(o)
	return o, errors.Join(o.watchSecrets(), o.registerKinds(life))
}

// term is the time in which this instance may write.
type term struct {
	// work ends requests to Terdut. save ends a little later, so that a request which was cut
	// short still leaves its trace in the status.
	work, save context.Context //nolint:containedctx // kooper hands its handlers no context that ends.
}

// lead runs the controllers until stop ends, and drains them. Once right ends, they write no more.
func (o *operator) lead(stop, right context.Context) error {
	save, endSaves := context.WithCancel(right)
	defer endSaves()
	work, endWork := context.WithCancel(save)
	defer endWork()

	o.metrics.leader.Set(1)
	defer o.metrics.leader.Set(0)
	o.Log.WithFields(logrus.Fields{"controller": o.ControllerName, "namespace": o.Namespace}).Info("Started")

	controllers, running := errgroup.WithContext(stop)
	running, halt := context.WithCancel(running)
	defer halt()
	context.AfterFunc(right, halt)
	for _, kind := range o.kinds {
		controllers.Go(func() error { return unlessStopped(running, kind.run(running, term{work: work, save: save})) })
	}
	err := controllers.Wait()

	defer time.AfterFunc(drainTime, endWork).Stop()
	defer time.AfterFunc(drainTime+saveTime, endSaves).Stop()
	o.passes.Lock() // Never unlocked: the term is over.
	o.Log.Info("Stopped")
	return err
}
