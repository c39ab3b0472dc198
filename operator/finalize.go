package operator

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Finalize decides what deleting an object does in Terdut, and returns an error until that is done. It goes by the
// records in the status alone. Each is transferred to a successor, left as it is, or deleted.
func (m managed[T]) Finalize(ctx context.Context, req *controller.Request[T]) error {
	m.kind.Migrate(req.Object)
	obj, records := req.Refs(), recordsOf(m.kind, req.Refs())
	hasMade := slices.ContainsFunc(records, func(record v1alpha1.Record) bool { return !converge.MadeNothing(record) })
	hasMade = hasMade || m.kind.HasChildren(req.Object) // After a database reset there are children, and no record.

	orphan, cause := obj.Orphans(), ""
	if hasMade && !orphan {
		var err error
		if cause, err = m.orphanCause(ctx, req); err != nil {
			return deleteFailed(err)
		}
		orphan = cause != ""
	}
	if hasMade && !orphan {
		if err := m.inUse(req); err != nil {
			return err
		}
	}

	var left []v1alpha1.Record
	for _, record := range records {
		transferred, err := m.transfer(ctx, req, record, orphan)
		if err != nil {
			return err
		}
		if !transferred && !converge.MadeNothing(record) {
			left = append(left, record)
		}
	}
	due := req.Object.GetDeletionTimestamp().Time
	if len(left) > 0 && (!orphan || m.kind.SuccessorNeedsRecord() && cause != causeCRD) && m.graph.MayGetSuccessor(obj) {
		due = due.Add(m.successorWait)
		if req.Now.Before(due) {
			return m.awaitSuccessor(due, orphan)
		}
	}
	switch {
	case orphan:
		return deleteFailed(m.leave(ctx, req, cause, len(left) > 0))
	case hasMade:
		return deleteFailed(m.deleteAll(ctx, req, left, due))
	default:
		return nil
	}
}

// orphanCause says why an object is to be orphaned although its deletionPolicy is Delete, or gives "".
func (m managed[T]) orphanCause(ctx context.Context, req *controller.Request[T]) (string, error) {
	if cause, err := m.collateralCause(ctx, req.Refs()); cause != "" || err != nil {
		return cause, err
	}
	if kept, err := m.kind.ChildrenWereKept(ctx, req.Object); !kept {
		return "", err
	}
	return "It was deleted with --cascade=orphan, so its deletionPolicy does not apply", nil
}

// keepIt is the advice of a deletion that waits. Kubernetes cannot take a deletion back, so the object has to go first.
const keepIt = "To keep this in Terdut, set spec.deletionPolicy to Orphan, and apply the object again once it has gone"

func (m managed[T]) awaitSuccessor(due time.Time, orphan bool) error {
	waiting := converge.Await(v1alpha1.ReasonDeleting, due, "waiting %s for another object to take over, as in a rename", m.successorWait)
	if !orphan {
		waiting.Message += ". " + keepIt
	}
	return waiting
}

// recordsOf gives the object's records: the one in status.remote, if any, and then those in status.previous.
func recordsOf[T any](kind managedKind[T], obj refs.Object) []v1alpha1.Record {
	status := obj.Managed
	if status.Remote == nil {
		return status.Previous
	}
	present := converge.RecordOf(status)
	kind.ExtendRecord(obj.Object.(T), &present)
	return append([]v1alpha1.Record{present}, status.Previous...)
}

// inUse returns an error while other objects would lose something that they need. They lose nothing if the resource is
// about to pass to a successor.
func (m managed[T]) inUse(req *controller.Request[T]) error {
	obj, remote := req.Refs(), req.Refs().Remote()
	if remote == nil || m.graph.Successor(obj, *remote) != "" || m.graph.Shared(obj, *remote) ||
		m.kind.Replacement(req.Object) != "" {
		return nil
	}
	return m.graph.InUse(obj, keepIt)
}

// leave lets all that the object made outlive it.
func (m managed[T]) leave(ctx context.Context, req *controller.Request[T], cause string, anyLeft bool) error {
	if err := m.kind.OrphanChildren(ctx, req.Object); err != nil {
		return err
	}
	if cause != "" {
		req.Events.Event(converge.EventOrphaned, cause)
	}
	if !anyLeft {
		return nil
	}
	m.warnOfOrphan(req)
	if req.Refs().Suspend {
		req.Events.Warning(converge.EventOrphaned, "Left in Terdut as it is, since the object is suspended")
	} else {
		req.Events.Event(converge.EventOrphaned, "Left in Terdut as it is")
	}
	return nil
}

func (m managed[T]) warnOfOrphan(req *controller.Request[T]) {
	if warning := m.kind.OrphanWarning(req.Object); warning != "" {
		req.Events.Warning(converge.EventOrphaned, warning)
	}
}

// deleteAll deletes the resources of the records, and then the object's children.
func (m managed[T]) deleteAll(ctx context.Context, req *controller.Request[T], records []v1alpha1.Record, due time.Time) error {
	for _, record := range records {
		record.DeleteAt = metav1.NewTime(due)
		if err := m.delete(ctx, req, record); err != nil {
			return err
		}
	}
	return m.kind.DeleteChildren(ctx, m.scope(req, converge.Target{}), req.Object, len(records) > 0)
}

// delete needs neither the binding nor the TerdutTeam, which may have been deleted first.
func (m managed[T]) delete(ctx context.Context, req *controller.Request[T], record v1alpha1.Record) error {
	server := m.graph.Server(record.Server)
	if server == nil {
		return refs.ServerNotFound(record.Server)
	}
	target, err := m.pool.Target(server, true)
	if err != nil {
		return err
	}
	team, renaming := m.graph.RecordedTeam(req.Refs(), record.Team)
	target.ControllerName, target.Team = refs.ControllerName(server), team
	err = m.kind.Delete(ctx, m.scope(req, target), req.Object, record)
	m.probeIfFailing(target.Server, err)
	if err == nil && renaming() {
		return converge.ErrRetry // A rename in progress makes the team look gone, so Delete may have done nothing.
	}
	return err
}

// deleteFailed gives a failure, if there is one, the reason DeleteFailed and adds advice.
// Retries and routine waits are returned unchanged.
func deleteFailed(err error) error {
	if err == nil || errors.Is(err, converge.ErrRetry) || errors.Is(err, controller.ErrFinalized) {
		return err
	}
	cause := converge.Classify(err)
	if cause.Routine || cause.Reason == v1alpha1.ReasonDeleteFailed {
		return cause
	}
	failed := converge.Errorf(v1alpha1.ReasonDeleteFailed, "cannot confirm the deletion: %s. To leave Terdut as it is, set spec.deletionPolicy to Orphan", cause)
	failed.NotBefore = cause.NotBefore
	return failed
}
