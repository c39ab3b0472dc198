package team

import (
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// Incident is an incident that a team might get, with all that decides whom Terdut would page for it. The team's Active
// condition and the plan command both go by its Reach.
type Incident struct {
	Opened time.Time
	// OnCall is the id of the user who holds that day in the team's schedule, or 0.
	OnCall int64
	// ServerWideOnCall is the same for the server-wide schedule.
	ServerWideOnCall int64
	Ladder           terdut.Escalation
	// User finds a user by id. It gives the zero user if there is none.
	User         func(id int64) terdut.User
	Availability people.Availability
}

// Reach is whom an incident would page if nobody answered. Each list has usernames, in the order of their pages.
type Reach struct {
	// Available are paged, and can be expected to answer.
	Available []string
	// Unavailable are paged, but are away or have left.
	Unavailable []string
	// FallbackTopic says that the ladder's fallback topic is paged, since nobody has a topic of their own.
	FallbackTopic bool
	// ServerWide is who would be paged if Terdut used the server-wide schedule for a team whose own has nobody. Whether
	// Terdut does that is not known.
	ServerWide string
	// Obstacles has a phrase for each person who should be reached and is not, such as "eve has no ntfy topic".
	Obstacles []string
}

// Someone says whether the incident is known to reach someone who can answer.
func (r Reach) Someone() bool { return len(r.Available) > 0 || r.FallbackTopic }

// Reach works out whom the incident would page.
func (i Incident) Reach() (reach Reach) {
	for _, id := range i.targets() {
		if id == 0 {
			if user := i.User(i.ServerWideOnCall); terdut.IsTopic(user.NtfyTopic) {
				reach.ServerWide = user.Username
			}
			continue
		}
		user := i.User(id)
		switch unavailability := i.Availability(user.Username, i.Opened); {
		case user.ID == 0: // The user was deleted.
		case !terdut.IsTopic(user.NtfyTopic):
			reach.Obstacles = append(reach.Obstacles, user.Username+" has "+people.TopicFault(user))
		case unavailability != people.Available:
			reach.Unavailable = append(reach.Unavailable, user.Username)
			reach.Obstacles = append(reach.Obstacles, user.Username+" "+string(unavailability))
		default:
			reach.Available = append(reach.Available, user.Username)
		}
	}
	// Terdut does not know who is away, so it does not turn to the fallback topic for them.
	nobodyHasTopic := len(reach.Available) == 0 && len(reach.Unavailable) == 0
	reach.FallbackTopic = nobodyHasTopic && terdut.IsTopic(i.Ladder.FallbackTopic)
	return reach
}

// targets gives the ids of the users whom Terdut would try, each once. A team without a ladder pages whoever is on
// call. The id is 0 where that is nobody.
func (i Incident) targets() (ids []int64) {
	if len(i.Ladder.Levels) == 0 {
		return []int64{i.OnCall}
	}
	for _, level := range i.Ladder.Levels {
		for _, target := range level.Targets {
			id := target.UserID
			if target.Kind == terdut.TargetOnCall {
				id = i.OnCall
			}
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
