package operator

import (
	"cmp"
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/operator/connection"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service"
)

// probeDelay delays the probe after a failed request, so that one probe covers the failures of many objects.
const probeDelay = time.Second

// managed is the lifecycle of the kinds that write to Terdut. It decides where an object may act and whether it owns its
// resource there, and leaves the rest to the kind's service. Its Finalize is in finalize.go.
type managed[T controller.Object[T]] struct {
	graph   *refs.Graph
	pool    *connection.Pool
	service service.Service[T]
	// inherit, if set, copies the record of what was applied to the object's successor.
	inherit func(to, from T)
	// orphan, if set, is called in place of the service's Delete when Terdut is left as it is.
	orphan func(context.Context, T) error
}

func (m managed[T]) Ensure(ctx context.Context, req *controller.Request[T]) (service.Result, error) {
	obj := req.Refs()
	to, err := m.graph.Authorize(obj)
	if err != nil {
		return service.Result{}, err
	}
	target, err := m.target(obj, to)
	if err != nil {
		return service.Result{}, err
	}
	if err := m.graph.Acquire(obj, to); err != nil {
		return service.Result{}, err
	}
	result, err := m.service.Ensure(ctx, m.scope(req, target), req.Object)
	m.probeIfFailing(target.Server, err)
	return result, err
}

// target gives the server and team that an authorised object acts on, or an error until both are ready for it.
func (m managed[T]) target(obj refs.Object, to refs.Resolved) (service.Target, error) {
	isNew := obj.Remote() == nil && !obj.Deleting()
	if isNew && to.Server.DeletionTimestamp != nil {
		return service.Target{}, service.Errorf(v1alpha1.ReasonServerNotReady, "TerdutServer %q is being deleted, and takes nothing new", to.Server.Name)
	}
	target, err := m.pool.Target(to.Server, obj.Deleting())
	target.ControllerName, target.Team = refs.ControllerName(to.Server), to.TeamIdentity()
	switch {
	case err != nil, to.Team == nil:
		return target, err
	case target.Team.ID == 0:
		return target, service.Errorf(v1alpha1.ReasonTeamNotReady, "%s has no id in Terdut yet; see its conditions", m.graph.Team(to.Team))
	case isNew && to.Team.DeletionTimestamp != nil:
		return target, service.Errorf(v1alpha1.ReasonTeamNotReady, "%s is being deleted, and takes nothing new", m.graph.Team(to.Team))
	}
	return target, nil
}

func (m managed[T]) scope(req *controller.Request[T], target service.Target) service.Scope {
	obj := req.Refs()
	ready := obj.Ready()
	input := service.Input{
		Target: target, Now: req.Now, Suspended: obj.Suspend, SaveBeforeCreate: savesBeforeCreate(obj),
		StartFresh: !obj.Observed() || service.ClassOf(ready.Reason) == service.Failing,
	}
	input.DriftCheck, input.ServerDriftCheck = req.JoinDriftCheck(target.Server, cmp.Or(target.Team.ID, obj.OwnTeamID))
	if obj.Observed() && ready.Reason == v1alpha1.ReasonServerMismatch {
		input.ReportedMismatch = ready.Message
	}
	return service.Scope{Input: input, Events: &req.Events, State: service.State{
		Status: obj.Managed, Memory: req.Memory(), Save: req.SaveStatus,
		OwnedByOther: func(resource v1alpha1.Identity) bool {
			return m.graph.OwnedByOther(obj, target.Server, target.Team.ID, resource)
		},
	}}
}

// savesBeforeCreate says whether the object records a create before it sends it, so that an empty
// status.remote proves that it sent none. That costs a write, so it is done only for an object that
// needs a person's help: such an object may never be able to look in Terdut for what it created.
func savesBeforeCreate(obj refs.Object) bool {
	reason := obj.Ready().Reason
	return reason == v1alpha1.ReasonUnauthorized || service.ClassOf(reason) == service.Stalled
}

// probeIfFailing has the server probed soon, if the error suggests that it is down. A server that
// answers with Retry-After is up, and has said when to come back.
func (m managed[T]) probeIfFailing(server string, err error) {
	if terdut.KindOf(err) == 0 {
		return
	}
	if problem := service.Classify(err); problem.Class() == service.Failing && problem.NotBefore.IsZero() && m.pool.RequestProbe(server) {
		m.graph.EnqueueAfter(refs.KindServer, server, probeDelay)
	}
}
