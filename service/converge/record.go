package converge

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// An object's record is its status.remote, which says where its resource is in Terdut. The record is stored before the
// first write, marked as unconfirmed; it is then called an intent. An object may delete a resource only once its record
// is confirmed, which happens when:
//
//   - a write succeeds;
//   - a plan finds nothing to do; or
//   - the reply to a write was lost, and Terdut shows what was sent. Confirm checks that.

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

// Recorded gives the identity in status.remote, or zero.
func (s Scope) Recorded() v1alpha1.Identity {
	if s.Status.Remote == nil {
		return v1alpha1.Identity{}
	}
	return s.Status.Remote.Identity
}

// Intend records that the object means to manage this resource in the target's team.
func (s Scope) Intend(identity v1alpha1.Identity) {
	s.Status.Remote = &v1alpha1.Remote{
		Server: s.Server, ControllerName: s.ControllerName, Team: s.Team, Identity: identity,
		Unconfirmed: true, Found: s.comesFromAnotherTeam(),
	}
}

// comesFromAnotherTeam says whether an edit of teamRef has just led the object to a team where it has made nothing.
func (s Scope) comesFromAnotherTeam() bool {
	isElsewhere := func(record v1alpha1.Record) bool { return record.Team.ID != s.Team.ID }
	madeHere := func(record v1alpha1.Record) bool { return !isElsewhere(record) && !MadeNothing(record) }
	return slices.ContainsFunc(s.Status.Previous, isElsewhere) && !slices.ContainsFunc(s.Status.Previous, madeHere)
}

// Own records a resource that is known to be the object's own.
func (s Scope) Own(identity v1alpha1.Identity) {
	s.Intend(identity)
	s.Status.Remote.Found = false
	markConfirmed(s.Status.Remote)
}

// IntendSingleton is Intend for a ladder or a schedule, which has no id or name because a team has only one. It does
// nothing if the object has a record already. Otherwise it raises an Adopted event if the resource exists.
func (s Scope) IntendSingleton(subject string, exists bool) {
	if s.Status.Remote != nil {
		return
	}
	s.Intend(v1alpha1.Identity{})
	if exists {
		s.Events.Event(EventAdopted, "Adopted "+subject)
	}
}

// Confirm confirms a record if one of the fingerprints that Terdut shows is that of the last write. It says whether the
// record is confirmed now.
func Confirm(record *v1alpha1.Remote, shown ...string) bool {
	if record.Pending != "" && slices.ContainsFunc(shown, func(text string) bool { return Digest(text) == record.Pending }) {
		markConfirmed(record)
	}
	return !record.Unconfirmed
}

func markConfirmed(record *v1alpha1.Remote) {
	if record != nil {
		record.Unconfirmed, record.Pending = false, ""
	}
}

// RecordOf gives what a deletion needs to know, from a status that has a remote. A kind may add to it.
func RecordOf(status *v1alpha1.ManagedStatus) v1alpha1.Record {
	return v1alpha1.Record{Remote: *status.Remote, Others: slices.Clone(status.Unlisted)}
}

// MadeNothing says whether a record shows that there is nothing to delete, so that Terdut need not be asked.
func MadeNothing(record v1alpha1.Record) bool {
	return record.Unconfirmed && record.Pending == "" && len(record.Others) == 0
}

// Digest is stored in statuses, so it must never change.
func Digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
