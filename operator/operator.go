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
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/sirupsen/logrus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned"
	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/scheme"
	typed "github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/typed/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/k8s/informers"
	terdutinformers "github.com/terdut-operator/terdut-operator/client/k8s/informers/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/operator/connection"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/election"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// wiring is the parts from which each kind's file builds its controller.
type wiring struct {
	api       typed.TerdutV1alpha1Interface
	informers terdutinformers.Interface
	manager   *controller.Manager
	graph     *refs.Graph
	pool      *connection.Pool
	secrets   secretCache
	requests  requestMetrics
	children  child.Cluster
	feed      *memcluster.Feed // nil, except in a Rehearsal

	// getMetadata reads a cluster-scoped object from the API server, since a cache could be a moment behind.
	getMetadata   func(ctx context.Context, resource schema.GroupVersionResource, name string) (*metav1.PartialObjectMetadata, error)
	successorWait time.Duration

	// kinds and caches are filled by register.
	kinds  []string
	caches []cache.SharedInformer
}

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

	config.Cluster = rest.CopyConfig(config.Cluster)
	config.Cluster.QPS = -1 // The workers bound the load, and the API server has its own fairness.
	httpClient, err := rest.HTTPClientFor(config.Cluster)
	if err != nil {
		return fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	clientset, clientsetErr := versioned.NewForConfigAndClient(config.Cluster, httpClient)
	core, coreErr := corev1client.NewForConfigAndClient(config.Cluster, httpClient)
	leases, leasesErr := coordinationv1.NewForConfigAndClient(config.Cluster, httpClient)
	if err := cmp.Or(clientsetErr, coreErr, leasesErr); err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	w, err := wire(processCtx, config, httpClient, clientset, core, registry)
	if err != nil {
		return err
	}
	defer w.manager.Close()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	var synced atomic.Bool
	if err := checkCluster(ctx, clientset.Discovery().RESTClient(), config.Cluster.Host, w.kinds); err != nil {
		return unlessStopped(ctx, err)
	}
	if err := serve(processCtx, config, registry, &synced); err != nil {
		return err
	}
	if err := syncCaches(ctx, processCtx, w.caches); err != nil {
		return unlessStopped(ctx, err)
	}
	registry.MustRegister(stateCollector(w.graph, w.kinds, config.ControllerName))
	synced.Store(true)

	lead := func(ctx, leaderCtx context.Context) error {
		config.Log.WithFields(logrus.Fields{"controller": config.ControllerName, "namespace": config.Namespace}).Info("Started")
		defer config.Log.Info("Stopped")
		return w.manager.Run(ctx, leaderCtx)
	}
	if !config.LeaderElect {
		return lead(ctx, processCtx)
	}
	return election.Run(ctx, election.Config{Client: leases, Namespace: config.Namespace, Name: config.leaseName(), Log: config.Log}, lead)
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Being told to stop is not a failure.
	}
	return err
}

// wire builds the controllers. It sends nothing yet.
func wire(processCtx context.Context, config Config, httpClient *http.Client, clientset versioned.Interface,
	core corev1client.CoreV1Interface, registry prometheus.Registerer,
) (*wiring, error) {
	events := record.NewBroadcaster(record.WithContext(processCtx))
	events.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: core.Events("")})
	graph := &refs.Graph{}
	secrets, err := newSecretCache(core.RESTClient(), config.Namespace, func(name string) { graph.Enqueue(refs.BySecret(name)) })
	requests := newRequestMetrics(registry, config.Log)
	metadataClient, metadataErr := metadata.NewForConfigAndClient(config.Cluster, httpClient)

	w := &wiring{
		api:       clientset.TerdutV1alpha1(),
		informers: informers.NewSharedInformerFactoryWithOptions(clientset, 0, informers.WithTweakListOptions(listInPages)).Terdut().V1alpha1(),
		graph:     graph, secrets: secrets, requests: requests, feed: config.feed, caches: []cache.SharedInformer{secrets.informer},
		manager: controller.NewManager(controller.Options{
			ControllerName: config.ControllerName, ResyncInterval: config.ResyncInterval, Workers: config.Workers, Log: config.Log,
			Graph: graph, Stepper: config.stepper, Metrics: registry, Recorder: events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: controller.FieldManager}),
		}),
		pool: connection.NewPool(connection.Config{
			Namespace: config.Namespace, Secret: secrets.value, SecretValues: secrets.values, Observe: requests.observe, Transport: config.Transport,
			ListLifetime: 3*config.ResyncInterval + controller.ReconcileTimeout,
			Watcher: inventory.Watcher{
				UserChanged: func(username string) { graph.Enqueue(refs.ByUser(username)) },
				TeamChanged: func(id int64) { graph.EnqueueKind(refs.KindTeam, refs.ByID(id)) },
			},
		}),
		successorWait: cmp.Or(config.SuccessorWait, defaultSuccessorWait),
		getMetadata: func(ctx context.Context, resource schema.GroupVersionResource, name string) (*metav1.PartialObjectMetadata, error) {
			return metadataClient.Resource(resource).Get(ctx, name, metav1.GetOptions{})
		},
		children: child.Cluster{
			Config: config.Cluster, HTTP: httpClient, Role: config.AlertSourcesRole, Wrap: config.feed.Take,
			NewWatchContext: func() (context.Context, context.CancelFunc) { return context.WithCancel(processCtx) },
			Changed:         func(key string) { graph.Enqueue(refs.ByChild(key)) },
		},
	}
	return w, errors.Join(err, metadataErr, w.addServers(), w.addBindings(), w.addTeams(), w.addUsers(),
		w.addSwitches(), w.addEscalationRules(), w.addSchedules(), w.addAlertSources())
}

// register gives a kind a controller, which calls the lifecycle through the handler.
func register[T controller.Object[T]](w *wiring, l lifecycle[T], kind controller.Kind[T]) error {
	var example T
	kind.Informer = cache.NewTypedSharedIndexInformer[T](w.feed.Take(example, kind.Informer))
	kind.Reconciler = handler[T]{l, w.manager.ResyncInterval}
	c, err := controller.New(w.manager, kind)
	w.kinds, w.caches = append(w.kinds, c.Name), append(w.caches, kind.Informer)
	return err
}

func namespaced[T any, Client controller.Writer[T]](client func(namespace string) Client) func(string) controller.Writer[T] {
	return func(namespace string) controller.Writer[T] { return client(namespace) }
}

func clusterScoped[T any](client controller.Writer[T]) func(string) controller.Writer[T] {
	return func(string) controller.Writer[T] { return client }
}
