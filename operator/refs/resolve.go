package refs

import (
	"cmp"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Resolved is where an object's references lead. What does not exist is nil.
type Resolved struct {
	Server *v1alpha1.TerdutServer
	Team   *v1alpha1.TerdutTeam // also nil for an object that refers to a server
}

// TeamIdentity is zero until the team has an id in Terdut.
func (r Resolved) TeamIdentity() v1alpha1.Identity {
	if r.Team == nil || r.Team.Status.Remote == nil || r.Team.Status.Remote.ID == 0 {
		return v1alpha1.Identity{}
	}
	return r.Team.Status.Remote.Identity
}

// Resolve follows an object's references, whether or not it may use them.
func (g *Graph) Resolve(obj Object) (to Resolved) {
	server := obj.Server
	if obj.Team != nil {
		if to.Team = Get[*v1alpha1.TerdutTeam](g.kinds[KindTeam].indexer, obj.teamKey()); to.Team == nil {
			return to
		}
		server = to.Team.Spec.ServerRef.Name
	}
	to.Server = g.Server(server)
	return to
}

// ShardOf gives the server that reconciling an object will talk to, and the controller name of the
// instance that has to do it.
func (g *Graph) ShardOf(obj Object) (server, controllerName string) {
	found := g.Resolve(obj).Server
	if places := obj.Places(); len(places) > 0 && (found == nil || obj.Deleting()) {
		found = g.Server(places[0].Server)
		if found == nil {
			return places[0].Server, places[0].ControllerName
		}
	}
	if found == nil {
		return "", v1alpha1.DefaultControllerName
	}
	return found.Name, ControllerName(found)
}

// ControllerName gives the name of the instance that handles a server.
func ControllerName(server *v1alpha1.TerdutServer) string {
	return cmp.Or(server.Spec.ControllerName, v1alpha1.DefaultControllerName)
}

// ServerNotFound is the error of a reference to a TerdutServer that does not exist.
func ServerNotFound(name string) error {
	return converge.Errorf(v1alpha1.ReasonServerNotFound, "TerdutServer %q does not exist; ask an administrator to create it", name)
}

// HasTeam says whether the status of some TerdutTeam shows this team.
func (g *Graph) HasTeam(team v1alpha1.Identity) bool {
	return slices.ContainsFunc(g.ByIndex(KindTeam, ByID(team.ID)), func(obj Object) bool {
		return obj.Remote() != nil && converge.Same(team, obj.Remote().Identity)
	})
}

// RecordedTeam gives the identity under which to look up the team in an object's record. Normally that is the recorded
// identity. A server without creation times recognises a team by its name, so a renamed team would look gone. On such a
// server, RecordedTeam gives the TerdutTeam's present identity instead. The returned function, renaming, says whether
// the TerdutTeam may be renaming the team right now.
func (g *Graph) RecordedTeam(obj Object, recorded v1alpha1.Identity) (team v1alpha1.Identity, renaming func() bool) {
	to := g.Resolve(obj)
	team = to.TeamIdentity()
	if team.ID == 0 || team.ID != recorded.ID || team.CreatedAt != "" || recorded.CreatedAt != "" {
		return recorded, func() bool { return false }
	}
	return team, func() bool { return to.Team.DeletionTimestamp == nil && g.StatusNotCached(g.Team(to.Team)) }
}

// InTeam says whether a record is in this team of this server.
func (g *Graph) InTeam(record v1alpha1.Remote, server string, team v1alpha1.Identity) bool {
	remade := record.Team.CreatedAt != "" && team.CreatedAt != "" && record.Team.CreatedAt != team.CreatedAt
	return record.Team.ID == team.ID && !remade && g.SameServer(record.Server, server)
}
