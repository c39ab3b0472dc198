package controller

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync"
	"time"

	kooper "github.com/spotahome/kooper/v2/controller"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// soonestRetry is how soon a reconcile that ends in converge.ErrRetry is repeated.
const soonestRetry = 10 * time.Millisecond

// busyServers is how many servers can use all of their Options.Workers at once.
const busyServers = 4

// Object is a pointer to one of the operator's kinds.
type Object[T any] interface {
	comparable
	metav1.Object
	runtime.Object
	DeepCopy() T
}

// Writer is the part of a generated client that a controller uses.
type Writer[T any] interface {
	Get(ctx context.Context, name string, opts metav1.GetOptions) (T, error)
	UpdateStatus(context.Context, T, metav1.UpdateOptions) (T, error)
	Patch(ctx context.Context, name string, pt types.PatchType, data []byte, opts metav1.PatchOptions, subresources ...string) (T, error)
}

// Reconciler does the work on one object. The controller turns what it returns into conditions,
// stores the status, and enqueues the object again.
type Reconciler[T Object[T]] interface {
	Reconcile(context.Context, *Request[T]) (converge.Result, error)
}

// Kind is what a controller needs to know of its kind.
type Kind[T Object[T]] struct {
	Informer   cache.TypedSharedIndexInformer[T]
	Client     func(namespace string) Writer[T]
	Describe   func(T) refs.Object
	Reconciler Reconciler[T]
	// ReadyReason is the reason of a true Ready condition; by default Applied.
	ReadyReason string
	NoFinalizer bool
	// OnChange, if set, enqueues what depends on an object of this kind.
	OnChange func(Change[T])
}

// Controller runs one kind.
type Controller[T Object[T]] struct {
	// Name is the kind's name, such as TerdutTeam.
	Name string

	manager   *Manager
	kind      Kind[T]
	finalizer string
	// queue is where keys are enqueued. Normally queue is c.work. Scheduling.NewQueue can supply another queue.
	queue   Queue
	work    *workQueue
	limiter *serverLimiter
	// failures is the back-off after Terdut has failed. Retries is the quicker one after a conflict in Kubernetes.
	failures, retries workqueue.TypedRateLimiter[string]

	mu     sync.Mutex
	states map[string]*state[T]
}

// New adds a kind to the manager and to its graph. The caller runs the informer.
func New[T Object[T]](m *Manager, kind Kind[T]) (*Controller[T], error) {
	c := &Controller[T]{
		Name: reflect.TypeFor[T]().Elem().Name(), manager: m, kind: kind,
		work:     &workQueue{TypedDelayingInterface: workqueue.NewTypedDelayingQueue[string]()},
		failures: workqueue.NewTypedItemExponentialFailureRateLimiter[string](500*time.Millisecond, 30*time.Second),
		retries:  workqueue.NewTypedItemExponentialFailureRateLimiter[string](soonestRetry, 5*time.Second),
		states:   map[string]*state[T]{},
	}
	c.limiter = newServerLimiter(m.Workers, c.enqueue)
	if !kind.NoFinalizer {
		c.finalizer = v1alpha1.SchemeGroupVersion.Group + "/" + strings.ToLower(c.Name)
	}
	m.driftRepairs.WithLabelValues(c.Name) // The series starts at zero, or increase() would miss the first repair.
	m.controllers, m.queues = append(m.controllers, c.run), append(m.queues, c.work)
	c.queue = c.work
	if m.NewQueue != nil {
		c.queue = m.NewQueue(c)
	}
	_, err := kind.Informer.AddTypedEventHandler(c.eventHandler())
	return c, errors.Join(err, refs.Register(m.Graph, c.Name, kind.Informer.GetIndexer(), c.describe, c))
}

func (c *Controller[T]) run(ctx context.Context, drain drainContexts) error {
	defer c.work.ShutDown()
	c.markUnfinishedWrites()
	c.work.leading.Store(true)
	retriever := newRetriever(c.kind.Informer.GetStore(), c.work, c.forget)
	go retriever.feed(ctx)

	controller, err := kooper.New(&kooper.Config{
		Name:      c.Name,
		Retriever: kooper.MustRetrieverFromListerWatcher(retriever.listWatch()),
		Handler: kooper.HandlerFunc(func(_ context.Context, obj runtime.Object) error {
			key, err := cache.MetaNamespaceKeyFunc(obj)
			if err == nil {
				c.handle(drain, key)
			}
			return err
		}),
		ConcurrentWorkers: c.manager.Workers * busyServers,
		// The retriever's events never carry a new resourceVersion. With resync on, kooper's informer would drop such
		// events.
		DisableResync: true,
		// kooper does not reset a key's count of retries on success, so the back-off is our own.
		ProcessingJobRetries: 0,
		MetricsRecorder:      c.manager.kooperMetrics,
		Logger:               &kooperLog{log: c.manager.Log},
	})
	if err != nil {
		return err
	}
	return controller.Run(ctx)
}

// EnqueueAfter has an object reconciled once the delay has passed.
func (c *Controller[T]) EnqueueAfter(key string, delay time.Duration) {
	c.queue.AddAfter(key, delay)
}

func (c *Controller[T]) enqueue(key string) { c.EnqueueAfter(key, 0) }

func (c *Controller[T]) get(key string) (obj T, exists bool) {
	cached := refs.Get[T](c.kind.Informer.GetStore(), key)
	return cached, cached != obj
}

func (c *Controller[T]) describe(obj T) refs.Object {
	o := c.kind.Describe(obj)
	o.Object, o.Kind, o.Finalizer = obj, c.Name, c.finalizer
	if o.Managed != nil {
		o.Status = &o.Managed.Status
	}
	return o
}
