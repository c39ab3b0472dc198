package operator

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Finalize decides what deleting an object does in Terdut, and returns an error until that is done. It goes by the
// records in the status alone. Each is handed to a successor, left as it is, or deleted.
func (m managed[T]) Finalize(ctx context.Context, req *controller.Request[T]) error {
	if m.migrate != nil {
		m.migrate(req.Object)
	}
	obj, records := req.Refs(), m.records(req.Refs())
	hasMade := slices.ContainsFunc(records, func(record v1alpha1.Record) bool { return !converge.MadeNothing(record) })
	hasMade = hasMade || m.generated != nil && m.generated.HasGenerated(req.Object) // A database reset leaves those.
	orphan, inUse := obj.Orphans(), m.inUse(obj)
	if inUse != nil || hasMade && !orphan {
		collateral, err := m.collateralCause(ctx, obj)
		if err != nil {
			return deleteFailed(err)
		}
		if collateral != "" {
			orphan, inUse = true, nil
			req.Events.Event(converge.EventOrphaned, collateral)
		}
	}
	if inUse != nil {
		return inUse
	}

	var left []v1alpha1.Record
	for _, record := range records {
		handedOver, err := m.handOver(ctx, req, record, orphan)
		if err != nil {
			return err
		}
		if !handedOver && !converge.MadeNothing(record) {
			left = append(left, record)
		}
	}
	switch {
	case orphan:
		return deleteFailed(m.leave(ctx, req, len(left) > 0))
	case !hasMade:
		return nil
	default:
		return deleteFailed(m.deleteAll(ctx, req, left))
	}
}

// records gives all that the object has a record of, its present place first.
func (m managed[T]) records(obj refs.Object) []v1alpha1.Record {
	status := obj.Managed
	if status.Remote == nil {
		return status.Previous
	}
	present := converge.RecordOf(status)
	if m.extend != nil {
		m.extend(obj.Object.(T), &present)
	}
	return append([]v1alpha1.Record{present}, status.Previous...)
}

// inUse does not hold up a hand-over, since the team or the user then stays.
func (m managed[T]) inUse(obj refs.Object) error {
	if remote := obj.Remote(); remote != nil && (m.graph.Successor(obj, *remote) != "" || m.graph.Shared(obj, *remote)) {
		return nil
	}
	return m.graph.InUse(obj)
}

// leave lets all that the object made outlive it.
func (m managed[T]) leave(ctx context.Context, req *controller.Request[T], anyLeft bool) error {
	if m.generated != nil {
		if err := m.generated.Orphan(ctx, req.Object); err != nil {
			return err
		}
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
	if m.orphanWarning == nil {
		return
	}
	if warning := m.orphanWarning(req.Object); warning != "" {
		req.Events.Warning(converge.EventOrphaned, warning)
	}
}

// deleteAll deletes the records, once a successor has had its time to appear, and then what the object generated.
func (m managed[T]) deleteAll(ctx context.Context, req *controller.Request[T], records []v1alpha1.Record) error {
	due := req.Object.GetDeletionTimestamp().Add(m.successorWait)
	if len(records) > 0 && req.Now.Before(due) {
		return converge.Await(v1alpha1.ReasonDeleting, due, "waiting %s for another object to take over, as in a rename", m.successorWait)
	}
	for _, record := range records {
		record.DeleteAt = metav1.NewTime(due)
		if err := m.delete(ctx, req, record); err != nil {
			return err
		}
	}
	if m.generated == nil {
		return nil
	}
	return m.generated.Prune(ctx, m.scope(req, converge.Target{}), req.Object, len(records) > 0)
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
	target.ControllerName, target.Team = refs.ControllerName(server), record.Team

	// Without creation times a team is recognised by its name. Take that from the TerdutTeam, which
	// may have renamed the team since, or the team would look gone.
	to := m.graph.Resolve(req.Refs())
	team := to.TeamIdentity()
	byName := team.ID != 0 && team.ID == record.Team.ID && team.CreatedAt == "" && record.Team.CreatedAt == ""
	if byName {
		target.Team = team
	}
	err = m.service.Delete(ctx, m.scope(req, target), req.Object, record)
	m.probeIfFailing(target.Server, err)
	if err == nil && byName && m.graph.StatusNotCached(m.graph.Team(to.Team)) && to.Team.DeletionTimestamp == nil {
		return converge.ErrRetry // The team may be in the middle of a rename, so "not found" proves nothing yet.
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
