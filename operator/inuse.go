package operator

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

func (o *operator) aboutAll(t topic) []outline {
	var outlines []outline
	for _, kind := range o.kinds {
		outlines = append(outlines, kind.about(t)...)
	}
	return outlines
}

// inUse holds a deletion for the objects that would be stranded by it: those that are applied,
// and those that have yet to find out whether they were.
func (o *operator) inUse(dependents []outline) error {
	var names []string
	unsettled := false
	for _, obj := range dependents {
		if obj.managed == nil || obj.deleting() && !obj.finalized() {
			continue
		}
		if obj.remote() != nil {
			names = append(names, obj.String())
		} else if _, err := o.authorize(obj); obj.deleting() && err == nil {
			names = append(names, obj.String())
		} else {
			unsettled = unsettled || obj.kind.unsettled(obj)
		}
	}
	switch {
	case len(names) > 0:
		slices.Sort(names)
		return service.Errorf(v1alpha1.ReasonInUse,
			"still used by %s; it goes once they are deleted, or no longer name it", service.Enumerate(slices.Compact(names)))
	case unsettled:
		return service.ErrRetry
	}
	return nil
}

func (o *operator) serverDependents(server *v1alpha1.TerdutServer) []outline {
	return append(o.aboutAll(serverTopic(server.Name)), o.aboutAll(appliedTopic(server.Name))...)
}

// teamDependents includes, if the remote team is to go, what is applied in it through other objects.
func (o *operator) teamDependents(team *v1alpha1.TerdutTeam) []outline {
	obj := o.teams.outline(team)
	remote, reason := obj.remote(), obj.ready().Reason
	// A reference to a team that is gone has to be replaced before its objects can work again.
	dangling := team.Spec.TeamID != 0 && (reason == v1alpha1.ReasonConflict || reason == v1alpha1.ReasonTeamNotFound)
	if remote == nil || dangling {
		return nil
	}
	dependents := o.aboutAll(teamTopic(obj.key()))
	if obj.orphans() || remote.ID == 0 {
		return dependents
	}
	for _, other := range o.aboutAll(appliedInTopic(remote.ID)) {
		if service.Same(other.remote().Team, remote.Identity) && o.sameServer(other.remote().Server, remote.Server) {
			dependents = append(dependents, other)
		}
	}
	return dependents
}

// userDependents is those who page a user that is to be deleted in Terdut.
func (o *operator) userDependents(user *v1alpha1.TerdutUser) []outline {
	obj := o.users.outline(user)
	remote := obj.remote()
	if remote == nil || obj.orphans() || o.users.hasHeir(obj) {
		return nil
	}
	return slices.DeleteFunc(o.aboutAll(userTopic(remote.Name)), func(other outline) bool {
		return other.remote() == nil || !o.sameServer(other.remote().Server, remote.Server) ||
			!slices.Contains(other.people, remote.Name)
	})
}

// usedBy is the other direction: what may be InUse because of this object.
func (o *operator) usedBy(obj outline) []outline {
	var used []outline
	at := o.locate(obj)
	if at.team != nil {
		used = append(used, o.teams.outline(at.team))
	}
	if at.server != nil {
		used = append(used, o.servers.outline(at.server))
	}
	if remote := obj.remote(); remote != nil {
		used = append(used, o.servers.about(serverTopic(remote.Server))...)
		used = append(used, o.teams.about(idTopic(remote.Team.ID))...)
	}
	for _, username := range obj.people {
		used = append(used, o.users.about(userTopic(username))...)
	}
	return used
}
