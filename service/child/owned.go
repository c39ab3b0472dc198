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
// live if the child may be written, so that a cache which lags behind our own writes cannot mislead us.
func (k *Kind[T]) Find(ctx context.Context, parent Parent, name string, live bool) (Owned[T], error) {
	owned := Owned[T]{kind: k, parent: parent, name: name}
	candidates, err := k.candidates(ctx, parent, name, live)
	// Without its CRD there is no child. Without the right there may be, but Kubernetes deletes it with its parent.
	if name == "" && errors.Is(err, ErrOutOfReach) && (parent.GetDeletionTimestamp() != nil || converge.Classify(err).Reason == v1alpha1.ReasonUnsupported) {
		return owned, nil
	}
	if err != nil {
		return owned, err
	}
	found := slices.DeleteFunc(slices.Clone(candidates), func(obj T) bool { return !parent.hasLabelled(obj) })
	if owned.Current, err = k.only(found); err != nil {
		return owned, err
	}
	switch i := slices.IndexFunc(candidates, func(obj T) bool { return obj.GetName() == name && !parent.hasLabelled(obj) }); {
	case i < 0:
	case len(found) == 0 && (parent.made(candidates[i]) || parent.madeElsewhere(candidates[i])):
		owned.Current = candidates[i] // Ours, but somebody took its labels, or it was restored into this namespace.
	default:
		return owned, converge.Errorf(v1alpha1.ReasonConflict,
			"%s %q exists and was not made for this %s; delete it, or choose another name", k.Kind, name, parent.Kind)
	}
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
		k.Kind, converge.Enumerate(names))
}

// Exists says whether there is a child, even one that is being deleted.
func (o Owned[T]) Exists() bool { return !isNil(o.Current) }

func (o Owned[T]) terminating() bool { return o.Exists() && o.Current.GetDeletionTimestamp() != nil }

func (o Owned[T]) subject(name string) string { return fmt.Sprintf("%s %q", o.kind.Kind, name) }

// Ensure gives the step, if one is needed, that gives the child the content and annotations of desired.
func (o Owned[T]) Ensure(desired T) []converge.Step {
	step := converge.Step{Verb: converge.Update, Key: o.kind.Kind + "/" + o.name, Subject: o.subject(o.name), Write: func(ctx context.Context) error { return o.Write(ctx, desired) }}
	switch {
	case o.terminating():
		return nil // The parent is enqueued when the child has gone, and creates it then.
	case !o.Exists() || o.Current.GetName() != o.name:
		step.Verb = converge.Create
	case equality.Semantic.DeepEqual(o.Current, o.merged(desired)):
		return nil
	}
	return []converge.Step{step}
}

// Write creates, updates or renames the child.
func (o Owned[T]) Write(ctx context.Context, desired T) error { return o.write(ctx, desired, nil) }

// DryRun finds out whether Write would be refused, and changes nothing.
func (o Owned[T]) DryRun(ctx context.Context, desired T) error {
	return o.write(ctx, desired, []string{metav1.DryRunAll})
}

