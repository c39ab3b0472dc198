package service

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Same says whether the resource seen in Terdut is the recorded one. Ids are reused after a database reset, so the
// creation time must match too or, if either has none, the name.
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
func (s Scope) Recorded() (v1alpha1.Identity, bool) {
	remote := s.Status.Remote
	if remote == nil || remote.Server != s.Server || remote.Team.ID != s.Team.ID {
		return v1alpha1.Identity{}, false
	}
	if remote.Team.CreatedAt != "" && s.Team.CreatedAt != "" && remote.Team.CreatedAt != s.Team.CreatedAt {
		return v1alpha1.Identity{}, false
	}
	return remote.Identity, true
}

// Record notes in status.remote that the object manages this resource in the target's team.
func (s Scope) Record(identity v1alpha1.Identity) {
	if s.Moved() {
		s.Status.Unlisted = nil
	}
	s.Status.Remote = &v1alpha1.Remote{Server: s.Server, ControllerName: s.ControllerName, Team: s.Team, Identity: identity}
}

// Moved says whether status.remote names another server or team than the target, as after a database reset.
func (s Scope) Moved() bool {
	_, here := s.Recorded()
	return s.Status.Remote != nil && !here
}

// RecordSingleton is Record for a team's one ladder or schedule. It says whether that was already recorded.
func (s Scope) RecordSingleton() (already bool) {
	_, already = s.Recorded()
	s.Record(v1alpha1.Identity{})
	return already
}
