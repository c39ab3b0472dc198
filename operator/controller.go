package operator

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	kooper "github.com/spotahome/kooper/v2/controller"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// spareLanes is how many servers that answer quickly can have all their workers busy at once.
const spareLanes = 4

// object is a pointer to one of our kinds.
type object[T any] interface {
	comparable
	metav1.Object
	runtime.Object
	DeepCopy() T
}

// writer is the part of a generated client that the handler uses.
type writer[T any] interface {
	Get(ctx context.Context, name string, opts metav1.GetOptions) (T, error)
	UpdateStatus(context.Context, T, metav1.UpdateOptions) (T, error)
	Patch(ctx context.Context, name string, pt types.PatchType, data []byte, opts metav1.PatchOptions, subresources ...string) (T, error)
}

// kind is what a kind supplies.
type kind[T object[T]] struct {
	informer  cache.TypedSharedIndexInformer[T]
	client    func(namespace string) writer[T]
	describe  func(T) outline
	lifecycle lifecycle[T]
	// readyReason is Applied unless it is set.
	readyReason string
	noFinalizer bool
	// spread, if set, wakes what depends on an object of this kind. One side is nil when the
	// object has just appeared or gone.
	spread func(before, after T)
}

// anyKind is a controller as the parts that span all kinds see it.
type anyKind interface {
	kindName() string
	watch() (cache.SharedInformer, error)
	run(context.Context, term) error
	// about gives the objects that are filed under a topic, and all gives every one.
	about(topic) []outline
	all(yield func(outline) bool)
	wakeAfter(key string, delay time.Duration)
	wakeAbout(topic)
	unsettled(outline) bool
}

// controller is one kind at work.
type controller[T object[T]] struct {
	*operator
	kind[T]
	name      string
	finalizer string
	queue     *leaderQueue
	lanes     *lanes

	mu     sync.Mutex
	states map[string]*state[T]
}

// leaderQueue drops keys until it is open. A standby would keep each for ever, and when it comes to
// lead it starts with all objects anyway.
type leaderQueue struct {
	workqueue.TypedDelayingInterface[string]
	open atomic.Bool
}

func (q *leaderQueue) Add(key string) { q.AddAfter(key, 0) }

func (q *leaderQueue) AddAfter(key string, delay time.Duration) {
	if q.open.Load() {
		q.TypedDelayingInterface.AddAfter(key, delay)
	}
}

func register[T object[T]](o *operator, k kind[T]) *controller[T] {
	c := &controller[T]{operator: o, kind: k, queue: &leaderQueue{TypedDelayingInterface: workqueue.NewTypedDelayingQueue[string]()}, states: map[string]*state[T]{}}
	c.name = reflect.TypeFor[T]().Elem().Name()
	c.lanes = newLanes(o.Workers, c.queue.Add)
	if !k.noFinalizer {
		c.finalizer = v1alpha1.SchemeGroupVersion.Group + "/" + strings.ToLower(c.name)
	}
	o.metrics.driftRepairs.WithLabelValues(c.name) // From zero, or increase() would miss the first repair.
	o.kinds = append(o.kinds, c)
	return c
}

// watch files the kind's objects by topic and listens to their changes. It gives the informer to run.
func (c *controller[T]) watch() (cache.SharedInformer, error) {
	var none T
	_, err := c.informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[T]{
		AddFunc:    func(obj T) { c.changed(none, obj) },
		UpdateFunc: c.changed,
		DeleteFunc: func(deleted cache.DeletedObject[T]) {
			c.queue.Add(deleted.GetKey())
			if deleted.OptionalObj != none {
				c.changed(deleted.OptionalObj, none)
			}
		},
	})
	return c.informer, errors.Join(err, c.informer.AddTypedIndexers(cache.TypedIndexers[T]{
		topicIndex: func(obj T) ([]string, error) { return c.outline(obj).topics(), nil },
	}))
}

// run is the kind's kooper controller.
func (c *controller[T]) run(ctx context.Context, term term) error {
	defer c.queue.ShutDown()
	c.doubtUnfinishedWrites()
	c.queue.open.Store(true)

	retriever := newRetriever(c.informer.GetStore(), c.queue, c.forget)
	go retriever.feed(ctx)

	controller, err := kooper.New(&kooper.Config{
		Name:      c.name,
		Retriever: kooper.MustRetrieverFromListerWatcher(retriever.listWatch()),
		Handler: kooper.HandlerFunc(func(_ context.Context, ticket runtime.Object) error {
			key, err := cache.MetaNamespaceKeyFunc(ticket)
			if err == nil {
				c.handle(term, key)
			}
			return err
		}),
		ConcurrentWorkers: c.Workers * spareLanes,
		// With a resync, kooper's informer can drop our wake-ups, which carry no new version.
		DisableResync: true,
		// kooper never resets a key's count of retries, so the back-off is our own.
		ProcessingJobRetries: 0,
		MetricsRecorder:      c.metrics.kooper,
		Logger:               newKooperLog(c.Log),
	})
	if err != nil {
		return err
	}
	return controller.Run(ctx)
}

func (c *controller[T]) kindName() string { return c.name }

func (c *controller[T]) wakeAfter(key string, delay time.Duration) { c.queue.AddAfter(key, delay) }

func (c *controller[T]) wakeAbout(t topic) {
	keys, _ := c.informer.GetIndexer().IndexKeys(topicIndex, string(t)) // The index exists.
	for _, key := range keys {
		c.queue.Add(key)
	}
}

func (c *controller[T]) get(key string) (T, bool) { return lookUp[T](c.informer, key) }

func (c *controller[T]) filed(t topic) []T {
	objects, _ := c.informer.GetTypedIndexer().ByTypedIndex(topicIndex, string(t)) // The index exists.
	return objects
}

func (c *controller[T]) about(t topic) []outline {
	objects := c.filed(t)
	outlines := make([]outline, len(objects))
	for i, obj := range objects {
		outlines[i] = c.outline(obj)
	}
	return outlines
}

func (c *controller[T]) all(yield func(outline) bool) {
	for _, item := range c.informer.GetStore().List() {
		if obj, ok := item.(T); ok && !yield(c.outline(obj)) {
			return
		}
	}
}

func (c *controller[T]) outline(obj T) outline {
	o := c.describe(obj)
	o.Object, o.kind, o.finalizer = obj, c, c.finalizer
	if o.managed != nil {
		o.status = &o.managed.Status
	}
	return o
}

// lookUp gives the cache's own copy, which must not be changed.
func lookUp[T any](informer cache.SharedInformer, key string) (T, bool) {
	item, _, _ := informer.GetStore().GetByKey(key) // A store in memory cannot fail.
	obj, ok := item.(T)
	return obj, ok
}
