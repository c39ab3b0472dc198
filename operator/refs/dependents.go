package refs

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// InUse returns an error while other objects are applied through this one, or page this user.
func (g *Graph) InUse(obj Object) error {
	var names []string
	pending := false
	for _, dependent := range g.dependents(obj) {
		if dependent.Managed == nil || dependent.Deleting() && !dependent.HasFinalizer() {
			continue
		}
		if len(dependent.Places()) > 0 {
			names = append(names, dependent.String())
		} else {
			pending = pending || g.StatusNotCached(dependent)
		}
	}
	switch {
	case len(names) > 0:
		slices.Sort(names)
		return converge.Errorf(v1alpha1.ReasonInUse,
			"still used by %s; it goes once they are deleted, or no longer name it", converge.Enumerate(slices.Compact(names)))
	case pending:
		return converge.ErrRetry
	}
	return nil
}

func (g *Graph) dependents(obj Object) []Object {
	switch obj.Kind {
	case KindServer:
		return append(g.allByIndex(byServer(obj.Server)), g.allByIndex(byRemoteServer(obj.Server))...)
	case KindTeam:
		return g.teamDependents(obj)
	case KindUser:
		return g.userDependents(obj)
	default:
		return nil
	}
}

// teamDependents gives the objects that refer to a TerdutTeam. If the team is to be deleted in
// Terdut, it adds those that were applied in it through another TerdutTeam.
func (g *Graph) teamDependents(team Object) []Object {
	remote := team.Remote()
	// A TerdutTeam whose teamID is no longer valid has to be replaced, so its objects must not block its deletion.
	dangling := team.Grant.TeamID != 0 && team.OwnTeamID == 0
	if remote == nil || dangling {
		return nil
	}
	dependents := g.allByIndex(ByTeam(team.Key()))
	if team.Orphans() || remote.ID == 0 {
		return dependents
	}
	inTeam := func(place v1alpha1.Remote) bool {
		return converge.Same(place.Team, remote.Identity) && g.SameServer(place.Server, remote.Server)
	}
	for _, other := range g.allByIndex(ByRemoteTeam(remote.ID)) {
		if slices.ContainsFunc(other.Places(), inTeam) {
			dependents = append(dependents, other)
		}
	}
	return dependents
}

// userDependents gives the objects that page a user who is to be deleted in Terdut.
func (g *Graph) userDependents(user Object) []Object {
	remote := user.Remote()
	if remote == nil || user.Orphans() {
		return nil
	}
	return slices.DeleteFunc(g.allByIndex(ByUser(remote.Name)), func(other Object) bool {
		return other.Remote() == nil || !g.SameServer(other.Remote().Server, remote.Server) || !slices.Contains(other.Users, remote.Name)
	})
}

// dependencies is the reverse of dependents: it gives the objects that may be InUse because of this one.
func (g *Graph) dependencies(obj Object) (used []Object) {
	to := g.Resolve(obj)
	if to.Team != nil {
		used = append(used, g.Team(to.Team))
	}
	if to.Server != nil {
		used = append(used, g.kinds[KindServer].describe(to.Server))
	}
	for _, place := range obj.Places() {
		used = slices.Concat(used, g.ByIndex(KindServer, byServer(place.Server)), g.ByIndex(KindTeam, ByID(place.Team.ID)))
	}
	for _, username := range obj.Users {
		used = append(used, g.ByIndex(KindUser, ByUser(username))...)
	}
	return used
}
