package child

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
)

// Get reads one object, child or not, from the API server. It gives nil if there is none.
func (k *Kind[T]) Get(ctx context.Context, parent Parent, name string) (obj T, err error) {
	named, err := k.list(ctx, parent.GetNamespace(), metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	if len(named) == 0 {
		return obj, k.failure(ctx, "list", parent.GetNamespace(), err)
	}
	return named[0], nil
}

func (k *Kind[T]) list(ctx context.Context, namespace string, options metav1.ListOptions) (items []T, err error) {
	list, err := k.rest.Get().Namespace(namespace).Resource(k.Resource.Resource).VersionedParams(&options, k.params).Do(ctx).Get()
	if err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		items = append(items, item.(T))
		return nil
	})
	return items, err
}

// candidates gives the objects that may be the parent's children, from the cache. With live it also asks the API
// server for the wanted name if the cache lacks it, and for whatever the cache may show as it was before our last
// write. It asks by name, because a list by label would scan the whole namespace.
func (k *Kind[T]) candidates(ctx context.Context, parent Parent, wanted string, live bool) ([]T, error) {
	if wanted == "" && k.lacksCRD.Load() {
		return nil, nil // None has been made since, because a parent that wants one looks for the CRD again.
	}
	cached, err := k.cached(ctx, parent)
	k.lacksCRD.Store(apierrors.IsNotFound(err))
	switch {
	case wanted == "" && apierrors.IsNotFound(err):
		return nil, nil
	case err != nil, !live:
		return cached, k.failure(ctx, "list", parent.GetNamespace(), err)
	}

	isCached := func(name string) bool {
		return slices.ContainsFunc(cached, func(obj T) bool { return obj.GetName() == name })
	}
	names := k.uncached(parent, cached)
	if wanted != "" && !isCached(wanted) {
		names.Insert(wanted)
	}
	objects := slices.DeleteFunc(slices.Clone(cached), func(obj T) bool { return names.Has(obj.GetName()) })
	for name := range names {
		obj, err := k.Get(ctx, parent, name)
		switch {
		case err != nil:
			return nil, err
		case !isNil(obj):
			objects = append(objects, obj)
		case !isCached(name):
			k.forgetWrite(parent.Key(), name, "")
		}
	}
	return objects, nil
}

// noteWrite records that the cache may be behind for a child, until it shows this version.
func (k *Kind[T]) noteWrite(parent Parent, name, version string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.written[parent.Key()] = labels.Merge(k.written[parent.Key()], labels.Set{name: version})
}

// uncached names the parent's children whose cached copy may be older than our last write.
func (k *Kind[T]) uncached(parent Parent, cached []T) sets.Set[string] {
	k.mu.Lock()
	defer k.mu.Unlock()
	written := k.written[parent.Key()]
	names := sets.KeySet(written)
	for _, obj := range cached {
		order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), written[obj.GetName()])
		if err == nil && order >= 0 {
			names.Delete(obj.GetName())
		}
	}
	return names
}

// forgetWrite is for a child that is gone, and that the cache lacks too. Its last version may be "", if that is not known.
func (k *Kind[T]) forgetWrite(parentKey, name, lastVersion string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	order, err := resourceversion.CompareResourceVersion(lastVersion, k.written[parentKey][name])
	if err == nil && order < 0 {
		return // We have made another of that name since.
	}
	delete(k.written[parentKey], name)
	if len(k.written[parentKey]) == 0 {
		delete(k.written, parentKey)
	}
}
