package refs

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Successor gives the key of the object that will own a recorded resource once this one gives it up, or "".
func (g *Graph) Successor(obj Object, record v1alpha1.Remote) string {
	if obj.Claim == nil {
		return ""
	}
	released := recordedClaim(obj, record)
	var claimants []claimant
	for _, rival := range slices.Concat(g.rivals(obj, released), g.awaitingTeam(obj.Kind, released, record.Team)) {
		own, holds := rival.Remote(), g.sameClaim(heldClaim(rival), released)
		// A rival that has another resource in this team will rename that resource, and has no use for this one.
		renaming := own != nil && own.Name != "" && own.Team.ID == record.Team.ID && (!holds || own.ID != record.ID)
		if !rival.Deleting() && !renaming && rival.GetUID() != obj.GetUID() {
			claimants = append(claimants, claimant{key: rival.Key(), holds: holds, created: rival.GetCreationTimestamp().Time})
		}
	}
	if len(claimants) == 0 {
		return ""
	}
	return owner(claimants).key
}

// awaitingTeam gives the objects that will want a claim, but whose TerdutTeam is new and has no id yet. That is the case
// when a team and its objects are renamed together.
func (g *Graph) awaitingTeam(kind string, c claim, team v1alpha1.Identity) (objects []Object) {
	if team.ID == 0 {
		return nil
	}
	for _, waiting := range slices.Concat(g.ByIndex(KindTeam, byClaim("", team.Name)), g.ByIndex(KindTeam, ByID(team.ID))) {
		if waiting.Deleting() || waiting.Claim != nil && waiting.Claim("") != team.Name {
			continue
		}
		for _, obj := range g.ByIndex(kind, byClaim(waiting.Key(), c.name)) {
			to, err := g.Authorize(obj)
			if err == nil && to.TeamIdentity().ID == 0 && obj.Claim(to.Server.Spec.ClusterName) == c.name && g.SameServer(to.Server.Name, c.server) {
				objects = append(objects, obj)
			}
		}
	}
	return objects
}

// Shared says whether another object's status shows a recorded resource too.
func (g *Graph) Shared(obj Object, record v1alpha1.Remote) bool {
	return obj.Claim != nil && record.ID != 0 && g.OwnedByOther(obj, record.Server, record.Team.ID, record.Identity)
}

// MayGetSuccessor says whether it is worth waiting for another object to want a deleted object's resource.
//
// Helm applies a release's new objects before it deletes the old ones, so a successor is there already. Waiting would do
// harm: Helm does not wait for a deletion, and a reinstall or a rollback would apply to the object that is about to go.
// The one exception is a successor whose own team or binding has yet to reach the caches.
func (g *Graph) MayGetSuccessor(obj Object) bool {
	release := obj.helmRelease()
	if release == "" {
		return !obj.NoSuccessor
	}
	return slices.ContainsFunc(g.ByIndex(obj.Kind, byUnapplied(release)), func(other Object) bool {
		_, unresolved := g.Authorize(other)
		sameName := obj.Claim == nil || other.Claim != nil && other.Claim("") == obj.Claim("")
		return unresolved != nil && sameName && !other.Deleting()
	})
}

// helmRelease goes by Helm's annotation. Its label would not do, since charts that Argo CD applies have the label too.
func (o Object) helmRelease() string { return o.GetAnnotations()["meta.helm.sh/release-name"] }
