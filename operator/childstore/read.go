package childstore

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/service/child"
)

// Get reads one object, child or not, from the API server. It gives nil if there is none.
func (s *store[T]) Get(ctx context.Context, parent child.Parent, name string) (obj T, err error) {
	named, err := s.list(ctx, parent.GetNamespace(), metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	if len(named) == 0 {
		return obj, s.failure(ctx, "list", parent.GetNamespace(), err)
	}
	return named[0], nil
}

func (s *store[T]) list(ctx context.Context, namespace string, options metav1.ListOptions) (items []T, err error) {
	list, err := s.rest.Get().Namespace(namespace).Resource(s.resource.Resource).VersionedParams(&options, s.params).Do(ctx).Get()
	if err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		items = append(items, item.(T))
		return nil
	})
	return items, err
}

// Candidates reads the cache. With live it also asks the API server for each child that the cache may be behind on. It
// asks by name, because a list by label would scan the whole namespace.
func (s *store[T]) Candidates(ctx context.Context, parent child.Parent, wanted string, live bool) ([]T, error) {
	if wanted == "" && s.lacksCRD.Load() {
		return nil, nil // Without the CRD there is no child. A parent that wants one looks for the CRD again.
	}
	cached, err := s.cached(ctx, parent)
	s.lacksCRD.Store(apierrors.IsNotFound(err))
	switch {
	case wanted == "" && apierrors.IsNotFound(err):
		return nil, nil
	case err != nil, !live:
		return cached, s.failure(ctx, "list", parent.GetNamespace(), err)
	}

	isCached := func(name string) bool {
		return slices.ContainsFunc(cached, func(obj T) bool { return obj.GetName() == name })
	}
	names := s.uncached(parent, cached)
	if wanted != "" && !isCached(wanted) {
		names.Insert(wanted)
	}
	objects := slices.DeleteFunc(slices.Clone(cached), func(obj T) bool { return names.Has(obj.GetName()) })
	for name := range names {
		obj, err := s.Get(ctx, parent, name)
		switch {
		case err != nil:
			return nil, err
		case !isNil(obj):
			objects = append(objects, obj)
		case !isCached(name):
			s.forgetWrite(parent.Key(), name, "")
		}
	}
	return objects, nil
}

// noteWrite records that the cache may be behind for a child, until it shows this version.
func (s *store[T]) noteWrite(parent child.Parent, name, version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written[parent.Key()] = labels.Merge(s.written[parent.Key()], labels.Set{name: version})
}

// uncached names the parent's children whose cached copy may be older than our last write.
func (s *store[T]) uncached(parent child.Parent, cached []T) sets.Set[string] {
	s.mu.Lock()
	defer s.mu.Unlock()
	written := s.written[parent.Key()]
	names := sets.KeySet(written)
	for _, obj := range cached {
		order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), written[obj.GetName()])
		if err == nil && order >= 0 {
			names.Delete(obj.GetName())
		}
	}
	return names
}

// forgetWrite drops the note of a child that has left both the cluster and the cache. LastVersion is "" if unknown.
func (s *store[T]) forgetWrite(parentKey, name, lastVersion string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	order, err := resourceversion.CompareResourceVersion(lastVersion, s.written[parentKey][name])
	if err == nil && order < 0 {
		return // We have made another of that name since.
	}
	delete(s.written[parentKey], name)
	if len(s.written[parentKey]) == 0 {
		delete(s.written, parentKey)
	}
}