func (o Owned[T]) write(ctx context.Context, desired T, dryRun []string) error {
	client, obj := o.kind.client(o.parent), o.merged(desired)
	var err error
	if obj.GetResourceVersion() != "" {
		obj, err = client.Update(ctx, obj, metav1.UpdateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
	} else {
		obj, err = client.Create(ctx, obj, metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
	}

	if dryRun == nil {
		o.noteWrite(o.name, obj, err)
	}
	stored := Owned[T]{Current: obj, kind: o.kind, parent: o.parent, name: o.name}
	if err == nil && !equality.Semantic.DeepEqual(obj, stored.merged(desired)) {
		return converge.Errorf(v1alpha1.ReasonServerMismatch,
			"Kubernetes stores %s otherwise than it is written; exempt it from the admission policy that changes it", o.subject(o.name))
	}
	if renamed := o.Exists() && o.Current.GetName() != o.name; renamed && (err == nil || apierrors.IsAlreadyExists(err)) {
		o.kind.noteWrite(o.parent, o.Current.GetName(), "")
		err = client.Delete(ctx, o.Current.GetName(), metav1.DeleteOptions{DryRun: dryRun})
	}
	return o.kind.failure(o.parent.GetNamespace(), err)
}

func (o Owned[T]) noteWrite(name string, stored T, err error) {
	version := ""
	if err == nil {
		version = stored.GetResourceVersion()
	}
	o.kind.noteWrite(o.parent, name, version)
}

func (o Owned[T]) merged(desired T) T {
	obj := o.kind.Empty.DeepCopy()
	switch {
	case !o.Exists():
	case o.Current.GetName() == o.name:
		obj = o.Current.DeepCopy()
	default:
		obj.SetAnnotations(map[string]string{annotationReplaces: o.Current.GetName()})
	}
	obj.SetName(o.name)
	o.kind.SetContent(obj, desired)
	o.parent.mark(obj, desired.GetAnnotations())
	return obj
}

// Prune gives the step, if one is needed, that deletes the child. The edits are made first, even to a child that is
// being deleted already.
func (o Owned[T]) Prune(edits ...func(T)) []converge.Step {
	if !o.Exists() || o.terminating() {
		return o.EditIfTerminating(edits...)
	}
	name := o.Current.GetName()
	return []converge.Step{{Verb: converge.Delete, Key: o.kind.Kind + "/" + name, Subject: o.subject(name), Write: func(ctx context.Context) error {
		if err := o.edit(ctx, edits...); err != nil {
			return err
		}
		o.kind.noteWrite(o.parent, name, "")
		options := metav1.NewPreconditionDeleteOptions(string(o.Current.GetUID()))
		return o.kind.failure(o.parent.GetNamespace(), o.kind.client(o.parent).Delete(ctx, name, *options))
	}}}
}

// EditIfTerminating gives the step, if one is needed, that changes how a child's deletion will end.
func (o Owned[T]) EditIfTerminating(edits ...func(T)) []converge.Step {
	if !o.terminating() || equality.Semantic.DeepEqual(o.edited(edits), o.Current) {
		return nil
	}
	name := o.Current.GetName()
	return []converge.Step{{Verb: converge.Update, Key: o.kind.Kind + "/" + name, Subject: o.subject(name), Write: func(ctx context.Context) error {
		return o.edit(ctx, edits...)
	}}}
}

func (o Owned[T]) edited(edits []func(T)) T {
	obj := o.Current.DeepCopy()
	for _, edit := range edits {
		edit(obj)
	}
	return obj
}

// edit changes the child, if the edits make a difference.
func (o Owned[T]) edit(ctx context.Context, edits ...func(T)) error {
	obj := o.edited(edits)
	if equality.Semantic.DeepEqual(obj, o.Current) {
		return nil
	}
	obj, err := o.kind.client(o.parent).Update(ctx, obj, metav1.UpdateOptions{})
	o.noteWrite(o.Current.GetName(), obj, err)
	return o.kind.failure(o.parent.GetNamespace(), err)
}

// Orphan lets the parent's children of this kind outlive it. They keep their labels, so that a
// later parent of the same name takes them over.
func (k *Kind[T]) Orphan(ctx context.Context, parent Parent, live bool, edits ...func(T)) error {
	found, err := k.candidates(ctx, parent, "", live)
	if errors.Is(err, ErrOutOfReach) {
		return nil
	}
	edits = append(edits, func(obj T) { parent.disown(obj) })
	for _, obj := range found {
		if !parent.hasLabelled(obj) {
			continue
		}
		if failed := (Owned[T]{Current: obj, kind: k, parent: parent}).edit(ctx, edits...); !errors.Is(failed, ErrOutOfReach) {
			err = errors.Join(err, failed)
		}
	}
	return err
}
