package operator

import (
	"context"
	"errors"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// Release decides what deleting an object does in Terdut, and holds the finalizer until that is done.
func (m managed[T]) Release(ctx context.Context, v *visit[T]) error {
	obj := v.outline()
	if m.dependents != nil {
		if err := v.c.inUse(m.dependents(v.obj)); err != nil {
			return err
		}
	}
	heir, hasHeir := v.c.heir(obj)
	if hasHeir {
		// Orphan is the way out of any deletion, so it does not wait for an heir whose status is refused.
		if err := m.handOver(ctx, v, heir); errors.Is(err, service.ErrRetry) || err != nil && !obj.orphans() {
			return err
		}
	}
	switch applied := obj.remote() != nil; {
	case obj.orphans():
		return deleteFailed(m.leave(ctx, v))
	case hasHeir, v.c.shared(obj):
		v.events = append(v.events, service.Event{Reason: service.EventOrphaned, Message: "Handed over to another object that wants the same"})
		return nil
	case applied:
		return deleteFailed(m.deleteRecorded(ctx, v))
	default:
		return deleteFailed(m.deleteUnrecorded(ctx, v))
	}
}

// handOver writes what the object knows into its heir's status, so that there is no moment at which
// neither answers for the thing. The write fails if the heir has been deleted meanwhile.
func (m managed[T]) handOver(ctx context.Context, from *visit[T], key string) error {
	c := from.c
	cached, exists := c.get(key)
	if !exists || cached.GetDeletionTimestamp() != nil {
		return service.ErrRetry
	}
	to := c.visit(key, cached)
	defer to.end()

	err := to.catchUp(ctx)
	if err == nil && !to.outline().finalized() {
		err = to.addFinalizer(ctx)
	}
	holder, heir := from.outline(), to.outline()
	if server := c.locate(heir).server; err == nil && server != nil && !c.sameClaim(heldClaim(heir), heldClaim(holder)) {
		if m.inherit != nil {
			m.inherit(to.obj, from.obj)
		}
		heir.managed.GoneUsers = holder.managed.GoneUsers
		// An heir that is deleted before it has adopted the thing must not delete what was to be orphaned.
		if !holder.orphans() {
			remote := *holder.remote()
			remote.Server, remote.ControllerName = server.Name, controllerOf(server)
			heir.managed.Remote, heir.managed.Unlisted = &remote, holder.managed.Unlisted
		}
		err = to.save(ctx)
	}
	if errors.Is(err, errReleased) {
		return service.ErrRetry // It is the heir that is gone.
	}
	return err
}

func (m managed[T]) leave(ctx context.Context, v *visit[T]) error {
	if m.orphan != nil {
		if err := m.orphan(ctx, v.obj); err != nil {
			return err
		}
	}
	if obj := v.outline(); obj.remote() != nil {
		event := service.Event{Reason: service.EventOrphaned, Message: "Left in Terdut as it is"}
		if obj.suspend {
			event.Warning, event.Message = true, event.Message+", since the object is suspended"
		}
		v.events = append(v.events, event)
	}
	return nil
}

// deleteRecorded acts where the status says that the object was applied. It needs no binding and
// no TerdutTeam, which may have gone first.
func (m managed[T]) deleteRecorded(ctx context.Context, v *visit[T]) error {
	c, obj := v.c, v.outline()
	remote := obj.remote()
	server, exists := c.servers.get(remote.Server)
	if !exists {
		return serverNotFound(remote.Server)
	}
	target, err := c.connections.target(server, true)
	if err != nil {
		return err
	}
	target.Team = remote.Team

	// Where the name is all that identifies a team, our own rename must not make it look gone.
	at := c.locate(obj)
	team := at.teamIdentity()
	byName := team.ID != 0 && team.ID == remote.Team.ID && team.CreatedAt == "" && remote.Team.CreatedAt == ""
	if byName {
		target.Team = team
	}
	if err := m.delete(ctx, v, target); err != nil || !byName {
		return err
	}
	if c.teams.unsettled(c.teams.outline(at.team)) && at.team.DeletionTimestamp == nil {
		return service.ErrRetry // It may be halfway through one.
	}
	return nil
}

// deleteUnrecorded is for an object that may have crashed between a create and its status. If it
// could not have created anything, or another object wants the same, it touches nothing.
func (m managed[T]) deleteUnrecorded(ctx context.Context, v *visit[T]) error {
	c, obj := v.c, v.outline()
	at, unauthorized := c.authorize(obj)
	if unauthorized != nil || at.team != nil && at.teamIdentity().ID == 0 {
		return nil //nolint:nilerr // It has no right to look, so there is nothing to wait for.
	}
	if savesFirst(obj) || obj.claim != nil && len(c.rivals(obj, wantedClaim(obj, at))) > 0 {
		return nil
	}
	target, err := c.resolve(obj, at)
	if err != nil {
		return err
	}
	return m.delete(ctx, v, target)
}

// savesFirst says whether the object records a create before it sends it, so that an empty
// status.remote proves that it sent none. That costs a write, and so is only for an object whose
// trouble will not pass by itself: it may never get to look at Terdut, or has lost a claim.
func savesFirst(obj outline) bool {
	reason := obj.ready().Reason
	return reason == v1alpha1.ReasonUnauthorized || service.ClassOf(reason) == service.Stalled
}

func (m managed[T]) delete(ctx context.Context, v *visit[T], target service.Target) error {
	pass := v.pass(target)
	err := m.service.Delete(ctx, pass, v.obj)
	v.absorb(pass, err)
	return err
}

func deleteFailed(err error) error {
	if err == nil || errors.Is(err, service.ErrRetry) || errors.Is(err, errUnprobed) || errors.Is(err, errReleased) {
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
