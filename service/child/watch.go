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

// informerFor gives the informer that covers a namespace. It is started when a parent first asks, so
// a kind that is not in use costs nothing, and its CRD and the right to it may arrive late.
func (k *Kind[T]) informerFor(ctx context.Context, namespace string) (cache.TypedSharedIndexInformer[T], error) {
	informer := k.running(namespace)
	if informer == nil {
		scope, probe := metav1.NamespaceAll, metav1.ListOptions{LabelSelector: labelManaged + "=true", Limit: 1}
		_, err := k.list(ctx, scope, probe)
		if errors.Is(err, ErrOutOfReach) {
			scope = namespace
			_, err = k.list(ctx, scope, probe)
		}
		if err == nil {
			informer, err = k.start(scope)
		}
		if err != nil {
			return nil, err
		}
	}
	if !informer.HasSynced() {
		ctx, cancel := context.WithTimeout(ctx, syncTimeout)
		defer cancel()
		cache.WaitFor(ctx, "", informer.HasSyncedChecker())
	}
	return informer, nil
}

func (k *Kind[T]) running(namespace string) cache.TypedSharedIndexInformer[T] {
	k.mu.Lock()
	defer k.mu.Unlock()
	return cmp.Or(k.informers[metav1.NamespaceAll], k.informers[namespace])
}

// start watches the labelled objects of one namespace, or of all, until the right to do so is taken away.
func (k *Kind[T]) start(namespace string) (cache.TypedSharedIndexInformer[T], error) {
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
			if !isNil(deleted.OptionalObj) {
				k.forgetWrite(deleted.OptionalObj)
				changed(deleted.OptionalObj)
			}
		},
	})
	ctx, stop := k.cluster.NewWatchContext()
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
	go informer.RunWithContext(ctx)
	return informer, err
}
