package refs

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// InUse returns an error while other objects need this one for their own deletion: those that are applied through it, and
// those that are being deleted and have yet to check whether they created anything.
func (g *Graph) InUse(obj Object) error {
	var names []string
	pending := false
	for _, dependent := range g.dependents(obj) {
		if dependent.Managed == nil || dependent.Deleting() && !dependent.HasFinalizer() {
			continue
		}
		if dependent.Remote() != nil {
			names = append(names, dependent.String())
		} else if _, err := g.Authorize(dependent); dependent.Deleting() && err == nil {
			names = append(names, dependent.String())
		} else {
			pending = pending || g.HasPendingWrites(dependent)
		}
	}
	switch {
	case len(names) > 0:
		slices.Sort(names)
		return service.Errorf(v1alpha1.ReasonInUse,
			"still used by %s; it goes once they are deleted, or no longer name it", service.Enumerate(slices.Compact(names)))
	case pending:
		return service.ErrRetry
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
	remote, reason := team.Remote(), team.Ready().Reason
	// A TerdutTeam whose teamID is no longer valid has to be replaced, so its objects must not block its deletion.
	dangling := team.Grant.TeamID != 0 && (reason == v1alpha1.ReasonConflict || reason == v1alpha1.ReasonTeamNotFound)
	if remote == nil || dangling {
		return nil
	}
	dependents := g.allByIndex(ByTeam(team.Key()))
	if team.Orphans() || remote.ID == 0 {
		return dependents
	}
	for _, other := range g.allByIndex(byRemoteTeam(remote.ID)) {
		if service.Same(other.Remote().Team, remote.Identity) && g.sameServer(other.Remote().Server, remote.Server) {
			dependents = append(dependents, other)
		}
	}
	return dependents
}

// userDependents gives the objects that page a user who is to be deleted in Terdut.
func (g *Graph) userDependents(user Object) []Object {
	remote := user.Remote()
	if remote == nil || user.Orphans() || g.Successor(user) != "" || g.Shared(user) {
		return nil
	}
	return slices.DeleteFunc(g.allByIndex(ByUser(remote.Name)), func(other Object) bool {
		return other.Remote() == nil || !g.sameServer(other.Remote().Server, remote.Server) || !slices.Contains(other.Users, remote.Name)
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
	if remote := obj.Remote(); remote != nil {
		used = slices.Concat(used, g.ByIndex(KindServer, byServer(remote.Server)), g.ByIndex(KindTeam, ByID(remote.Team.ID)))
	}
	for _, username := range obj.Users {
		used = append(used, g.ByIndex(KindUser, ByUser(username))...)
	}
	return used
}
