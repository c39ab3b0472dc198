// Package controllertest lets a test run a controller without an API server. It does no validation,
// defaulting or watching: the cache changes, but its informer sends no events.
package controllertest

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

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

// API is a controller.Writer that holds the objects of one kind, in one namespace.
type API[T Object[T]] struct {
	// Informer never runs. Its store shows every change at once, unless Lagging is set.
	Informer cache.TypedSharedIndexInformer[T]
	Lagging  bool
	// Admit, if set, sees each write first. An error is the reply, and nothing is stored.
	Admit func(Write[T]) error

	mu      sync.Mutex
	objects map[string]T
	version int
}

// NewAPI makes an API with no objects.
func NewAPI[T Object[T]]() *API[T] {
	var example T
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{}, example, 0, cache.Indexers{})
	return &API[T]{Informer: cache.NewTypedSharedIndexInformer[T](informer), objects: map[string]T{}}
}

// Put stores objects as they are, with a new resource version. One that is being deleted and has no finalizer goes.
func (a *API[T]) Put(objects ...T) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, obj := range objects {
		a.store(obj.DeepCopy())
	}
}

// Stored gives a copy of an object, or nil if it is gone.
func (a *API[T]) Stored(name string) T {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.objects[name].DeepCopy()
}

// Get is Stored as the controller calls it.
func (a *API[T]) Get(_ context.Context, name string, _ metav1.GetOptions) (obj T, err error) {
	if stored := a.Stored(name); stored != obj {
		return stored, nil
	}
	return obj, apierrors.NewNotFound(schema.GroupResource{}, name)
}

// UpdateStatus stores the status and nothing else.
func (a *API[T]) UpdateStatus(_ context.Context, obj T, options metav1.UpdateOptions) (T, error) {
	sent := obj.DeepCopy()
	status := func(of T) reflect.Value { return reflect.ValueOf(of).Elem().FieldByName("Status") }
	write := Write[T]{Verb: Status, Name: sent.GetName(), Sent: sent, Validation: options.FieldValidation}
	return a.change(write, sent.GetResourceVersion(), func(current T) { status(current).Set(status(sent)) })
}

// Patch knows only the merge patch that sets the finalizers, and insists that it names a version.
func (a *API[T]) Patch(_ context.Context, name string, _ types.PatchType, data []byte, _ metav1.PatchOptions, _ ...string) (patched T, err error) {
	var patch metav1.PartialObjectMetadata
	if err := json.Unmarshal(data, &patch); err != nil {
		return patched, apierrors.NewBadRequest(err.Error())
	}
	return a.change(Write[T]{Verb: Finalizer, Name: name}, patch.ResourceVersion, func(current T) { current.SetFinalizers(patch.Finalizers) })
}

func (a *API[T]) change(write Write[T], version string, edit func(T)) (none T, err error) {
	if a.Admit != nil {
		if err := a.Admit(write); err != nil {
			return none, err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	current := a.objects[write.Name].DeepCopy()
	switch {
	case current == none:
		return none, apierrors.NewNotFound(schema.GroupResource{}, write.Name)
	case current.GetResourceVersion() != version:
		return none, apierrors.NewConflict(schema.GroupResource{}, write.Name, errors.New("the object has been modified"))
	}
	edit(current)
	a.store(current)
	return current.DeepCopy(), nil
}

func (a *API[T]) store(obj T) {
	a.version++
	obj.SetResourceVersion(strconv.Itoa(a.version))
	a.objects[obj.GetName()] = obj
	updateCache := a.Informer.GetStore().Update
	if obj.GetDeletionTimestamp() != nil && len(obj.GetFinalizers()) == 0 {
		delete(a.objects, obj.GetName())
		updateCache = a.Informer.GetStore().Delete
	}
	if !a.Lagging {
		_ = updateCache(obj.DeepCopy()) // A store in memory cannot fail.
	}
}
