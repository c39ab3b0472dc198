package memcluster

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

func (c *Cluster) delete(key Key, propagation metav1.DeletionPropagation) {
	old := c.get(key)
	if old == nil || old.GetDeletionTimestamp() != nil {
		return
	}
	obj := old.DeepCopy()
	obj.SetDeletionTimestamp(new(metav1.NewTime(c.Now())))
	obj.SetGeneration(obj.GetGeneration() + 1)
	if !c.mayGo(obj) {
		c.store(obj)
	}
	if propagation == metav1.DeletePropagationOrphan && !key.isContainer() {
		c.disownDependents(obj)
	}
	if c.mayGo(obj) {
		c.remove(old)
		return
	}
	if key.isContainer() || propagation == metav1.DeletePropagationForeground {
		// A namespace or a CRD stays until these dependents have gone; see mayGo. An owner does not wait for them here.
		// In Kubernetes an owner waits only for dependents with blockOwnerDeletion, which the operator never sets.
		for _, dependent := range c.dependentsOf(obj) {
			c.delete(dependent, propagation)
		}
	}
}

func (c *Cluster) disownDependents(owner *Object) {
	for _, key := range c.dependentsOf(owner) {
		obj := c.get(key).DeepCopy()
		isOwner := func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() }
		obj.SetOwnerReferences(slices.DeleteFunc(obj.GetOwnerReferences(), isOwner))
		c.store(obj)
	}
}

func (c *Cluster) mayGo(obj *Object) bool {
	holdsAny := KeyOf(obj).isContainer() && len(c.dependents[obj.GetUID()]) > 0
	return obj.GetDeletionTimestamp() != nil && len(obj.GetFinalizers()) == 0 && !holdsAny
}

func (c *Cluster) remove(obj *Object) {
	key := KeyOf(obj)
	c.version++
	delete(c.objects[key.Kind], key)
	c.link(obj, nil)
	c.notify(obj, nil)

	for _, dependent := range c.dependentsOf(obj) {
		c.collect(dependent)
	}
	delete(c.dependents, obj.GetUID())
	for _, in := range key.containers() {
		if container := c.get(in); container != nil && c.mayGo(container) {
			c.remove(container)
		}
	}
}

// collect deletes an object whose owners have all gone.
func (c *Cluster) collect(key Key) {
	obj := c.get(key)
	if obj == nil {
		return
	}
	owners := obj.GetOwnerReferences()
	exists := func(ref metav1.OwnerReference) bool {
		owner := c.get(Key{ref.Kind, key.Namespace, ref.Name})
		return owner != nil && owner.GetUID() == ref.UID
	}
	if len(owners) > 0 && !slices.ContainsFunc(owners, exists) {
		c.delete(key, metav1.DeletePropagationBackground)
	}
}

func (c *Cluster) dependentsOf(obj *Object) []Key {
	return slices.SortedFunc(maps.Keys(c.dependents[obj.GetUID()]), Key.compare)
}

// link keeps c.dependents in step with a change. Either object may be nil.
func (c *Cluster) link(old, obj *Object) {
	for _, uid := range c.dependencies(old) {
		c.dependents[uid].Delete(KeyOf(old))
	}
	for _, uid := range c.dependencies(obj) {
		if c.dependents[uid] == nil {
			c.dependents[uid] = sets.New[Key]()
		}
		c.dependents[uid].Insert(KeyOf(obj))
	}
}

func (c *Cluster) dependencies(obj *Object) (uids []types.UID) {
	if obj == nil {
		return nil
	}
	for _, owner := range obj.GetOwnerReferences() {
		uids = append(uids, owner.UID)
	}
	for _, in := range KeyOf(obj).containers() {
		if container := c.get(in); container != nil {
			uids = append(uids, container.GetUID())
		}
	}
	return uids
}
