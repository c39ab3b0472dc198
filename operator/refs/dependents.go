package refs

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// InUse returns an error while other objects would be harmed by this one's deletion. The advice ends its message, and
// says how to call the deletion off.
func (g *Graph) InUse(obj Object, advice string) error {
	var names []string
	applying := false
	for _, dependent := range g.dependents(obj) {
		if dependent.Managed == nil || dependent.Deleting() && !dependent.HasFinalizer() {
			continue
		}
		if len(dependent.Places()) > 0 {
			names = append(names, dependent.String())
		} else {
			applying = applying || g.StatusNotCached(dependent)
		}
	}
	switch {
	case len(names) > 0:
		slices.Sort(names)
		return converge.Errorf(v1alpha1.ReasonInUse,
			"still used by %s; it goes once they are deleted, or no longer name it. %s",
			converge.Enumerate(slices.Compact(names)), advice)
	case applying:
		return converge.ErrRetry
	}
	return nil
}

func (g *Graph) dependents(obj Object) []Object {
	switch {
	case obj.Kind == KindServer: // An object that deletes nothing in Terdut can be deleted without its server.
		dependents := slices.Concat(g.allByIndex(byServer(obj.Server)), g.allByIndex(byRemoteServer(obj.Server)))
		return slices.DeleteFunc(dependents, Object.Orphans)
	case obj.Orphans(), obj.Remote() == nil:
		return nil
	case obj.Kind == KindTeam:
		return g.teamDependents(obj)
	case obj.Kind == KindUser:
		return g.userDependents(obj)
	case obj.MakesSecret != "":
		return g.allByIndex(ByBorrowedSecret(obj.GetNamespace(), obj.MakesSecret))
	default:
		return nil
	}
}

// teamDependents gives the objects that are in a team which is to be deleted in Terdut, through any TerdutTeam.
func (g *Graph) teamDependents(team Object) []Object {
	remote, dependents := team.Remote(), g.allByIndex(ByTeam(team.Key()))
	if remote.ID == 0 {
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
	if obj.BorrowsSecret != "" {
		used = append(used, g.ByIndex(obj.Kind, ByChild(obj.GetNamespace()+"/"+obj.BorrowsSecret))...)
	}
	for _, username := range obj.Users {
		used = append(used, g.ByIndex(KindUser, ByUser(username))...)
	}
	return used
}
