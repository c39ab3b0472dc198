package refs

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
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

// owner prefers the claimant that holds the resource. If two do, the one that is being deleted has
// handed over to the other. Next comes the one that acquired the claim, and then the oldest.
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
	remote := obj.Remote()
	if remote == nil {
		return claim{}
	}
	held := claim{server: remote.Server, team: remote.Team.ID, name: remote.Name}
	if !obj.Renames {
		held.name = obj.Claim("")
	}
	return held
}

func (g *Graph) sameClaim(a, b claim) bool {
	return a.team == b.team && a.name == b.name && g.sameServer(a.server, b.server)
}

// HoldSameClaim says whether the statuses of two objects show the same claim.
func (g *Graph) HoldSameClaim(a, b Object) bool { return g.sameClaim(heldClaim(a), heldClaim(b)) }

// sameServer compares endpoints, since two TerdutServer objects may lead to one server.
func (g *Graph) sameServer(a, b string) bool {
	endpoint := func(name string) (normal string) {
		if server := g.Server(name); server != nil {
			normal, _ = terdut.NormalizeEndpoint(server.Spec.Endpoint)
		}
		return normal
	}
	return a == b || endpoint(a) != "" && endpoint(a) == endpoint(b)
}

// HasRivals says whether another authorised object wants the same resource as this one.
func (g *Graph) HasRivals(obj Object, to Resolved) bool {
	return obj.Claim != nil && len(g.rivals(obj, wantedClaim(obj, to))) > 0
}

func (g *Graph) rivals(obj Object, wanted claim) []Object {
	return slices.DeleteFunc(g.mayWant(obj.Kind, wanted), func(other Object) bool { return other.GetUID() == obj.GetUID() || !g.wants(other, wanted) })
}

// mayWant searches for a claim's name, in every TerdutTeam that leads to its team.
func (g *Graph) mayWant(kind string, c claim) (objects []Object) {
	if c.team == 0 {
		return g.ByIndex(kind, byClaim("", c.name))
	}
	for _, team := range g.ByIndex(KindTeam, ByID(c.team)) {
		objects = append(objects, g.ByIndex(kind, byClaim(team.Key(), c.name))...)
	}
	return objects
}

func (g *Graph) wants(obj Object, wanted claim) bool {
	to := g.Resolve(obj)
	waitsForTeam := obj.Team != nil && to.TeamIdentity().ID == 0
	if to.Server == nil || waitsForTeam || !g.sameClaim(wantedClaim(obj, to), wanted) {
		return false
	}
	_, err := g.Authorize(obj)
	// An object that is being deleted wants only what it still holds.
	return err == nil && (!obj.Deleting() || obj.HasFinalizer() && g.sameClaim(heldClaim(obj), wanted))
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
	if winner.key == name.key {
		if delete(g.acquired, name); !winner.holds {
			g.acquired[name] = acquisition{uid: obj.GetUID(), claim: wanted}
		}
		return nil
	}

	delete(g.acquired, name)
	if g.sameClaim(heldClaim(obj), wanted) {
		obj.Managed.Remote = nil // Otherwise the loser could later rename or delete the owner's resource.
	}
	advice := "delete one of the two"
	if obj.Renames {
		advice += ", or give one another spec.name"
	}
	return service.Errorf(v1alpha1.ReasonConflict, "%s %s already manages this in Terdut; %s", obj.Kind, winner.key, advice)
}

// Forget drops what an object has acquired, when it is gone or belongs to another instance.
func (g *Graph) Forget(kind, key string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.acquired, objectName{kind, key})
}

// OwnedByOther says whether the status of another authorised object shows the resource.
func (g *Graph) OwnedByOther(obj Object, server string, team int64, resource v1alpha1.Identity) bool {
	return slices.ContainsFunc(g.ByIndex(obj.Kind, ByID(resource.ID)), func(other Object) bool {
		remote := other.Remote()
		same := remote.Team.ID == team && service.Same(remote.Identity, resource) && g.sameServer(remote.Server, server)
		// A finalized object owns nothing. Two that are both being deleted must not each leave the work to the other.
		gaveUp := other.Deleting() && (!other.HasFinalizer() || obj.Deleting())
		if !same || gaveUp || other.Claim == nil || other.GetUID() == obj.GetUID() {
			return false
		}
		_, err := g.Authorize(other)
		return err == nil
	})
}

// Successor gives the key of the object that will own this one's resource once it is deleted, or "".
func (g *Graph) Successor(obj Object) string {
	if obj.Claim == nil || obj.Remote() == nil {
		return ""
	}
	held := heldClaim(obj)
	var claimants []claimant
	for _, rival := range g.rivals(obj, held) {
		remote, holds := rival.Remote(), g.sameClaim(heldClaim(rival), held)
		// A rival with a resource of its own will rename that one, and would leave ours behind.
		renaming := remote != nil && remote.Name != "" && (!holds || remote.ID != obj.Remote().ID)
		if !rival.Deleting() && !renaming {
			claimants = append(claimants, claimant{key: rival.Key(), holds: holds, created: rival.GetCreationTimestamp().Time})
		}
	}
	if len(claimants) == 0 {
		return ""
	}
	return owner(claimants).key
}

// Shared says whether another object's status shows this one's resource too.
func (g *Graph) Shared(obj Object) bool {
	remote := obj.Remote()
	return obj.Claim != nil && remote != nil && remote.ID != 0 && g.OwnedByOther(obj, remote.Server, remote.Team.ID, remote.Identity)
}
