package memcluster

import (
	"context"
	"errors"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// Informers fills informers without a watch, on the caller's goroutine, so that the caller knows when they are up to
// date.
type Informers struct {
	cluster *Cluster
	byKind  map[string][]*syncedInformer
	// changed has each object that has changed since the last Sync, once. The cluster's lock guards it.
	changed []*Object
	noted   map[types.UID]bool
}

// Informers starts to note the cluster's changes. A cluster has one such set at most.
func (c *Cluster) Informers() *Informers {
	c.informers = &Informers{cluster: c, byKind: map[string][]*syncedInformer{}, noted: map[types.UID]bool{}}
	return c.informers
}

func (s *Informers) note(obj *Object) {
	if s != nil && !s.noted[obj.GetUID()] {
		s.changed, s.noted[obj.GetUID()] = append(s.changed, obj), true
	}
}

// Replace gives an informer to use in place of one that has not been started. It holds all objects of the example's
// kind, whatever the original's selectors.
func (s *Informers) Replace(example runtime.Object, informer cache.SharedIndexInformer) cache.SharedIndexInformer {
	synced := &syncedInformer{SharedIndexInformer: informer, of: reflect.TypeOf(example).Elem()}
	kind := synced.of.Name()
	s.byKind[kind] = append(s.byKind[kind], synced)
	for _, obj := range s.cluster.List(kind) {
		if typed, err := synced.convert(obj); err == nil { // Sync reports one that does not convert.
			_ = synced.GetStore().Add(typed) // It fails only without metadata.
		}
	}
	return synced
}

// Sync tells the informers, and their handlers, what has become of each object that has changed.
func (s *Informers) Sync() (err error) {
	s.cluster.mu.Lock()
	changed := s.changed
	s.changed, s.noted = nil, map[types.UID]bool{}
	s.cluster.mu.Unlock()

	for _, was := range changed {
		key := KeyOf(was)
		obj := s.cluster.Get(key)
		if obj != nil && obj.GetUID() != was.GetUID() {
			obj = nil // Its namesake comes later.
		}
		var typed any
		for _, informer := range s.byKind[key.Kind] {
			if typed == nil && obj != nil {
				var unfit error
				if typed, unfit = informer.convert(obj); unfit != nil {
					return unfit
				}
			}
			err = errors.Join(err, informer.put(cache.NewObjectName(key.Namespace, key.Name).String(), typed))
		}
	}
	return err
}

// syncedInformer uses only the indexer of the informer that it stands in for.
type syncedInformer struct {
	cache.SharedIndexInformer
	of       reflect.Type
	handlers []cache.ResourceEventHandler
}

func (*syncedInformer) HasSynced() bool                { return true }
func (*syncedInformer) RunWithContext(context.Context) {}

func (i *syncedInformer) AddEventHandlerWithOptions(
	handler cache.ResourceEventHandler, _ cache.HandlerOptions,
) (cache.ResourceEventHandlerRegistration, error) {
	i.handlers = append(i.handlers, handler)
	return nil, nil
}

func (i *syncedInformer) convert(obj *Object) (any, error) {
	typed := reflect.New(i.of).Interface()
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed)
}

// put stores an object, or removes it if it is nil.
func (i *syncedInformer) put(key string, obj any) error {
	store := i.GetStore()
	old, existed, err := store.GetByKey(key)
	if obj != nil {
		err = store.Add(obj)
	} else if existed {
		err = store.Delete(old)
	}
	for _, handler := range i.handlers {
		switch {
		case obj != nil && existed:
			handler.OnUpdate(old, obj)
		case obj != nil:
			handler.OnAdd(obj, false)
		case existed:
			handler.OnDelete(old)
		}
	}
	return err
}
