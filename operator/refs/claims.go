package refs

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// claim is a resource in Terdut that only one object may manage.
type claim struct {
	server string
	team   int64
	name   string
}

type objectName struct{ kind, key string }

// acquisition is a claim that Acquire has given to an object. It covers the time until that object's
// status can show the claim.
type acquisition struct {
	uid   types.UID
	claim claim
}

// claimant is an authorised object that wants a claim.
type claimant struct {
	key string
	// holds says that the object's status shows the resource, and acquired that Acquire has given it the claim.
	holds, deleting, acquired bool
	created                   time.Time
}

// owner chooses among the claimants. In this order, it prefers one that holds the resource, one that is not being
// deleted, one that has acquired the claim, and the oldest.
func owner(claimants []claimant) claimant {
	rank := map[bool]int{true: 0, false: 1}
	return slices.MinFunc(claimants, func(a, b claimant) int {
		return cmp.Or(rank[a.holds]-rank[b.holds], rank[!a.deleting]-rank[!b.deleting], rank[a.acquired]-rank[b.acquired],
			a.created.Compare(b.created), cmp.Compare(a.key, b.key))
	})
}

func wantedClaim(obj Object, to Resolved) claim {
	return claim{server: to.Server.Name, team: to.TeamIdentity().ID, name: obj.Claim(to.Server.Spec.ClusterName)}
}

// heldClaim gives the claim that the object's status shows, or zero.
func heldClaim(obj Object) claim {
	if obj.Remote() == nil {
		return claim{}
	}
	return recordedClaim(obj, *obj.Remote())
}

func recordedClaim(obj Object, record v1alpha1.Remote) claim {
	recorded := claim{server: record.Server, team: record.Team.ID, name: record.Name}
	if !obj.Renames {
		recorded.name = obj.Claim("")
	}
	return recorded
}

func (g *Graph) sameClaim(a, b claim) bool {
	return a.team == b.team && a.name == b.name && g.SameServer(a.server, b.server)
}

// SameServer compares endpoints, since two TerdutServer objects may lead to one server.
func (g *Graph) SameServer(a, b string) bool {
	endpoint := func(name string) (normal string) {
		if server := g.Server(name); server != nil {
			normal, _ = terdut.NormalizeEndpoint(server.Spec.Endpoint)
		}
		return normal
	}
	return a == b || endpoint(a) != "" && endpoint(a) == endpoint(b)
}

// rivals gives the other objects that want a claim. An object that is being deleted counts for as long as it holds the
// resource, whatever its spec says, so that it can transfer its record.
func (g *Graph) rivals(obj Object, wanted claim) []Object {
	return slices.DeleteFunc(g.mayWant(obj.Kind, wanted), func(other Object) bool {
		switch {
		case other.GetUID() == obj.GetUID():
			return true
		case other.Deleting():
			return !other.HasFinalizer() || !g.sameClaim(heldClaim(other), wanted)
		default:
			to, err := g.Authorize(other)
			return err != nil || other.Team != nil && to.TeamIdentity().ID == 0 || !g.sameClaim(wantedClaim(other, to), wanted)
		}
	})
}

// mayWant gives the candidates for a claim, from the index. Several TerdutTeams may lead to the claim's team.
func (g *Graph) mayWant(kind string, c claim) []Object {
	objects := g.ByIndex(kind, byReleased(c))
	if c.team == 0 {
		return append(objects, g.ByIndex(kind, byClaim("", c.name))...)
	}
	for _, team := range g.ByIndex(KindTeam, ByID(c.team)) {
		objects = append(objects, g.ByIndex(kind, byClaim(team.Key(), c.name))...)
	}
	return objects
}

// Acquire returns nil if the object owns the resource that it wants. Otherwise it returns a Conflict
// that names the owner, and takes that resource out of the object's status.
func (g *Graph) Acquire(obj Object, to Resolved) error {
	if obj.Claim == nil {
		return nil
	}
	wanted, name := wantedClaim(obj, to), objectName{obj.Kind, obj.Key()}

	// The lock covers both the search and the decision, or two new objects could each miss the other.
	g.mu.Lock()
	defer g.mu.Unlock()
	var claimants []claimant
	for _, o := range append(g.rivals(obj, wanted), obj) {
		earlier := g.acquired[objectName{o.Kind, o.Key()}]
		claimants = append(claimants, claimant{
			key: o.Key(), holds: g.sameClaim(heldClaim(o), wanted), deleting: o.Deleting(),
			acquired: earlier.uid == o.GetUID() && g.sameClaim(earlier.claim, wanted), created: o.GetCreationTimestamp().Time,
		})
	}
	winner := owner(claimants)
	delete(g.acquired, name)
	if winner.key == name.key {
		if !winner.holds {
			g.acquired[name] = acquisition{uid: obj.GetUID(), claim: wanted}
		}
		return nil
	}

	if g.sameClaim(heldClaim(obj), wanted) {
		obj.Managed.Remote = nil // Otherwise the loser could later rename or delete the owner's resource.
	}
	if winner.deleting {
		return converge.Await(v1alpha1.ReasonConflict, time.Time{}, "%s %s is being deleted, and has yet to hand this over", obj.Kind, winner.key)
	}
	advice := "delete one of the two"
	if obj.Renames {
		advice += ", or give one another spec.name"
	}
	return converge.Errorf(v1alpha1.ReasonConflict, "%s %s already manages this in Terdut; %s", obj.Kind, winner.key, advice)
}

// Forget drops what an object has acquired, when it is gone or belongs to another instance.
func (g *Graph) Forget(kind, key string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.acquired, objectName{kind, key})
}

// OwnedByOther says whether the status of another object shows the resource, and that object may still act on it.
func (g *Graph) OwnedByOther(obj Object, server string, team int64, resource v1alpha1.Identity) bool {
	return slices.ContainsFunc(g.ByIndex(obj.Kind, ByID(resource.ID)), func(other Object) bool {
		remote := other.Remote()
		if other.Claim == nil || other.GetUID() == obj.GetUID() ||
			remote.Team.ID != team || !converge.Same(remote.Identity, resource) || !g.SameServer(remote.Server, server) {
			return false
		}
		// A finalized object owns nothing. Two that are both being deleted must not each leave the work to the other.
		gaveUp := other.Deleting() && (!other.HasFinalizer() || obj.Deleting())
		to, err := g.Authorize(other)
		leaving := to.TeamIdentity().ID != 0 && to.TeamIdentity().ID != team
		return err == nil && !gaveUp && !leaving
	})
}
