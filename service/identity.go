package service

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Same says whether what has an id now is what had it when it was recorded. Ids come round again
// after a database reset, so the creation time decides or, where there is none, the name.
func Same(recorded, seen v1alpha1.Identity) bool {
	if recorded.ID != seen.ID {
		return false
	}
	if recorded.CreatedAt != "" && seen.CreatedAt != "" {
		return recorded.CreatedAt == seen.CreatedAt
	}
	return recorded.Name == seen.Name
}

// Recorded gives the identity in status.remote, if that lies in the target's team.
func (scope Scope) Recorded() (v1alpha1.Identity, bool) {
	remote := scope.Status.Remote
	if remote == nil || remote.Server != scope.Server || remote.Team.ID != scope.Team.ID {
		return v1alpha1.Identity{}, false
	}
	if remote.Team.CreatedAt != "" && scope.Team.CreatedAt != "" && remote.Team.CreatedAt != scope.Team.CreatedAt {
		return v1alpha1.Identity{}, false
	}
	return remote.Identity, true
}

// Record notes in status.remote that the object stands for this thing in the target's team.
func (scope Scope) Record(identity v1alpha1.Identity) {
	if scope.Moved() {
		scope.Status.Unlisted = nil
	}
	scope.Status.Remote = &v1alpha1.Remote{Server: scope.Server, ControllerName: scope.ControllerName, Team: scope.Team, Identity: identity}
}

// Moved says whether the status speaks of another team than the target's, as after a database reset.
func (scope Scope) Moved() bool {
	_, here := scope.Recorded()
	return scope.Status.Remote != nil && !here
}

// Occupy is Record for what a team has only one of. It says whether the object was there already.
func (scope Scope) Occupy() (already bool) {
	_, already = scope.Recorded()
	scope.Record(v1alpha1.Identity{})
	return already
}
