package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	"github.com/terdut-operator/terdut-operator/operator/childstore"
	"github.com/terdut-operator/terdut-operator/operator/connection"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// dependencies is what each kind's file builds its controller from.
type dependencies struct {
	api       typed.TerdutV1alpha1Interface
	informers terdutinformers.Interface
	manager   *controller.Manager
	graph     *refs.Graph
	pool      *connection.Pool
	secrets   secretCache
	requests  requestMetrics
	children  childstore.Cluster
	// informer gives the informer to use, for the one that would watch the example's kind.
	informer ReplaceInformer

	// getMetadata reads a cluster-scoped object from the API server, since a cache could be a moment behind.
	getMetadata   func(context.Context, schema.GroupVersionResource, string) (*metav1.PartialObjectMetadata, error)
	successorWait time.Duration

	// caches is filled by register.
	caches []cache.SharedInformer
}

// ReplaceInformer gives the informer to use for the example's kind, in place of one that has not been started.
type ReplaceInformer = func(example runtime.Object, informer cache.SharedIndexInformer) cache.SharedIndexInformer

func keepInformer(_ runtime.Object, informer cache.SharedIndexInformer) cache.SharedIndexInformer {
	return informer
}

// Build makes the controllers that Run makes, and starts none. It is for a caller that fills the informers and runs the
// reconciles itself, and is not offered to other programs. The controllers work until ctx ends.
func Build(ctx context.Context, config Config, scheduling controller.Scheduling, informer ReplaceInformer) (*refs.Graph, error) {
	clients, err := newClients(config.Cluster)
	if err != nil {
		return nil, err
	}
	d, err := build(ctx, config, clients, prometheus.NewRegistry(), scheduling, informer)
	if err != nil {
		return nil, err
	}
	d.manager.Close()
	return d.graph, nil
}

// clients is the clients of Kubernetes, which share one connection.
type clients struct {
	config   *rest.Config
	http     *http.Client
	terdut   versioned.Interface
	core     corev1client.CoreV1Interface
	leases   coordinationv1.CoordinationV1Interface
	metadata metadata.Interface
}

func newClients(config *rest.Config) (c clients, err error) {
	c.config = rest.CopyConfig(config)
	c.config.QPS = -1 // The workers bound the load, and the API server has its own fairness.
	if c.http, err = rest.HTTPClientFor(c.config); err != nil {
		return c, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	var errs [4]error
	c.terdut, errs[0] = versioned.NewForConfigAndClient(c.config, c.http)
	c.core, errs[1] = corev1client.NewForConfigAndClient(c.config, c.http)
	c.leases, errs[2] = coordinationv1.NewForConfigAndClient(c.config, c.http)
	c.metadata, errs[3] = metadata.NewForConfigAndClient(c.config, c.http)
	return c, cmp.Or(errs[:]...)
}

func (c clients) getMetadata(ctx context.Context, resource schema.GroupVersionResource, name string) (*metav1.PartialObjectMetadata, error) {
	return c.metadata.Resource(resource).Get(ctx, name, metav1.GetOptions{})
}

// build makes a controller for each kind. It sends nothing yet.
func build(processCtx context.Context, config Config, clients clients, registry prometheus.Registerer,
	scheduling controller.Scheduling, informer ReplaceInformer,
) (*dependencies, error) {
	graph := &refs.Graph{}
	secrets, err := newSecretCache(clients.core.RESTClient(), config.Namespace, informer, func(name string) {
		graph.Enqueue(refs.BySecret(name))
	})
	if err != nil {
		return nil, err
	}
	events := record.NewBroadcaster(record.WithContext(processCtx))
	events.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: clients.core.Events("")})
	manager := controller.NewManager(controller.Options{
		ControllerName: config.ControllerName, ResyncInterval: config.ResyncInterval, Workers: config.Workers,
		Patience: 3 * config.SuccessorWait, Log: config.Log, Graph: graph, Scheduling: scheduling, Metrics: registry,
		Recorder: events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: controller.FieldManager}),
	})
	requests := newRequestMetrics(registry, config.Log)
	factory := informers.NewSharedInformerFactoryWithOptions(clients.terdut, 0, informers.WithTweakListOptions(listInPages))

	d := &dependencies{
		api: clients.terdut.TerdutV1alpha1(), informers: factory.Terdut().V1alpha1(), informer: informer,
		manager: manager, graph: graph, secrets: secrets, requests: requests,
		getMetadata:   clients.getMetadata,
		successorWait: cmp.Or(config.SuccessorWait, defaultSuccessorWait),
		caches:        []cache.SharedInformer{secrets.informer},
		pool: connection.NewPool(connection.Config{
			Namespace: config.Namespace, Secret: secrets.value, SecretValues: secrets.values,
			Observe: requests.observe, Transport: config.Transport, Now: manager.Clock.Now,
			ListLifetime: 3*config.ResyncInterval + controller.ReconcileTimeout,
			Watcher: inventory.Watcher{
				UserChanged: func(username string) { graph.Enqueue(refs.ByUser(username)) },
				TeamChanged: func(id int64) { graph.EnqueueKind(refs.KindTeam, refs.ByID(id)) },
			},
		}),
		children: childstore.Cluster{
			Config: clients.config, HTTP: clients.http, Role: config.AlertSourcesRole, ReplaceInformer: informer,
			NewWatchContext: func() (context.Context, context.CancelFunc) { return context.WithCancel(processCtx) },
			Changed:         func(key string) { graph.Enqueue(refs.ByChild(key)) },
		},
	}
	return d, errors.Join(
		d.addServers(), d.addBindings(), d.addTeams(), d.addUsers(),
		d.addSwitches(), d.addEscalationRules(), d.addSchedules(), d.addAlertSources(),
	)
}

// register gives a kind a controller, which calls the lifecycle through the handler.
func register[T controller.Object[T]](d *dependencies, l lifecycle[T], kind controller.Kind[T]) error {
	var example T
	kind.Informer = cache.NewTypedSharedIndexInformer[T](d.informer(example, kind.Informer))
	kind.Reconciler = handler[T]{l, d.manager.ResyncInterval}
	d.caches = append(d.caches, kind.Informer)
	_, err := controller.New(d.manager, kind)
	return err
}

func namespaced[T any, Client controller.Writer[T]](client func(namespace string) Client) func(string) controller.Writer[T] {
	return func(namespace string) controller.Writer[T] { return client(namespace) }
}

func clusterScoped[T any](client controller.Writer[T]) func(string) controller.Writer[T] {
	return func(string) controller.Writer[T] { return client }
}
