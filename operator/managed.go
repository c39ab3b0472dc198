package operator

import (
	"cmp"
	"context"
	"errors"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
)

// managed is the lifecycle of the kinds that write to Terdut. It settles where an object may act
// and whether it is the owner there, and leaves the rest to the kind's service.
type managed[T object[T]] struct {
	service service.Service[T]
	// dependents, if set, gives the objects that a deletion has to wait for.
	dependents func(T) []outline
	// orphan, if set, is called in place of the service's Delete when Terdut is left as it is.
	orphan func(context.Context, T) error
}

func (m managed[T]) Ensure(ctx context.Context, v *visit[T]) (service.Result, error) {
	c, obj := v.c, v.outline()
	at, err := c.authorize(obj)
	if err != nil {
		return service.Result{}, err
	}
	target, err := c.resolve(obj, at)
	if err != nil {
		return service.Result{}, err
	}
	if err := c.stake(v, at); err != nil {
		return service.Result{}, err
	}

	pass := v.pass(target)
	result, err := m.service.Ensure(ctx, pass, v.obj)
	v.absorb(pass, err)
	return result, err
}

func (m managed[T]) Release(ctx context.Context, v *visit[T]) error {
	obj := v.outline()
	if m.dependents != nil {
		if err := v.c.inUse(m.dependents(v.obj)); err != nil {
			return err
		}
	}
	switch applied := obj.remote() != nil; {
	case obj.orphans():
		return deleteFailed(m.leave(ctx, v))
	case applied && v.c.hasHeir(obj):
		v.events = append(v.events, service.Event{Reason: service.EventOrphaned, Message: "Handed over to another object that wants the same"})
		return nil
	case applied:
		return deleteFailed(m.deleteRecorded(ctx, v))
	default:
		return deleteFailed(m.deleteUnrecorded(ctx, v))
	}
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
	byName := at.team != nil && at.teamIdentity().ID == remote.Team.ID && at.teamIdentity().CreatedAt+remote.Team.CreatedAt == ""
	if byName {
		target.Team = at.teamIdentity()
	}
	if err := m.delete(ctx, v, target); err != nil || !byName {
		return err
	}
	if c.teams.unsettled(c.teams.outline(at.team)) && at.team.DeletionTimestamp == nil {
		return service.ErrRetry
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
	// The owner may have just gone, and left its thing in Terdut on purpose.
	lost := obj.ready().Reason == v1alpha1.ReasonConflict
	if lost || obj.claim != nil && len(c.rivals(obj, wantedClaim(obj, at))) > 0 {
		return nil
	}
	target, err := c.resolve(obj, at)
	if err != nil {
		return err
	}
	err = m.delete(ctx, v, target)
	// A route that was absent all along made nothing. One that has just gone may be a proxy's doing.
	if terdut.KindOf(err) == terdut.Absent && obj.ready().Reason == v1alpha1.ReasonUnsupported && obj.remote() == nil {
		return nil
	}
	return err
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

// pass gives the service its view of this visit.
func (v *visit[T]) pass(target service.Target) *service.Pass {
	c, obj := v.c, v.outline()
	v.check = c.pace.check(v.now, target.Server, cmp.Or(target.Team.ID, obj.ownTeamID))

	ready := obj.ready()
	pass := &service.Pass{
		Target:      target,
		Now:         v.now,
		Check:       v.check,
		ServerCheck: c.pace.check(v.now, target.Server, 0),
		Fresh:       !obj.observed() || service.ClassOf(ready.Reason) == service.Failing,
		Suspended:   obj.suspend,
		Status:      obj.managed,
		Memory:      &v.state.memory,
		Save:        v.save,
		Held: func(thing v1alpha1.Identity) bool {
			return c.heldByAnother(obj, target.Server, target.Team.ID, thing)
		},
	}
	if obj.observed() && ready.Reason == v1alpha1.ReasonServerMismatch {
		pass.Standing = ready.Message
	}
	return pass
}

// absorb takes back what the service has to tell, and has the server probed if it seems to be at fault.
func (v *visit[T]) absorb(pass *service.Pass, err error) {
	v.events = append(v.events, pass.Events...)
	if terdut.KindOf(err) == 0 {
		return
	}
	// A server that asks for a pause is up, and has said when to come back.
	if problem := service.Classify(err); problem.Class() == service.Failing && problem.NotBefore.IsZero() {
		v.c.suspect(pass.Server)
	}
}
