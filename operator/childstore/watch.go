package childstore

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/service/child"
)

const (
	parentIndex = "parent"
	syncTimeout = 10 * time.Second
	// namespacedWatch is how long a watch of one namespace lasts before it is renewed. Kubernetes checks
	// the right to watch only at the start, so this is how soon we notice that it has been taken away.
	namespacedWatch = 20 * time.Second
)

// cached gives the objects with the parent's labels. The watch starts only when a parent first asks. A kind that is not
// in use then costs nothing, and its CRD or the right to read it may be added while the operator runs.
func (s *store[T]) cached(ctx context.Context, parent child.Parent) (_ []T, err error) {
	informer := s.running(parent.GetNamespace())
	if informer == nil {
		informer, err = s.start(ctx, metav1.NamespaceAll)
	}
	if apierrors.IsForbidden(err) {
		informer, err = s.start(ctx, parent.GetNamespace())
	}
	if err != nil {
		return nil, err
	}
	syncCtx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	if !informer.HasSynced() && !cache.WaitFor(syncCtx, "", informer.HasSyncedChecker()) {
		return s.list(ctx, parent.GetNamespace(), metav1.ListOptions{LabelSelector: parent.Selector()})
	}
	return informer.GetTypedIndexer().ByTypedIndex(parentIndex, parent.Key())
}

func (s *store[T]) running(namespace string) cache.TypedSharedIndexInformer[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.informers[metav1.NamespaceAll], s.informers[namespace])
}

// start watches the labelled objects of one namespace, or of all, until the right to do so is taken away.
func (s *store[T]) start(ctx context.Context, namespace string) (cache.TypedSharedIndexInformer[T], error) {
	// List once first, since an informer does not report a missing right or CRD, and tries for ever.
	if _, err := s.list(ctx, namespace, metav1.ListOptions{LabelSelector: child.Selector, Limit: 1}); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if informer := s.informers[namespace]; informer != nil {
		return informer, nil
	}
	labelled := cache.NewFilteredListWatchFromClient(s.rest, s.resource.Resource, namespace, func(options *metav1.ListOptions) {
		options.LabelSelector = child.Selector
		if options.Watch && namespace != metav1.NamespaceAll {
			options.TimeoutSeconds = new(int64(namespacedWatch / time.Second))
		}
	})
	untyped := cache.NewSharedIndexInformer(labelled, s.empty, 0, cache.Indexers{})
	informer := cache.NewTypedSharedIndexInformer[T](s.cluster.ReplaceInformer(s.empty, untyped))
	changed := func(obj T) { s.cluster.Changed(child.ParentKeyOf(obj)) }
	_, err := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[T]{
		AddFunc:    changed,
		UpdateFunc: func(before, after T) { changed(before); changed(after) },
		DeleteFunc: func(deleted cache.DeletedObject[T]) {
			s.cluster.Changed(deleted.GetKey())
			if last := deleted.OptionalObj; !isNil(last) {
				s.forgetWrite(child.ParentKeyOf(last), last.GetName(), last.GetResourceVersion())
				changed(last)
			}
		},
	})
	watchCtx, stop := s.cluster.NewWatchContext()
	onError := func(ctx context.Context, reflector *cache.Reflector, err error) {
		if !apierrors.IsForbidden(err) {
			cache.DefaultWatchErrorHandler(ctx, reflector, err)
			return
		}
		stop()
		s.mu.Lock()
		delete(s.informers, namespace)
		s.mu.Unlock()
		for _, parent := range informer.GetIndexer().ListIndexFuncValues(parentIndex) {
			s.cluster.Changed(parent)
		}
	}
	err = errors.Join(err, informer.SetWatchErrorHandlerWithContext(onError), informer.AddTypedIndexers(cache.TypedIndexers[T]{
		parentIndex: func(obj T) ([]string, error) { return []string{child.ParentKeyOf(obj)}, nil },
	}))
	s.informers[namespace] = informer
	go informer.RunWithContext(watchCtx)
	return informer, err
}
