package memcluster

import (
	"context"
	"errors"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// Feed fills informers without a watch, on the caller's goroutine, so that the caller knows when they are up to date.
type Feed struct {
	cluster   *Cluster
	informers map[string][]*fedInformer
	// changed has each object that has changed since the last Sync, once. The cluster's lock guards it.
	changed []*Object
	noted   map[types.UID]bool
}

// Feed starts to note the cluster's changes. A cluster has one feed at most.
func (c *Cluster) Feed() *Feed {
	c.feed = &Feed{cluster: c, informers: map[string][]*fedInformer{}, noted: map[types.UID]bool{}}
	return c.feed
}

func (f *Feed) note(obj *Object) {
	if f != nil && !f.noted[obj.GetUID()] {
		f.changed, f.noted[obj.GetUID()] = append(f.changed, obj), true
	}
}

// Take gives an informer to use in place of one that has not been started. It holds all objects of the example's kind,
// whatever the informer's selectors. A nil Feed gives the informer back.
func (f *Feed) Take(example runtime.Object, informer cache.SharedIndexInformer) cache.SharedIndexInformer {
	if f == nil {
		return informer
	}
	fed := &fedInformer{SharedIndexInformer: informer, of: reflect.TypeOf(example).Elem()}
	kind := fed.of.Name()
	f.informers[kind] = append(f.informers[kind], fed)
	for _, obj := range f.cluster.List(kind) {
		if typed, err := fed.convert(obj); err == nil { // Sync reports one that does not convert.
			_ = fed.GetStore().Add(typed) // It fails only without metadata.
		}
	}
	return fed
}

// Sync tells the informers, and their handlers, what has become of each object that has changed.
func (f *Feed) Sync() (err error) {
	f.cluster.mu.Lock()
	changed := f.changed
	f.changed, f.noted = nil, map[types.UID]bool{}
	f.cluster.mu.Unlock()

	for _, was := range changed {
		key := KeyOf(was)
		obj := f.cluster.Get(key)
		if obj != nil && obj.GetUID() != was.GetUID() {
			obj = nil // Its namesake comes later.
		}
		var typed any
		for _, informer := range f.informers[key.Kind] {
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

// fedInformer uses only the indexer of the informer that it stands in for.
type fedInformer struct {
	cache.SharedIndexInformer
	of       reflect.Type
	handlers []cache.ResourceEventHandler
}

func (*fedInformer) HasSynced() bool                { return true }
func (*fedInformer) RunWithContext(context.Context) {}

func (i *fedInformer) AddEventHandlerWithOptions(handler cache.ResourceEventHandler, _ cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	i.handlers = append(i.handlers, handler)
	return nil, nil
}

func (i *fedInformer) convert(obj *Object) (any, error) {
	typed := reflect.New(i.of).Interface()
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed)
}

// put stores an object, or removes it if it is nil.
func (i *fedInformer) put(key string, obj any) error {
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
