package child

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

const (
	labelManaged         = "terdut.ryuvia.com/managed"
	labelParentType      = "terdut.ryuvia.com/parent-type"
	labelParentName      = "terdut.ryuvia.com/parent-name"
	labelParentNamespace = "terdut.ryuvia.com/parent-namespace"
	labelRole            = "terdut.ryuvia.com/role"

	// annotationLabels lists the extra labels that we set, so that one dropped from the spec can
	// be told from one that somebody else added.
	annotationLabels = "terdut.ryuvia.com/child-labels"
	// annotationParentUID shows that a child which has lost its labels is still ours.
	annotationParentUID = "terdut.ryuvia.com/parent-uid"
	// annotationUnowned marks a child that we left without an owner reference. If a child has neither, then Kubernetes
	// took the reference off, as it does for `kubectl delete --cascade=orphan`.
	annotationUnowned = "terdut.ryuvia.com/unowned"
	// annotationInherited marks a child that a deleted parent made, and that stays until its new parent works.
	annotationInherited = "terdut.ryuvia.com/inherited"
)

// Selector selects the children of all parents.
const Selector = labelManaged + "=true"

// Parent is an object that has children, all in its own namespace.
type Parent struct {
	metav1.Object
	Kind string
	// ExtraLabels go on every child.
	ExtraLabels map[string]string
	// Orphans says that the children are to outlive the parent. They then never get an owner reference, because
	// foreground deletion would delete them without waiting for the parent's finalizer.
	Orphans bool

	role string
}

// Role narrows the parent to the child with this role, for a parent that has several children of one kind.
func (p Parent) Role(role string) Parent {
	p.role = role
	return p
}

// Selector selects the parent's children by their labels, whatever their role.
func (p Parent) Selector() string { return p.Role("").labels().String() }

// Key identifies the parent, in a form that can also be read from a child's labels.
func (p Parent) Key() string { return parentKey(p.GetNamespace(), p.labels()) }

// ParentKeyOf gives the Key of a child's parent.
func ParentKeyOf(child metav1.Object) string {
	return parentKey(child.GetNamespace(), child.GetLabels())
}

// parentKey includes the namespace that the child is really in, since anyone can copy labels.
func parentKey(namespace string, set labels.Set) string {
	return strings.Join([]string{namespace, set[labelParentType], set[labelParentNamespace], set[labelParentName]}, "/")
}

func (p Parent) labels() labels.Set {
	set := labels.Set{
		labelManaged:         "true",
		labelParentType:      p.Kind,
		labelParentName:      shorten(p.GetName(), validation.LabelValueMaxLength),
		labelParentNamespace: p.GetNamespace(),
	}
	if p.role != "" {
		set[labelRole] = p.role
	}
	return set
}

// ChildName gives the parent's name with a suffix, shortened to fit.
func (p Parent) ChildName(suffix string) string {
	return shorten(p.GetName(), validation.DNS1123SubdomainMaxLength-len(suffix)) + suffix
}

func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	hash := fmt.Sprintf("-%.5x", sha256.Sum256([]byte(name)))
	return strings.TrimRight(name[:limit-len(hash)], ".") + hash
}

// mark makes an object this parent's, and leaves other people's labels and annotations on it.
func (p Parent) mark(child metav1.Object, annotations map[string]string) {
	set := maps.Clone(child.GetLabels())
	for key := range strings.SplitSeq(child.GetAnnotations()[annotationLabels], ",") {
		delete(set, key)
	}
	child.SetLabels(labels.Merge(set, p.ExtraLabels))

	notes := labels.Merge(child.GetAnnotations(), annotations)
	delete(notes, annotationInherited)
	delete(notes, annotationLabels)
	if len(p.ExtraLabels) > 0 {
		notes[annotationLabels] = strings.Join(slices.Sorted(maps.Keys(p.ExtraLabels)), ",")
	}
	child.SetAnnotations(notes)
	p.own(child)
}

// own sets the labels, the annotation and the owner reference that lead from a child to this parent.
func (p Parent) own(child metav1.Object) {
	child.SetLabels(labels.Merge(child.GetLabels(), p.labels()))
	annotate(child, annotationParentUID, string(p.GetUID()))
	if p.Orphans {
		p.disown(child)
		return
	}
	if !metav1.IsControlledBy(child, p) {
		p.disown(child) // A restored child still names the UID of the parent that was backed up.
		child.SetOwnerReferences(append(child.GetOwnerReferences(), metav1.OwnerReference{
			APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: p.Kind, Name: p.GetName(), UID: p.GetUID(), Controller: new(true),
		}))
	}
	delete(child.GetAnnotations(), annotationUnowned)
}

func annotate(child metav1.Object, key, value string) {
	child.SetAnnotations(labels.Merge(child.GetAnnotations(), labels.Set{key: value}))
}

func (p Parent) hasLabelled(obj metav1.Object) bool {
	return labels.ValidatedSetSelector(p.labels()).Matches(labels.Set(obj.GetLabels()))
}

// made recognises a child whose labels have been removed, and one that was restored from another namespace.
func (p Parent) made(obj metav1.Object) bool {
	anywhere := p.labels()
	delete(anywhere, labelParentNamespace)
	return metav1.IsControlledBy(obj, p) || obj.GetAnnotations()[annotationParentUID] == string(p.GetUID()) ||
		labels.ValidatedSetSelector(anywhere).Matches(labels.Set(obj.GetLabels()))
}

func (p Parent) disown(child metav1.Object) {
	// If the parent is being deleted, Kubernetes may have removed the owner reference already, for --cascade=orphan.
	// With the annotation, WereOrphaned would miss that removal when the deletion is retried.
	if p.GetDeletionTimestamp() == nil {
		annotate(child, annotationUnowned, "true")
	}
	child.SetOwnerReferences(slices.DeleteFunc(child.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == p.Kind && owner.Name == p.GetName()
	}))
}

// IsGenerated says whether an object carries the label of a child.
func IsGenerated(obj metav1.Object) bool { return obj.GetLabels()[labelParentName] != "" }

// ParentName gives the name of a child's parent, as far as a label can hold it.
func ParentName(obj metav1.Object) string { return obj.GetLabels()[labelParentName] }
