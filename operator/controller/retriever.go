package controller

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// retriever turns a queue of keys into the list and watch that kooper wants, since kooper has no
// way to enqueue. The kind's shared informer is the only real watch. What kooper gets is an object
// that holds only a key: it can never be stale, and kooper's cache keeps no second copy alive.
type retriever struct {
	store cache.Store
	queue workqueue.TypedInterface[string]
	gone  func(key string)
	// events is never closed: kooper's informer would only watch again.
	events chan watch.Event
}

func newRetriever(store cache.Store, queue workqueue.TypedInterface[string], gone func(key string)) *retriever {
	return &retriever{store: store, queue: queue, gone: gone, events: make(chan watch.Event)}
}

func (r *retriever) listWatch() *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
			var list metav1.List
			for _, key := range r.store.ListKeys() {
				list.Items = append(list.Items, runtime.RawExtension{Object: keyOnlyObject(key)})
			}
			return &list, nil
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if options.SendInitialEvents != nil {
				return nil, errors.New("no streaming list here") // client-go falls back to list and watch.
			}
			return watch.NewProxyWatcher(r.events), nil
		},
	}
}

// feed passes on each key that falls due, until the queue is shut down or ctx ends.
func (r *retriever) feed(ctx context.Context) {
	for {
		key, shutDown := r.queue.Get()
		if shutDown {
			return
		}
		event := watch.Event{Type: watch.Modified, Object: keyOnlyObject(key)}
		if _, exists, _ := r.store.GetByKey(key); !exists {
			event.Type = watch.Deleted
			r.gone(key)
		}
		select {
		case r.events <- event:
			r.queue.Done(key)
		case <-ctx.Done():
			return
		}
	}
}

// keyOnly is an object that is nothing but its key, which it gives as its name. All share the rest of their
// metadata, since an ObjectMeta for each would take 300 bytes.
type keyOnly struct {
	*metav1.PartialObjectMetadata
	key string
}

var noMetadata metav1.PartialObjectMetadata

func keyOnlyObject(key string) runtime.Object { return &keyOnly{&noMetadata, key} }

func (k *keyOnly) GetName() string                { return k.key }
func (k *keyOnly) DeepCopyObject() runtime.Object { return k }
