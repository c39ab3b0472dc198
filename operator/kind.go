package operator

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// managedKind is all that the shared lifecycle asks of a kind that writes to Terdut. A kind embeds its service, for
// Ensure and Delete, and kindDefaults. It then writes only the methods in which it differs.
type managedKind[T any] interface {
	converge.Service[T]

	// Migrate brings a status that an earlier release stored up to date. It is called first in every reconcile.
	Migrate(obj T)
	// ExtendRecord adds to the object's record whatever else its deletion needs, such as the days of a schedule.
	ExtendRecord(obj T, record *v1alpha1.Record)
	// ForgetTeam clears what the status says about a team that the object has left. Every kind with a teamRef needs it.
	ForgetTeam(obj T)
	// OrphanWarning says what would be wrong with the resource if it were left as it is now, or gives "".
	OrphanWarning(obj T) string

	// Replacement gives the key of the object that replaces a deleted object, or "". A replacement makes a new resource
	// in Terdut, as a renamed alert source does. The replacement inherits the old record, and deletes the old resource
	// later. An object that wants the same resource is no replacement: Graph.Successor finds such an object.
	Replacement(obj T) string
	// Inherit copies what a successor needs of its predecessor's status. Orphaned says that the predecessor had no right
	// to delete, so the successor must not get one from it.
	Inherit(to, from T, orphaned bool)
	// SuccessorNeedsRecord says that a successor cannot tell from Terdut alone what its predecessor wrote. The object
	// then waits for a successor even if its resource is to stay.
	SuccessorNeedsRecord() bool
	// GracePeriod is the least time for which a resource must stay once its replacement is in place.
	GracePeriod() time.Duration

	// HasChildren says whether the object may have generated other objects in Kubernetes.
	HasChildren(obj T) bool
	// ChildrenWereKept says whether whoever deleted the object asked Kubernetes to keep its children.
	ChildrenWereKept(ctx context.Context, obj T) (bool, error)
	// OrphanChildren lets the generated objects outlive the object.
	OrphanChildren(ctx context.Context, obj T) error
	// DeleteChildren deletes the generated objects, or transfers them to the object's Replacement. ResourceDeleted says
	// whether the object has just deleted something in Terdut.
	DeleteChildren(ctx context.Context, scope converge.Scope, obj T, resourceDeleted bool) error
}

// kindDefaults is a kind that has no children, and whose status holds nothing but its record.
type kindDefaults[T any] struct{}

func (kindDefaults[T]) Migrate(T)                               {}
func (kindDefaults[T]) ExtendRecord(T, *v1alpha1.Record)        {}
func (kindDefaults[T]) ForgetTeam(T)                            {}
func (kindDefaults[T]) OrphanWarning(T) string                  { return "" }
func (kindDefaults[T]) Replacement(T) string                    { return "" }
func (kindDefaults[T]) Inherit(_, _ T, _ bool)                  {}
func (kindDefaults[T]) SuccessorNeedsRecord() bool              { return false }
func (kindDefaults[T]) GracePeriod() time.Duration              { return 0 }
func (kindDefaults[T]) HasChildren(T) bool                      { return false }
func (kindDefaults[T]) OrphanChildren(context.Context, T) error { return nil }

func (kindDefaults[T]) ChildrenWereKept(context.Context, T) (bool, error) { return false, nil }

func (kindDefaults[T]) DeleteChildren(context.Context, converge.Scope, T, bool) error { return nil }
