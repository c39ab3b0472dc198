package operator

import (
	"cmp"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
)

// claim is something in Terdut that only one object may stand for.
type claim struct {
	server string
	team   int64
	name   string
}

// claimant is an authorised object that wants a claim.
type claimant struct {
	key string
	// holds says that its status shows the thing, and granted that it has been told to go ahead,
	// which covers the moment before its status can.
	holds, granted bool
	created        time.Time
}

// owner is the one that holds the claim, or else the one that was let in first, or else the oldest.
func owner(claimants []claimant) claimant {
	trueFirst := func(a, b bool) int {
		rank := map[bool]int{true: 0, false: 1}
		return rank[a] - rank[b]
	}
	return slices.MinFunc(claimants, func(a, b claimant) int {
		return cmp.Or(trueFirst(a.holds, b.holds), trueFirst(a.granted, b.granted), a.created.Compare(b.created), cmp.Compare(a.key, b.key))
	})
}

func wantedClaim(obj outline, at place) claim {
	return claim{server: at.server.Name, team: at.teamIdentity().ID, name: obj.claim(at.server.Spec.ClusterName)}
}

// heldClaim is what the object's status shows, or zero.
func heldClaim(obj outline) claim {
	remote := obj.remote()
	if remote == nil {
		return claim{}
	}
	held := claim{server: remote.Server, team: remote.Team.ID, name: remote.Name}
	if !obj.renames {
		held.name = obj.claim("")
	}
	return held
}

// sameClaim goes by endpoint, since two TerdutServer objects may lead to one server.
func (o *operator) sameClaim(a, b claim) bool {
	return a.team == b.team && a.name == b.name && o.sameServer(a.server, b.server)
}

func (o *operator) sameServer(a, b string) bool {
	if a == b {
		return true
	}
	endpoint := func(name string) (normal string) {
		if server, ok := o.servers.get(name); ok {
			normal, _ = terdut.NormalizeEndpoint(server.Spec.Endpoint)
		}
		return normal
	}
	return endpoint(a) != "" && endpoint(a) == endpoint(b)
}

// rivals gives the other authorised objects that want a claim. One that is being deleted wants
// only what it holds.
func (c *controller[T]) rivals(obj outline, wanted claim) []outline {
	return slices.DeleteFunc(c.about(claimTopic(wanted.name)), func(other outline) bool {
		if other.GetUID() == obj.GetUID() {
			return true
		}
		at := c.locate(other)
		if at.server == nil || !c.sameClaim(wantedClaim(other, at), wanted) || other.team != nil && wanted.team == 0 {
			return true
		}
		_, err := c.authorize(other)
		holds := other.finalized() && c.sameClaim(heldClaim(other), wanted)
		return err != nil || other.deleting() && !holds
	})
}

// stake lets the object go ahead if the claim is its own, and otherwise names the owner.
func (c *controller[T]) stake(v *visit[T], at place) error {
	obj := v.outline()
	if obj.claim == nil {
		return nil
	}
	wanted := wantedClaim(obj, at)

	// One lock over looking and granting, or two newcomers could each miss the other.
	c.mu.Lock()
	defer c.mu.Unlock()
	var claimants []claimant
	for _, o := range append(c.rivals(obj, wanted), obj) {
		s := c.states[o.key()]
		claimants = append(claimants, claimant{
			key:     o.key(),
			holds:   c.sameClaim(heldClaim(o), wanted),
			granted: s != nil && s.uid == o.GetUID() && c.sameClaim(s.granted, wanted),
			created: o.GetCreationTimestamp().Time,
		})
	}
	winner := owner(claimants)
	if winner.key == v.key {
		v.state.granted = wanted
		return nil
	}

	v.state.granted = claim{}
	if c.sameClaim(heldClaim(obj), wanted) {
		obj.managed.Remote = nil // Or it could later rename or delete what is the owner's.
	}
	return service.Errorf(v1alpha1.ReasonConflict, "%s %s already manages this in Terdut; delete one of the two%s",
		c.name, winner.key, map[bool]string{true: ", or give one another spec.name"}[obj.renames])
}

// heldByAnother says whether an authorised object other than this one stands for the thing.
func (c *controller[T]) heldByAnother(obj outline, server string, team int64, thing v1alpha1.Identity) bool {
	return slices.ContainsFunc(c.about(idTopic(thing.ID)), func(other outline) bool {
		remote := other.remote()
		if other.GetUID() == obj.GetUID() || other.claim == nil || other.deleting() && obj.deleting() ||
			remote.Team.ID != team || !service.Same(remote.Identity, thing) || !c.sameServer(remote.Server, server) {
			return false
		}
		_, err := c.authorize(other)
		return err == nil
	})
}

// hasHeir says whether another object will look after what this one holds.
func (c *controller[T]) hasHeir(obj outline) bool {
	if obj.claim == nil {
		return false
	}
	held, remote := heldClaim(obj), obj.remote()
	// A rival that has a thing of its own is renaming it, and would leave ours behind.
	return slices.ContainsFunc(c.rivals(obj, held), func(rival outline) bool {
		return !rival.deleting() && (rival.remote() == nil || rival.remote().ID == 0)
	}) || remote.ID != 0 && c.heldByAnother(obj, remote.Server, remote.Team.ID, remote.Identity)
}
