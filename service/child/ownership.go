package child

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file changes whom children belong to. Each function works on all of a parent's children of one kind.

func (k *Kind[T]) all(ctx context.Context, parent Parent, live bool) (children []Owned[T], err error) {
	found, err := k.Candidates(ctx, parent, "", live)
	for _, obj := range found {
		if parent.hasLabelled(obj) {
			children = append(children, Owned[T]{Current: obj, kind: k, parent: parent})
		}
	}
	return children, err
}

// Orphan lets the children outlive their parent. They keep their labels, so that a later parent of the same name takes
// them over.
func (k *Kind[T]) Orphan(ctx context.Context, parent Parent, live bool, edits ...func(T)) error {
	children, err := k.all(ctx, parent, live)
	edits = append(edits, func(obj T) { parent.disown(obj) })
	for _, child := range children {
		err = cmp.Or(err, child.edit(ctx, edits))
	}
	return err
}

// WereOrphaned says whether Kubernetes has taken the parent's owner reference off a child.
func (k *Kind[T]) WereOrphaned(ctx context.Context, parent Parent) (bool, error) {
	children, err := k.all(ctx, parent, true)
	return slices.ContainsFunc(children, func(child Owned[T]) bool {
		notes := child.Current.GetAnnotations()
		wasOwned := notes[annotationParentUID] == string(parent.GetUID()) && notes[annotationUnowned] == ""
		return wasOwned && !metav1.IsControlledBy(child.Current, parent)
	}), err
}

// Transfer gives the children to another parent, with their names and their content as they are.
func (k *Kind[T]) Transfer(ctx context.Context, from, to Parent) error {
	children, err := k.all(ctx, from, true)
	for _, child := range children {
		child.parent = to
		err = cmp.Or(err, child.edit(ctx, []func(T){func(obj T) {
			from.disown(obj)
			to.own(obj)
			annotate(obj, annotationInherited, "true")
		}}))
	}
	return err
}

// Inherited gives the children that were transferred to the parent, and that it has not made its own since.
func (k *Kind[T]) Inherited(ctx context.Context, parent Parent, live bool) ([]Owned[T], error) {
	children, err := k.all(ctx, parent, live)
	return slices.DeleteFunc(children, func(child Owned[T]) bool { return !isInherited(child.Current) }), err
}

func isInherited(child metav1.Object) bool { return child.GetAnnotations()[annotationInherited] != "" }
