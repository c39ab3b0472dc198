package refs

import "time"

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

// EnqueueBlocked enqueues the objects that may be waiting for this one: rivals for its claim, which include a
// predecessor that waits for a successor, and objects that are InUse.
func (g *Graph) EnqueueBlocked(obj Object) {
	if obj.Managed == nil {
		return
	}
	if obj.Claim != nil {
		var rivals []Object
		if obj.Remote() != nil {
			rivals = g.mayWant(obj.Kind, heldClaim(obj))
		}
		if to := g.Resolve(obj); to.Server != nil && wantedClaim(obj, to) != heldClaim(obj) {
			rivals = append(rivals, g.mayWant(obj.Kind, wantedClaim(obj, to))...)
		}
		for _, rival := range rivals {
			if rival.GetUID() != obj.GetUID() {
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
