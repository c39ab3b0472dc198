package operator

import (
	"cmp"
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// probeDelay delays the probe after a failed request, so that one probe covers the failures of many objects.
const probeDelay = time.Second

// managed is the lifecycle of the kinds that write to Terdut. It decides where an object may act and whether it owns its
// resource there, and leaves the rest to the kind's service. Its Finalize is in finalize.go, and move.go has what follows
// from an edit of teamRef.
type managed[T controller.Object[T]] struct {
	*dependencies
	service converge.Service[T]

	// The rest is optional.

	// migrate brings a status that an earlier release stored up to date.
	migrate func(T)
	// extend adds what only this kind has to the object's record.
	extend func(T, *v1alpha1.Record)
	// forget drops what the status says of a team that the object has left. Every kind with a teamRef needs it.
	forget func(T)
	// inherit copies what was applied to the object's successor.
	inherit func(to, from T, orphaned bool)
	// orphanWarning says what is amiss with a resource that is left as it is now, or gives "".
	orphanWarning func(T) string
	// generated is for a kind that generates Kubernetes objects.
	generated generator[T]
}

// generator is a kind whose objects generate others, which give Alertmanager a key.
type generator[T any] interface {
	// Successor gives the key of the object that takes over what Alertmanager has mounted, or "".
	Successor(T) string
	// HasGenerated says whether the status shows that there may be generated objects.
	HasGenerated(T) bool
	// Orphan lets the generated objects outlive this one, and Prune deletes them.
	Orphan(context.Context, T) error
	Prune(ctx context.Context, scope converge.Scope, obj T, keyRevoked bool) error
}

func (m managed[T]) Ensure(ctx context.Context, req *controller.Request[T]) (converge.Result, error) {
	if m.migrate != nil {
		m.migrate(req.Object)
	}
	obj := req.Refs()
	to, err := m.graph.Authorize(obj)
	if err != nil {
		return converge.Result{}, err
	}
	if err := m.checkSameServer(obj, to); err != nil {
		return converge.Result{}, err
	}
	target, err := m.target(obj, to)
	if err != nil {
		return converge.Result{}, err
	}
	if err := m.graph.Acquire(obj, to); err != nil {
		return converge.Result{}, err
	}

	m.follow(req, target)
	m.learnDays(obj, target)
	result, err := m.service.Ensure(ctx, m.scope(req, target), req.Object)
	m.probeIfFailing(target.Server, err)
	if err != nil {
		return result, err
	}
	err = m.clearPrevious(ctx, req, &result)
	return result, err
}

// target gives the server and team that an authorised object acts on, or an error until both are ready for it.
func (m managed[T]) target(obj refs.Object, to refs.Resolved) (converge.Target, error) {
	isNew := obj.Remote() == nil && len(obj.Previous()) == 0
	if isNew && to.Server.DeletionTimestamp != nil {
		return converge.Target{}, converge.Errorf(v1alpha1.ReasonServerNotReady, "TerdutServer %q is being deleted, and takes nothing new", to.Server.Name)
	}
	target, err := m.pool.Target(to.Server, false)
	target.ControllerName, target.Team = refs.ControllerName(to.Server), to.TeamIdentity()
	switch {
	case err != nil, to.Team == nil:
		return target, err
	case target.Team.ID == 0:
		waiting := converge.Errorf(v1alpha1.ReasonTeamNotReady, "%s has no id in Terdut yet; see its conditions", m.graph.Team(to.Team))
		waiting.Routine = isNew // This is normal during `kubectl apply`. If it lasts, the team raises its own warning.
		return target, waiting
	case isNew && to.Team.DeletionTimestamp != nil:
		return target, converge.Errorf(v1alpha1.ReasonTeamNotReady, "%s is being deleted, and takes nothing new", m.graph.Team(to.Team))
	}
	return target, nil
}

func (m managed[T]) scope(req *controller.Request[T], target converge.Target) converge.Scope {
	obj := req.Refs()
	scope := converge.Scope{
		Target: target, Now: req.Now, Interval: m.manager.ResyncInterval, Generation: obj.GetGeneration(), Suspended: obj.Suspend,
		Status: obj.Managed, State: req.State(), Events: &req.Events, Save: req.SaveStatus, Yield: req.Yield,
		Clock: m.manager.Clock,
		OwnedByOther: func(resource v1alpha1.Identity) bool {
			return m.graph.OwnedByOther(obj, target.Server, target.Team.ID, resource)
		},
	}
	scope.DriftCheck, scope.ServerDriftCheck = req.JoinDriftCheck(target.Server, cmp.Or(target.Team.ID, obj.OwnTeamID))
	return scope
}

// probeIfFailing has the server probed soon, if the error suggests that it is down. A server that lacks a right for
// us is up, and so is one that has said when to come back.
func (m managed[T]) probeIfFailing(server string, err error) {
	if kind := terdut.KindOf(err); kind == 0 || kind == terdut.Forbidden {
		return
	}
	if problem := converge.Classify(err); problem.Class() == converge.Failing && problem.NotBefore.IsZero() && m.pool.RequestProbe(server) {
		m.graph.EnqueueAfter(refs.KindServer, server, probeDelay)
	}
}
