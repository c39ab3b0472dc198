// Package controllertest gives a controller one kind of the Kubernetes in memory, with each write in the test's hands.
// The cache changes, but its informer sends no events.
package controllertest

import (
	"context"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned"
	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/scheme"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

// Namespace is that of every namespaced object.
const Namespace = "monitoring"

// Object is controller.Object. It is repeated here so that the controller's own tests can import this package.
type Object[T any] interface {
	comparable
	metav1.Object
	runtime.Object
	DeepCopy() T
}

// The verbs of a Write.
const (
	Status    = "status"
	Finalizer = "finalizer"
)

// Write is a request to change an object.
type Write[T any] struct {
	Verb, Name string
	// Sent and Validation are set for a status write.
	Sent       T
	Validation string
}

// API is a controller.Writer for the objects of one kind.
type API[T Object[T]] struct {
	*gentype.Client[T]
	// Informer never runs. Its store shows every change at once, unless Lagging is set.
	Informer cache.TypedSharedIndexInformer[T]
	Lagging  bool
	// Admit, if set, sees each write first. An error is the reply, and nothing is stored.
	Admit func(Write[T]) error

	kind    string
	cluster *memcluster.Cluster
	syncing sync.Mutex
}

// NewAPI makes an API with no objects.
func NewAPI[T Object[T]]() *API[T] {
	of := reflect.TypeFor[T]().Elem()
	empty := reflect.New(of).Interface().(T)
	kind, _ := v1alpha1.KindNamed(of.Name())
	namespace := ""
	if kind.Namespaced {
		namespace = Namespace
	}
	cluster := memcluster.New(nil)
	rest := versioned.NewForConfigOrDie(cluster.Config()).TerdutV1alpha1().RESTClient()
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{}, empty, 0, cache.Indexers{})
	return &API[T]{
		Client:   gentype.NewClient(kind.Plural, rest, scheme.ParameterCodec, namespace, empty.DeepCopy),
		Informer: cache.NewTypedSharedIndexInformer[T](informer), kind: kind.Name, cluster: cluster,
	}
}

// Put stores objects as they are, with a new resource version. One that is being deleted and has no finalizer goes.
func (a *API[T]) Put(objects ...T) {
	for _, obj := range objects {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		utilruntime.Must(err)
		stored := &memcluster.Object{Object: fields}
		stored.SetKind(a.kind)
		gone := obj.GetDeletionTimestamp() != nil && len(obj.GetFinalizers()) == 0
		if gone {
			stored.SetDeletionTimestamp(nil)
		}
		utilruntime.Must(a.cluster.Restore(stored))
		if gone {
			a.cluster.Delete(memcluster.KeyOf(stored), metav1.DeletePropagationBackground)
		}
		a.sync(obj.GetName())
	}
}

// Stored gives a copy of an object, or nil if it is gone.
func (a *API[T]) Stored(name string) (none T) {
	if obj, err := a.Get(context.Background(), name, metav1.GetOptions{}); err == nil {
		return obj
	}
	return none
}

// UpdateStatus stores the status, if Admit lets it.
func (a *API[T]) UpdateStatus(ctx context.Context, obj T, options metav1.UpdateOptions) (T, error) {
	write := Write[T]{Verb: Status, Name: obj.GetName(), Sent: obj.DeepCopy(), Validation: options.FieldValidation}
	return a.send(write, func() (T, error) { return a.Client.UpdateStatus(ctx, obj, options) })
}

// Patch sets the finalizers, if Admit lets it.
func (a *API[T]) Patch(ctx context.Context, name string, how types.PatchType, data []byte, options metav1.PatchOptions, _ ...string) (T, error) {
	return a.send(Write[T]{Verb: Finalizer, Name: name}, func() (T, error) { return a.Client.Patch(ctx, name, how, data, options) })
}

func (a *API[T]) send(write Write[T], request func() (T, error)) (none T, err error) {
	if a.Admit != nil {
		if err := a.Admit(write); err != nil {
			return none, err
		}
	}
	defer a.sync(write.Name)
	return request()
}

func (a *API[T]) sync(name string) {
	a.syncing.Lock()
	defer a.syncing.Unlock()
	var none T
	switch obj := a.Stored(name); {
	case a.Lagging:
	case obj == none:
		key := cache.ExplicitKey(cache.NewObjectName(a.GetNamespace(), name).String())
		utilruntime.Must(a.Informer.GetStore().Delete(key))
	default:
		utilruntime.Must(a.Informer.GetStore().Update(obj))
	}
}
