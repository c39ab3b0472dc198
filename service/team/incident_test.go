package team

import (
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/people"
)

func TestWhomAnIncidentReaches(t *testing.T) {
	const onCall, ada, bo, away, left, noTopic, deleted = 0, 1, 2, 3, 4, 5, 6
	users := map[int64]terdut.User{
		ada:     {ID: ada, Username: "ada", NtfyTopic: "a"},
		bo:      {ID: bo, Username: "bo", NtfyTopic: "b"},
		away:    {ID: away, Username: "cy", NtfyTopic: "c"},
		left:    {ID: left, Username: "di", NtfyTopic: "d"},
		noTopic: {ID: noTopic, Username: "eve"},
	}
	ladder := func(fallbackTopic string, ids ...int64) terdut.Escalation {
		ladder := terdut.Escalation{FallbackTopic: fallbackTopic}
		for _, id := range ids {
			target := terdut.Target{Kind: terdut.TargetUser, UserID: id}
			if id == onCall {
				target.Kind = terdut.TargetOnCall
			}
			ladder.Levels = append(ladder.Levels, terdut.Level{Targets: []terdut.Target{target}})
		}
		return ladder
	}
	type list = []string
	for name, c := range map[string]struct {
		incident Incident
		want     Reach
		someone  bool
	}{
		"nothing":   {},
		"no ladder": {Incident{OnCall: ada}, Reach{Available: list{"ada"}}, true},
		"each person once, in turn": {
			Incident{OnCall: ada, Ladder: ladder("all", bo, onCall, ada, deleted)}, Reach{Available: list{"bo", "ada"}}, true},
		"a ladder that leaves out whoever is on call": {
			Incident{OnCall: ada, Ladder: ladder("", noTopic)}, Reach{Obstacles: list{"eve has no ntfy topic"}}, false},
		"the only person is away": {
			Incident{OnCall: away}, Reach{Unavailable: list{"cy"}, Obstacles: list{"cy is away"}}, false},
		"someone comes after a person who has left": {
			Incident{OnCall: left, Ladder: ladder("", onCall, bo)},
			Reach{Available: list{"bo"}, Unavailable: list{"di"}, Obstacles: list{"di has left"}}, true},
		"a fallback topic for a person without one": {
			Incident{OnCall: noTopic, Ladder: ladder("all", onCall)},
			Reach{FallbackTopic: true, Obstacles: list{"eve has no ntfy topic"}}, true},
		"no fallback topic for a person who is away": {
			Incident{OnCall: away, Ladder: ladder("all", onCall)},
			Reach{Unavailable: list{"cy"}, Obstacles: list{"cy is away"}}, false},
		"a fallback topic that ntfy refuses":      {Incident{Ladder: ladder("a.b", onCall)}, Reach{}, false},
		"only a server-wide schedule":             {Incident{ServerWideOnCall: ada}, Reach{ServerWide: "ada"}, false},
		"a server-wide holder without a topic":    {Incident{ServerWideOnCall: noTopic}, Reach{}, false},
		"a server-wide holder and a team's own":   {Incident{OnCall: bo, ServerWideOnCall: ada}, Reach{Available: list{"bo"}}, true},
		"a server-wide holder whom no level asks": {Incident{ServerWideOnCall: ada, Ladder: ladder("", deleted)}, Reach{}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c.incident.User = func(id int64) terdut.User { return users[id] }
			c.incident.Availability = func(username string, _ time.Time) people.Unavailability {
				return map[string]people.Unavailability{"cy": people.Away, "di": people.Left}[username]
			}
			reach := c.incident.Reach()
			servicetest.Equal(t, "the reach", reach, c.want)
			servicetest.Equal(t, "it reaches someone", reach.Someone(), c.someone)
		})
	}
}
