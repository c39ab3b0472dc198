package child

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// annotationReplaces on a renamed child names its predecessor. If the operator dies before it has deleted the
// predecessor, this shows that the two are a rename in progress, and not a copy made by hand.
const annotationReplaces = "terdut.ryuvia.com/replaces"

// Owned is a parent's one child of a kind, which may not exist yet.
type Owned[T Object[T]] struct {
	// Current is the child, or nil. It may be the cache's, and must not be changed.
	Current T

	kind   *Kind[T]
	parent Parent
	name   string
}

// Find looks for the parent's child. The name is the one that the child should have, or "" if there should be none. Set
// live if the child may be written, so that a cache which lags behind our own writes cannot mislead us. An inherited
// child counts only if it has the wanted name.
func (k *Kind[T]) Find(ctx context.Context, parent Parent, name string, live bool) (Owned[T], error) {
	owned := Owned[T]{kind: k, parent: parent, name: name}
	candidates, err := k.Candidates(ctx, parent, name, live)
	switch {
	case errors.Is(err, ErrNoRight) && parent.GetDeletionTimestamp() != nil:
		return owned, nil // If there is a child, Kubernetes deletes it with its parent.
	case err != nil:
		return owned, err
	}
	owned.Current, err = k.only(slices.DeleteFunc(slices.Clone(candidates), func(obj T) bool {
		return !parent.hasLabelled(obj) || isInherited(obj) && obj.GetName() != name
	}))
	i := slices.IndexFunc(candidates, func(obj T) bool { return obj.GetName() == name && !parent.hasLabelled(obj) })
	switch {
	case err != nil, i < 0:
		return owned, err
	case owned.Exists(), !parent.made(candidates[i]):
		return owned, converge.Errorf(v1alpha1.ReasonConflict,
			"%s %q exists and was not made for this %s; delete it, or choose another name", k.name(), name, parent.Kind)
	}
	owned.Current = candidates[i]
	return owned, nil
}

func (k *Kind[T]) only(found []T) (one T, err error) {
	names := make([]string, len(found))
	for i, obj := range found {
		names[i] = obj.GetName()
		if len(found) == 1 || len(found) == 2 && found[1-i].GetAnnotations()[annotationReplaces] == obj.GetName() {
			return obj, nil
		}
	}
	if len(found) == 0 {
		return one, nil
	}
	slices.Sort(names)
	return one, converge.Errorf(v1alpha1.ReasonConflict,
		"more than one %s carries this object's labels: %s; delete the copies, or take the terdut.ryuvia.com labels off them",
		k.name(), converge.Enumerate(names))
}

// Exists says whether there is a child, even one that is being deleted.
func (o Owned[T]) Exists() bool { return !isNil(o.Current) }

func (o Owned[T]) terminating() bool { return o.Exists() && o.Current.GetDeletionTimestamp() != nil }

func (o Owned[T]) step(verb converge.Verb, name string, write func(context.Context) error) []converge.Step {
	return []converge.Step{{Verb: verb, Key: o.kind.name() + "/" + name, Subject: fmt.Sprintf("%s %q", o.kind.name(), name), Write: write}}
}

// Ensure gives the step, if one is needed, that gives the child the content and annotations of desired.
func (o Owned[T]) Ensure(desired T) []converge.Step {
	write := func(ctx context.Context) error { return o.Write(ctx, desired) }
	switch {
	case o.terminating():
		return nil // The parent is enqueued when the child has gone, and creates it then.
	case !o.Exists() || o.Current.GetName() != o.name:
		return o.step(converge.Create, o.name, write)
	case o.holds(desired):
		return nil
	default:
		return o.step(converge.Update, o.name, write)
	}
}

func (o Owned[T]) holds(desired T) bool {
	return equality.Semantic.DeepEqual(o.Current, o.merged(desired))
}

// Write creates, updates or renames the child.
func (o Owned[T]) Write(ctx context.Context, desired T) error { return o.write(ctx, desired, nil) }

// DryRun finds out whether Write would be refused, and changes nothing.
func (o Owned[T]) DryRun(ctx context.Context, desired T) error {
	return o.write(ctx, desired, []string{metav1.DryRunAll})
}

func (o Owned[T]) write(ctx context.Context, desired T, dryRun []string) error {
	var err error
	stored := o
	stored.Current, err = o.kind.Save(ctx, o.parent, o.merged(desired), dryRun)
	switch {
	case err == nil && !stored.holds(desired):
		return converge.Errorf(v1alpha1.ReasonServerMismatch,
			"Kubernetes stores %s %q otherwise than it is written; exempt it from the admission policy that changes it", o.kind.name(), o.name)
	case o.Exists() && o.Current.GetName() != o.name && (err == nil || apierrors.IsAlreadyExists(err)):
		return o.delete(ctx, dryRun)
	default:
		return err
	}
}

func (o Owned[T]) delete(ctx context.Context, dryRun []string) error {
	return o.kind.Delete(ctx, o.parent, o.Current, dryRun)
}

func (o Owned[T]) merged(desired T) T {
	obj := o.kind.empty.DeepCopy()
	switch {
	case !o.Exists():
	case o.Current.GetName() == o.name:
		obj = o.Current.DeepCopy()
	default:
		obj.SetAnnotations(map[string]string{annotationReplaces: o.Current.GetName()})
	}
	obj.SetName(o.name)
	o.kind.setContent(obj, desired)
	o.parent.mark(obj, desired.GetAnnotations())
	return obj
}

// Prune gives the step, if one is needed, that deletes the child. The edits are made first, even to a child that is
// being deleted already.
func (o Owned[T]) Prune(edits ...func(T)) []converge.Step {
	if !o.Exists() || o.terminating() {
		return o.EditIfTerminating(edits...)
	}
	return o.step(converge.Delete, o.Current.GetName(), func(ctx context.Context) error {
		if err := o.edit(ctx, edits); err != nil {
			return err
		}
		return o.delete(ctx, nil)
	})
}

// EditIfReplaceable is EditIfTerminating for a child that will be created again once it has gone. The edits are not
// made if Kubernetes would refuse the new child, as it does in a namespace that is being deleted.
func (o Owned[T]) EditIfReplaceable(desired T, edits ...func(T)) []converge.Step {
	steps := o.EditIfTerminating(edits...)
	for i := range steps {
		steps[i].Check = func(ctx context.Context) error {
			replacement := Owned[T]{kind: o.kind, parent: o.parent, name: o.name}
			if err := replacement.DryRun(ctx, desired); !apierrors.IsAlreadyExists(err) {
				return err
			}
			return nil
		}
	}
	return steps
}

// EditIfTerminating gives the step, if one is needed, that changes how a child's deletion will end.
func (o Owned[T]) EditIfTerminating(edits ...func(T)) []converge.Step {
	if !o.terminating() || isNil(o.edited(edits)) {
		return nil
	}
	return o.step(converge.Update, o.Current.GetName(), func(ctx context.Context) error { return o.edit(ctx, edits) })
}

// edited gives the child with the edits, or nil if they make no difference.
func (o Owned[T]) edited(edits []func(T)) (unchanged T) {
	obj := o.Current.DeepCopy()
	for _, edit := range edits {
		edit(obj)
	}
	if equality.Semantic.DeepEqual(obj, o.Current) {
		return unchanged
	}
	return obj
}

func (o Owned[T]) edit(ctx context.Context, edits []func(T)) (err error) {
	if obj := o.edited(edits); !isNil(obj) {
		_, err = o.kind.Save(ctx, o.parent, obj, nil)
	}
	return err
}
