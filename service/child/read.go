package child

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
)

// candidates gives the objects that may be the parent's children, from the cache. With live it also asks the API
// server for the wanted name if the cache lacks it, and for whatever the cache may show as it was before our last
// write. It asks by name, because a list by label would scan the whole namespace.
func (k *Kind[T]) candidates(ctx context.Context, parent Parent, wanted string, live bool) ([]T, error) {
	informer, err := k.informerFor(ctx, parent.GetNamespace())
	if err != nil {
		return nil, err
	}
	var objects []T
	if informer.HasSynced() {
		objects, err = informer.GetTypedIndexer().ByTypedIndex(parentIndex, parent.Key())
	} else {
		objects, err = k.list(ctx, parent.GetNamespace(), metav1.ListOptions{LabelSelector: parent.Role("").labels().String()})
	}
	if err != nil || !live {
		return objects, err
	}
	names := k.uncached(parent, objects)
	if wanted != "" && !slices.ContainsFunc(objects, func(obj T) bool { return obj.GetName() == wanted }) {
		names.Insert(wanted)
	}
	objects = slices.DeleteFunc(objects, func(obj T) bool { return names.Has(obj.GetName()) })
	for name := range names {
		obj, err := k.Get(ctx, parent, name)
		if err != nil {
			return nil, err
		}
		if !isNil(obj) {
			objects = append(objects, obj)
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
	names := sets.KeySet(k.written[parent.Key()])
	for _, obj := range cached {
		if order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), k.written[parent.Key()][obj.GetName()]); err == nil && order >= 0 {
			names.Delete(obj.GetName())
		}
	}
	return names
}

// forgetWrite is for a child that the cache has seen go.
func (k *Kind[T]) forgetWrite(gone T) {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := parentKeyOf(gone)
	if order, err := resourceversion.CompareResourceVersion(gone.GetResourceVersion(), k.written[key][gone.GetName()]); err == nil && order < 0 {
		return // We have made another of that name since.
	}
	delete(k.written[key], gone.GetName())
	if len(k.written[key]) == 0 {
		delete(k.written, key)
	}
}
