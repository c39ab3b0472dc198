package operator

import (
	"context"
	"errors"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service"
)

// Finalize decides what deleting an object does in Terdut, and returns an error until that is done.
func (m managed[T]) Finalize(ctx context.Context, req *controller.Request[T]) error {
	obj := req.Refs()
	if err := m.graph.InUse(obj); err != nil {
		return err
	}
	successor := m.graph.Successor(obj)
	if successor != "" {
		if req.Memory().WritePending(req.Now) {
			return service.ErrRetry // The pending write could take effect after the successor has checked the resource.
		}
		err := req.EditOther(ctx, successor, func(to *controller.Request[T]) error { return m.handOver(ctx, req, to) })
		// Orphan must be able to end any deletion, so it does not wait if the successor's status is refused.
		if errors.Is(err, service.ErrRetry) || err != nil && !obj.Orphans() {
			return err
		}
	}
	switch {
	case successor != "", m.graph.Shared(obj):
		req.Events.Event(service.EventOrphaned, "Handed over to another object that wants the same")
		return nil
	case obj.Orphans():
		return deleteFailed(m.leaveInTerdut(ctx, req))
	case obj.Remote() != nil:
		return deleteFailed(m.deleteRecorded(ctx, req))
	default:
		return deleteFailed(m.deleteUnrecorded(ctx, req))
	}
}

// handOver writes what an object has applied into its successor's status, so that the resource is
// never without an owner. The write fails if the successor has been deleted meanwhile.
func (m managed[T]) handOver(ctx context.Context, from, to *controller.Request[T]) error {
	if err := to.AddFinalizer(ctx); err != nil {
		return err
	}
	holder, successor := from.Refs(), to.Refs()
	server := m.graph.Resolve(successor).Server
	if server == nil || m.graph.HoldSameClaim(successor, holder) {
		return nil
	}
	if m.inherit != nil {
		m.inherit(to.Object, from.Object)
	}
	successor.Managed.GoneUsers = holder.Managed.GoneUsers
	// An orphaned resource is not recorded: a successor that is deleted before it has adopted it would delete it.
	if !holder.Orphans() {
		remote := *holder.Remote()
		remote.Server, remote.ControllerName = server.Name, refs.ControllerName(server)
		successor.Managed.Remote, successor.Managed.Unlisted = &remote, holder.Managed.Unlisted
	}
	return to.SaveStatus(ctx)
}

func (m managed[T]) leaveInTerdut(ctx context.Context, req *controller.Request[T]) error {
	if m.orphan != nil {
		if err := m.orphan(ctx, req.Object); err != nil {
			return err
		}
	}
	if obj := req.Refs(); obj.Remote() != nil && obj.Suspend {
		req.Events.Warning(service.EventOrphaned, "Left in Terdut as it is, since the object is suspended")
	} else if obj.Remote() != nil {
		req.Events.Event(service.EventOrphaned, "Left in Terdut as it is")
	}
	return nil
}

// deleteRecorded deletes what status.remote points to. It needs neither the binding nor the
// TerdutTeam, which may have been deleted first.
func (m managed[T]) deleteRecorded(ctx context.Context, req *controller.Request[T]) error {
	obj := req.Refs()
	remote := obj.Remote()
	server := m.graph.Server(remote.Server)
	if server == nil {
		return refs.ServerNotFound(remote.Server)
	}
	target, err := m.pool.Target(server, true)
	if err != nil {
		return err
	}
	target.ControllerName, target.Team = refs.ControllerName(server), remote.Team

	// Without creation times a team is recognised by its name. Take that from the TerdutTeam, which
	// may have renamed the team since, or the team would look gone.
	to := m.graph.Resolve(obj)
	team := to.TeamIdentity()
	byName := team.ID != 0 && team.ID == remote.Team.ID && team.CreatedAt == "" && remote.Team.CreatedAt == ""
	if byName {
		target.Team = team
	}
	if err := m.delete(ctx, req, target); err != nil || !byName {
		return err
	}
	if m.graph.HasPendingWrites(m.graph.Team(to.Team)) && to.Team.DeletionTimestamp == nil {
		return service.ErrRetry // The team may be in the middle of a rename, so "not found" proves nothing yet.
	}
	return nil
}

// deleteUnrecorded handles an object with no status.remote, since the operator may have crashed between
// a create and the status write. If the object cannot have created anything, or another object wants
// the same resource, it deletes nothing.
func (m managed[T]) deleteUnrecorded(ctx context.Context, req *controller.Request[T]) error {
	obj := req.Refs()
	to, unauthorized := m.graph.Authorize(obj)
	// The loser of a claim has created nothing, and what matches its spec is the winner's.
	lostClaim := obj.Ready().Reason == v1alpha1.ReasonConflict
	if unauthorized != nil || to.Team != nil && to.TeamIdentity().ID == 0 || lostClaim || m.graph.HasRivals(obj, to) {
		return nil //nolint:nilerr // An object that may not look in Terdut has nothing to wait for.
	}
	target, err := m.target(obj, to)
	if err == nil {
		err = m.delete(ctx, req, target)
	}
	if savesBeforeCreate(obj) && !errors.Is(err, service.ErrRetry) {
		return nil // Any create since the object became stuck would be in status.remote, so do not wait for Terdut.
	}
	return err
}

func (m managed[T]) delete(ctx context.Context, req *controller.Request[T], target service.Target) error {
	err := m.service.Delete(ctx, m.scope(req, target), req.Object)
	m.probeIfFailing(target.Server, err)
	return err
}

// deleteFailed gives a failure the reason DeleteFailed and adds advice. Retries and waits are returned unchanged.
func deleteFailed(err error) error {
	if err == nil || errors.Is(err, service.ErrRetry) || errors.Is(err, controller.ErrFinalized) {
		return err
	}
	cause := service.Classify(err)
	if cause.Reason == v1alpha1.ReasonChildNotReady || cause.Reason == v1alpha1.ReasonDeleteFailed {
		return cause
	}
	failed := service.Errorf(v1alpha1.ReasonDeleteFailed, "cannot confirm the deletion: %s. To leave Terdut as it is, set spec.deletionPolicy to Orphan", cause)
	failed.NotBefore = cause.NotBefore
	return failed
}
