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

// managed is the lifecycle of the kinds that write to Terdut. It decides where an object may act and whether it owns
// its resource there, and leaves the rest to the kind. Deletion is in finalize.go, and an edit of teamRef in move.go.
type managed[T controller.Object[T]] struct {
	*dependencies
	kind managedKind[T]
}

func (m managed[T]) Ensure(ctx context.Context, req *controller.Request[T]) (converge.Result, error) {
	m.kind.Migrate(req.Object)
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

	m.followTeam(req, target)
	result, err := m.kind.Ensure(ctx, m.scope(req, target), req.Object)
	m.probeIfFailing(target.Server, err)
	if err != nil {
		return result, err
	}
	err = m.clearPrevious(ctx, req, &result)
	return result, err
}

// target gives the server and team that an authorised object acts on, or an error until both are ready for it.
func (m managed[T]) target(obj refs.Object, to refs.Resolved) (converge.Target, error) {
	target, err := m.pool.Target(to.Server, false)
	target.ControllerName, target.Team = refs.ControllerName(to.Server), to.TeamIdentity()
	if err != nil || to.Team == nil || target.Team.ID != 0 {
		return target, err
	}
	waiting := converge.Errorf(v1alpha1.ReasonTeamNotReady, "%s has no id in Terdut yet; see its conditions", m.graph.Team(to.Team))
	waiting.Routine = len(obj.Places()) == 0 // A new object need not warn of this, since the team does if it lasts.
	return target, waiting
}

func (m managed[T]) scope(req *controller.Request[T], target converge.Target) converge.Scope {
	obj := req.Refs()
	scope := converge.Scope{
		Target: target, Clock: m.manager.Clock, Now: req.Now, Interval: m.manager.ResyncInterval,
		Generation: obj.GetGeneration(), Suspended: obj.Suspend, Status: obj.Managed, State: req.State(),
		Events: &req.Events, Save: req.SaveStatus, Yield: req.Yield,
		OwnedByOther: func(resource v1alpha1.Identity) bool {
			return m.graph.OwnedByOther(obj, target.Server, target.Team.ID, resource)
		},
	}
	scope.DriftCheck, scope.ServerDriftCheck = req.JoinDriftCheck(target.Server, cmp.Or(target.Team.ID, obj.OwnTeamID))
	return scope
}

// probeIfFailing has the server probed soon, if the error suggests that it is down. A server that answers "forbidden",
// or says when to try again, is up.
func (m managed[T]) probeIfFailing(server string, err error) {
	if kind := terdut.KindOf(err); kind == 0 || kind == terdut.Forbidden {
		return
	}
	if problem := converge.Classify(err); problem.Class() == converge.Failing && problem.NotBefore.IsZero() && m.pool.RequestProbe(server) {
		m.graph.EnqueueAfter(refs.KindServer, server, probeDelay)
	}
}
