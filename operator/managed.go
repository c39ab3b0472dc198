package operator

import (
	"cmp"
	"context"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
)

// managed is the lifecycle of the kinds that write to Terdut. It settles where an object may act
// and whether it is the owner there, and leaves the rest to the kind's service. Its deletion is in
// release.go.
type managed[T object[T]] struct {
	service service.Service[T]
	// dependents, if set, gives the objects that a deletion has to wait for.
	dependents func(T) []outline
	// inherit, if set, copies the history of an object that hands over to another.
	inherit func(to, from T)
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
		SaveFirst:   savesFirst(obj),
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
