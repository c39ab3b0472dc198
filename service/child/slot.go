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
	"github.com/terdut-operator/terdut-operator/service"
)

// annotationReplaces is on a child that was given a new name. Should the operator die before it
// has deleted the old one, this tells the pair from a copy made by hand.
const annotationReplaces = "terdut.ryuvia.com/replaces"

// Slot is a parent's one child of a kind, or the place for it.
type Slot[T Object[T]] struct {
	// Held is the child, or nil. It may be the cache's, and must not be changed.
	Held T

	kind   *Kind[T]
	parent Parent
	name   string
}

// Find looks for the parent's child. The name is the one that it is to have, or "" if none is
// wanted. Use live for a slot that will be written.
func (k *Kind[T]) Find(ctx context.Context, parent Parent, name string, live bool) (Slot[T], error) {
	slot := Slot[T]{kind: k, parent: parent, name: name}
	found, err := k.labelled(ctx, parent, live)
	if name == "" && errors.Is(err, errNoCRD) {
		return slot, nil
	}
	if err != nil {
		return slot, err
	}
	if slot.Held, err = k.only(found); err != nil {
		return slot, err
	}
	if !live || name == "" || slices.ContainsFunc(found, func(obj T) bool { return obj.GetName() == name }) {
		return slot, nil
	}

	switch namesake, err := k.Get(ctx, parent, name); {
	case err != nil, isNil(namesake):
		return slot, err
	case len(found) == 0 && parent.made(namesake):
		slot.Held = namesake // Ours, but somebody took its labels.
		return slot, nil
	default:
		return slot, service.Errorf(v1alpha1.ReasonConflict,
			"%s %q exists and was not made for this %s; delete it, or choose another name", k.Kind, name, parent.Kind)
	}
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
	return one, service.Errorf(v1alpha1.ReasonConflict,
		"more than one %s carries this object's labels: %s; delete the copies, or take the terdut.ryuvia.com labels off them",
		k.Kind, service.Enumerate(names))
}

// Exists says whether there is a child, even one that is being deleted.
func (s Slot[T]) Exists() bool { return !isNil(s.Held) }

func (s Slot[T]) leaving() bool { return s.Exists() && s.Held.GetDeletionTimestamp() != nil }

func (s Slot[T]) subject(name string) string { return fmt.Sprintf("%s %q", s.kind.Kind, name) }

// Ensure gives the step, if one is needed, that makes the child have want's content and annotations.
func (s Slot[T]) Ensure(want T) []service.Step {
	step := service.Step{Verb: service.Update, Subject: s.subject(s.name), Confirmed: true, Do: func(ctx context.Context) error { return s.Write(ctx, want) }}
	switch {
	case s.leaving():
		return nil // Its removal wakes the parent.
	case !s.Exists() || s.Held.GetName() != s.name:
		step.Verb = service.Create
	case equality.Semantic.DeepEqual(s.Held, s.merged(want)):
		return nil
	}
	return []service.Step{step}
}

// Write creates, updates or renames the child.
func (s Slot[T]) Write(ctx context.Context, want T) error { return s.write(ctx, want, nil) }

// Rehearse finds out whether Write would be refused, and changes nothing.
func (s Slot[T]) Rehearse(ctx context.Context, want T) error {
	return s.write(ctx, want, []string{metav1.DryRunAll})
}

func (s Slot[T]) write(ctx context.Context, want T, dryRun []string) error {
	client, obj := s.kind.client(s.parent), s.merged(want)
	var err error
	if obj.GetResourceVersion() != "" {
		obj, err = client.Update(ctx, obj, metav1.UpdateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
	} else {
		obj, err = client.Create(ctx, obj, metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
	}

	stored := Slot[T]{Held: obj, kind: s.kind, parent: s.parent, name: s.name}
	if err == nil && !equality.Semantic.DeepEqual(obj, stored.merged(want)) {
		return service.Errorf(v1alpha1.ReasonServerMismatch,
			"Kubernetes stores %s otherwise than it is written; exempt it from the admission policy that changes it", s.subject(s.name))
	}
	if renamed := s.Exists() && s.Held.GetName() != s.name; renamed && (err == nil || apierrors.IsAlreadyExists(err)) {
		err = client.Delete(ctx, s.Held.GetName(), metav1.DeleteOptions{DryRun: dryRun})
	}
	return s.kind.failure(err)
}

func (s Slot[T]) merged(want T) T {
	obj := s.kind.Empty.DeepCopy()
	switch {
	case !s.Exists():
	case s.Held.GetName() == s.name:
		obj = s.Held.DeepCopy()
	default:
		obj.SetAnnotations(map[string]string{annotationReplaces: s.Held.GetName()})
	}
	obj.SetName(s.name)
	s.kind.SetContent(obj, want)
	s.parent.mark(obj, want.GetAnnotations())
	return obj
}

// Prune gives the step, if one is needed, that deletes the child. The edits are made first.
func (s Slot[T]) Prune(edits ...func(T)) []service.Step {
	if !s.Exists() || s.leaving() {
		return nil
	}
	return []service.Step{{Verb: service.Delete, Subject: s.subject(s.Held.GetName()), Confirmed: true, Do: func(ctx context.Context) error {
		if err := s.edit(ctx, edits...); err != nil {
			return err
		}
		options := metav1.NewPreconditionDeleteOptions(string(s.Held.GetUID()))
		return s.kind.failure(s.kind.client(s.parent).Delete(ctx, s.Held.GetName(), *options))
	}}}
}

// edit changes the child, if there is one and the edits make a difference.
func (s Slot[T]) edit(ctx context.Context, edits ...func(T)) error {
	if !s.Exists() {
		return nil
	}
	obj := s.Held.DeepCopy()
	for _, edit := range edits {
		edit(obj)
	}
	if equality.Semantic.DeepEqual(obj, s.Held) {
		return nil
	}
	_, err := s.kind.client(s.parent).Update(ctx, obj, metav1.UpdateOptions{})
	return s.kind.failure(err)
}

// Orphan lets the parent's children of this kind outlive it. They keep their labels, so that a
// later parent of the same name takes them over.
func (k *Kind[T]) Orphan(ctx context.Context, parent Parent, live bool, edits ...func(T)) error {
	found, err := k.labelled(ctx, parent, live)
	if errors.Is(err, errNoCRD) {
		return nil
	}
	edits = append(edits, func(obj T) { parent.disown(obj) })
	for _, obj := range found {
		err = errors.Join(err, Slot[T]{Held: obj, kind: k, parent: parent}.edit(ctx, edits...))
	}
	return err
}
