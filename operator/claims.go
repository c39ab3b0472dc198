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
	// leaving says that it is being deleted. If another holds the thing too, it has handed over.
	leaving bool
	created time.Time
}

// owner is the one that holds the claim, or else the one that was let in first, or else the oldest.
func owner(claimants []claimant) claimant {
	trueFirst := func(a, b bool) int {
		switch {
		case a == b:
			return 0
		case a:
			return -1
		default:
			return 1
		}
	}
	return slices.MinFunc(claimants, func(a, b claimant) int {
		return cmp.Or(trueFirst(a.holds, b.holds), trueFirst(b.leaving, a.leaving),
			trueFirst(a.granted, b.granted), a.created.Compare(b.created), cmp.Compare(a.key, b.key))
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

// rivals gives the other authorised objects that want a claim.
func (c *controller[T]) rivals(obj outline, wanted claim) []outline {
	return slices.DeleteFunc(c.candidates(wanted), func(other outline) bool {
		return other.GetUID() == obj.GetUID() || !c.wants(other, wanted)
	})
}

// candidates narrows the search by the claim's name or, for what has none, by its team.
func (c *controller[T]) candidates(wanted claim) []outline {
	if wanted.name != "" || wanted.team == 0 {
		return c.about(claimTopic(wanted.name))
	}
	var candidates []outline
	for _, team := range c.teams.about(idTopic(wanted.team)) {
		candidates = append(candidates, c.about(teamTopic(team.key()))...)
	}
	return candidates
}

func (o *operator) wants(obj outline, wanted claim) bool {
	at := o.locate(obj)
	waitsForTeam := obj.team != nil && at.teamIdentity().ID == 0
	if at.server == nil || waitsForTeam || !o.sameClaim(wantedClaim(obj, at), wanted) {
		return false
	}
	if _, err := o.authorize(obj); err != nil {
		return false
	}
	// One that is being deleted wants only what it still holds.
	return !obj.deleting() || obj.finalized() && o.sameClaim(heldClaim(obj), wanted)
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
			leaving: o.deleting(),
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
	advice := "delete one of the two"
	if obj.renames {
		advice += ", or give one another spec.name"
	}
	return service.Errorf(v1alpha1.ReasonConflict, "%s %s already manages this in Terdut; %s", c.name, winner.key, advice)
}

// heldByAnother says whether an authorised object other than this one stands for the thing.
func (c *controller[T]) heldByAnother(obj outline, server string, team int64, thing v1alpha1.Identity) bool {
	return slices.ContainsFunc(c.about(idTopic(thing.ID)), func(other outline) bool {
		remote := other.remote()
		same := remote.Team.ID == team && service.Same(remote.Identity, thing) && c.sameServer(remote.Server, server)
		// One that we have released holds nothing, and two that are both leaving must not each defer to the other.
		gaveUp := other.deleting() && (!other.finalized() || obj.deleting())
		if !same || gaveUp || other.claim == nil || other.GetUID() == obj.GetUID() {
			return false
		}
		_, err := c.authorize(other)
		return err == nil
	})
}

// heir gives the object that will look after what this one holds, if there is one.
func (c *controller[T]) heir(obj outline) (key string, found bool) {
	if obj.claim == nil || obj.remote() == nil {
		return "", false
	}
	held := heldClaim(obj)
	var claimants []claimant
	for _, rival := range c.rivals(obj, held) {
		remote, holds := rival.remote(), c.sameClaim(heldClaim(rival), held)
		// A rival that has a thing of its own is renaming it, and would leave ours behind.
		renaming := remote != nil && remote.Name != "" && (!holds || remote.ID != obj.remote().ID)
		if !rival.deleting() && !renaming {
			claimants = append(claimants, claimant{key: rival.key(), holds: holds, created: rival.GetCreationTimestamp().Time})
		}
	}
	if len(claimants) == 0 {
		return "", false
	}
	return owner(claimants).key, true
}

// hasHeir says whether another object stands for what this one holds, or will.
func (c *controller[T]) hasHeir(obj outline) bool {
	_, found := c.heir(obj)
	return found || c.shared(obj)
}

func (c *controller[T]) shared(obj outline) bool {
	remote := obj.remote()
	return obj.claim != nil && remote != nil && remote.ID != 0 && c.heldByAnother(obj, remote.Server, remote.Team.ID, remote.Identity)
}
