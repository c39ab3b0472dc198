package refs

import (
	"time"

	"github.com/terdut-operator/terdut-operator/service"
)

// inUseDelay batches the reconciles of an object that is InUse. Without it, a team that is deleted with ten thousand
// switches would count the remaining ones ten thousand times.
const inUseDelay = 250 * time.Millisecond

// EnqueueAfter enqueues one object.
func (g *Graph) EnqueueAfter(kind, key string, delay time.Duration) {
	g.kinds[kind].EnqueueAfter(key, delay)
}

// EnqueueKind enqueues the objects of one kind that have an index key.
func (g *Graph) EnqueueKind(kind string, key IndexKey) {
	for _, obj := range g.ByIndex(kind, key) {
		g.EnqueueAfter(kind, obj.Key(), 0)
	}
}

// Enqueue enqueues the objects of every kind that have an index key.
func (g *Graph) Enqueue(key IndexKey) {
	for kind := range g.kinds {
		g.EnqueueKind(kind, key)
	}
}

// EnqueueViaTeams enqueues the objects of the teams that have an index key. They cannot wait for
// the team's status to change: it may stay the same when a server or a binding changes.
func (g *Graph) EnqueueViaTeams(key IndexKey) {
	for _, team := range g.ByIndex(KindTeam, key) {
		g.Enqueue(ByTeam(team.Key()))
	}
}

// EnqueueServerDependents enqueues every object that leads to a server, but not the server itself.
func (g *Graph) EnqueueServerDependents(server string) {
	for kind := range g.kinds {
		if kind != KindServer {
			g.EnqueueKind(kind, byServer(server))
			g.EnqueueKind(kind, byRemoteServer(server))
		}
	}
	g.EnqueueViaTeams(byServer(server))
}

// EnqueueBlocked enqueues the objects that this one may have been blocking: rivals for its claim,
// and objects whose deletion waits for it.
func (g *Graph) EnqueueBlocked(obj Object) {
	if obj.Managed == nil {
		return
	}
	if obj.Claim != nil {
		rivals := g.mayWant(obj.Kind, claim{team: g.Resolve(obj).TeamIdentity().ID, name: obj.Claim("")})
		if obj.Remote() != nil {
			rivals = append(rivals, g.mayWant(obj.Kind, heldClaim(obj))...)
		}
		for _, rival := range rivals {
			// A Conflict that was reported a moment ago is not in the cache yet.
			mayBeBlocked := service.ClassOf(rival.Ready().Reason) == service.Stalled || g.HasPendingWrites(rival)
			if mayBeBlocked && rival.GetUID() != obj.GetUID() {
				g.EnqueueAfter(rival.Kind, rival.Key(), 0)
			}
		}
	}
	for _, used := range g.dependencies(obj) {
		if used.Deleting() {
			g.EnqueueAfter(used.Kind, used.Key(), inUseDelay)
		}
	}
}
