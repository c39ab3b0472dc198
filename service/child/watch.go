package child

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

const (
	parentIndex = "parent"
	syncTimeout = 10 * time.Second
	// namespacedWatch is how long a watch of one namespace lasts before it is renewed. Kubernetes checks
	// the right to watch only at the start, so this is how soon we notice that it has been taken away.
	namespacedWatch = 20 * time.Second
)

// cached gives the objects with the parent's labels. A watch is started when a parent first asks, so a kind that is not
// in use costs nothing, and its CRD and the right to it may arrive late.
func (k *Kind[T]) cached(ctx context.Context, parent Parent) (_ []T, err error) {
	informer := k.running(parent.GetNamespace())
	if informer == nil {
		informer, err = k.start(ctx, metav1.NamespaceAll)
	}
	if apierrors.IsForbidden(err) {
		informer, err = k.start(ctx, parent.GetNamespace())
	}
	if err != nil {
		return nil, err
	}
	syncCtx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	if !informer.HasSynced() && !cache.WaitFor(syncCtx, "", informer.HasSyncedChecker()) {
		return k.list(ctx, parent.GetNamespace(), metav1.ListOptions{LabelSelector: parent.Role("").labels().String()})
	}
	return informer.GetTypedIndexer().ByTypedIndex(parentIndex, parent.Key())
}

func (k *Kind[T]) running(namespace string) cache.TypedSharedIndexInformer[T] {
	k.mu.Lock()
	defer k.mu.Unlock()
	return cmp.Or(k.informers[metav1.NamespaceAll], k.informers[namespace])
}

// start watches the labelled objects of one namespace, or of all, until the right to do so is taken away.
func (k *Kind[T]) start(ctx context.Context, namespace string) (cache.TypedSharedIndexInformer[T], error) {
	// An informer would keep a missing right or CRD to itself, and try for ever.
	if _, err := k.list(ctx, namespace, metav1.ListOptions{LabelSelector: labelManaged + "=true", Limit: 1}); err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if informer := k.informers[namespace]; informer != nil {
		return informer, nil
	}
	labelled := cache.NewFilteredListWatchFromClient(k.rest, k.Resource.Resource, namespace, func(options *metav1.ListOptions) {
		options.LabelSelector = labelManaged + "=true"
		if options.Watch && namespace != metav1.NamespaceAll {
			options.TimeoutSeconds = new(int64(namespacedWatch / time.Second))
		}
	})
	untyped := cache.NewSharedIndexInformer(labelled, k.Empty, 0, cache.Indexers{})
	if k.cluster.Wrap != nil {
		untyped = k.cluster.Wrap(k.Empty, untyped)
	}
	informer := cache.NewTypedSharedIndexInformer[T](untyped)
	changed := func(obj T) { k.cluster.Changed(parentKeyOf(obj)) }
	_, err := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[T]{
		AddFunc:    changed,
		UpdateFunc: func(before, after T) { changed(before); changed(after) },
		DeleteFunc: func(deleted cache.DeletedObject[T]) {
			k.cluster.Changed(deleted.GetKey())
			if last := deleted.OptionalObj; !isNil(last) {
				k.forgetWrite(parentKeyOf(last), last.GetName(), last.GetResourceVersion())
				changed(last)
			}
		},
	})
	watchCtx, stop := k.cluster.NewWatchContext()
	onError := func(ctx context.Context, reflector *cache.Reflector, err error) {
		if !apierrors.IsForbidden(err) {
			cache.DefaultWatchErrorHandler(ctx, reflector, err)
			return
		}
		stop()
		k.mu.Lock()
		delete(k.informers, namespace)
		k.mu.Unlock()
		for _, parent := range informer.GetIndexer().ListIndexFuncValues(parentIndex) {
			k.cluster.Changed(parent)
		}
	}
	err = errors.Join(err, informer.SetWatchErrorHandlerWithContext(onError), informer.AddTypedIndexers(cache.TypedIndexers[T]{
		parentIndex: func(obj T) ([]string, error) { return []string{parentKeyOf(obj)}, nil },
	}))
	k.informers[namespace] = informer
	go informer.RunWithContext(watchCtx)
	return informer, err
}
