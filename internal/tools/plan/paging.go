package plan

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/escalation"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
	"github.com/terdut-operator/terdut-operator/service/schedule"
	teams "github.com/terdut-operator/terdut-operator/service/team"
)

// comparePaging finds the teams in the files whose incidents would not reach anyone.
func (p *planner) comparePaging(before, after snapshot) {
	for _, team := range union(after.inFiles, nil, compareTeams) {
		place, key := p.place(team, before, after), keyOf(after.inFiles[team])
		p.report.teams[place] = true
		was, is := before.teams[team], after.teams[team]
		if is == nil {
			continue // It is deleted, and the TerdutTeam that refers to it by its id has an error.
		}
		p.noteAbsences(place, before, after, team)
		pagingOn := p.paging(after, team)
		if p.hasNoWebhook(before, after, team) {
			pagingOn = func(time.Time) paging { return paging{noWebhook: true} }
		}

		var lostOn time.Time
		if was != nil && (len(was.Integrations) > 0 || team.store != p.servers.live) {
			days := min(after.horizon(team), after.horizon(teamID{store: team.store}))
			lostOn = p.firstDayLost(p.paging(before, team), pagingOn, days)
		}
		// A team that is given by its id has people and days that only the real Terdut shows.
		isUnseen := after.inFiles[team].Object.(*v1alpha1.TerdutTeam).Spec.TeamID != 0 && team.store != p.servers.live
		switch today := pagingOn(p.Now); {
		case !lostOn.IsZero():
			lost, reason := pagingOn(lostOn), "PagesNobody"
			if lost.certainty() == perhaps {
				reason = "" // That makes it a warning.
			}
			finding := lost.verdict() + " from " + date(lostOn)
			p.report.note(place, Alarm, finding)
			message := fmt.Sprintf("team %s could be paged, and %s: %s", place.Team, finding, lost.cause())
			p.reportProblem(problem{key: key, at: p.at(key, ""), reason: reason, message: message})
		case !today.Someone() && !isUnseen && (was == nil || p.Old == nil):
			p.report.note(place, Alarm, today.verdict())
			p.warn(key, "", "team %s %s: %s", place.Team, today.verdict(), today.cause())
		case today.Someone() && p.Old == nil:
			p.report.note(place, Fact, today.verdict())
		}
	}
}

// hasNoWebhook says whether the team is known to have no webhook after the edit. With --endpoint, the copy of the real
// Terdut shows that. Without --endpoint, the plan cannot see a webhook that was made by hand. Two things must then
// hold: the edit deletes the team's last webhook, and no source of the team uses existingURLSecretRef.
func (p *planner) hasNoWebhook(before, after snapshot, team teamID) bool {
	_, hasExistingURL := after.managers[resourceID{team: team, resource: Webhook}]
	hadOne := before.teams[team] != nil && len(before.teams[team].Integrations) > 0
	return len(after.teams[team].Integrations) == 0 && (team.store == p.servers.live || hadOne && !hasExistingURL)
}

// firstDayLost gives the first day on which the edit leaves a team paging nobody. If there is no such day, it gives the
// first on which the team can no longer be sure to reach someone, or else zero.
func (p *planner) firstDayLost(was, is func(time.Time) paging, days int) (first time.Time) {
	for day := range p.days(days) {
		switch now := is(day).certainty(); {
		case now == surely, now >= was(day).certainty():
		case now == never:
			return day
		case first.IsZero():
			first = day
		}
	}
	return first
}

// paging is what would become of a team's alert on one day.
type paging struct {
	teams.Reach
	noWebhook bool
}

// certainty is how sure it is that a page is answered.
type certainty int

const (
	never certainty = iota
	perhaps
	surely
)

func (g paging) certainty() certainty {
	switch {
	case g.Someone():
		return surely
	case g.ServerWide != "" || len(g.Unavailable) > 0:
		return perhaps
	}
	return never
}

func (g paging) verdict() string {
	switch {
	case g.FallbackTopic:
		return "pages the fallback topic"
	case g.Someone():
		return "pages " + strings.Join(g.Available, ", then ")
	case g.ServerWide != "":
		return "may page nobody"
	case len(g.Unavailable) > 0:
		return "pages nobody who can answer"
	}
	return "pages nobody"
}

// cause says why an alert is not sure to reach someone.
func (g paging) cause() string {
	switch {
	case g.noWebhook:
		return "it has no webhook"
	case g.ServerWide != "":
		return "only the server-wide schedule has someone, " + g.ServerWide + ", and Terdut is not known to use it for a team"
	case len(g.Unavailable) > 0:
		return converge.Enumerate(g.Obstacles)
	}
	return "nobody with a topic is on call or in its ladder"
}

// paging gives a function that says whom a team pages on a day, as the team's Active condition would.
func (p *planner) paging(s snapshot, team teamID) func(time.Time) paging {
	state := s.states[team.store]
	onCall, serverWide := holderIDs(s.teams[team].Schedule), holderIDs(state.Schedule)
	incident := teams.Incident{
		Availability: p.availability(s, team),
		User: func(id int64) terdut.User {
			user := state.UserByID(id)
			if p.setsOwnTopic(s, team, user) {
				user.NtfyTopic = cmp.Or(user.NtfyTopic, placeholder)
			}
			return terdut.User{ID: user.ID, Username: user.Username, NtfyTopic: user.NtfyTopic}
		},
	}
	ladderOn := s.ladderOn(team, escalation.Roster{User: incident.User, Availability: incident.Availability})
	return func(day time.Time) paging {
		incident.Ladder = ladderOn(day)
		incident.Opened, incident.OnCall, incident.ServerWideOnCall = day, onCall[date(day)], serverWide[date(day)]
		return paging{Reach: incident.Reach()}
	}
}

// availability says who is away or has left, according to the team's schedule.
func (p *planner) availability(s snapshot, team teamID) people.Availability {
	obj := s.schedule(team)
	if obj == nil {
		return people.Everyone
	}
	return schedule.Availability(obj.Spec, p.Now, func(username v1alpha1.Name) string {
		return inventory.MatchUsername(username.String(), s.spellings[spellingKey(team.store, username.String())])
	})
}

// setsOwnTopic says whether the files leave a user's topic to them, so that only Terdut could tell if there is one.
func (p *planner) setsOwnTopic(s snapshot, team teamID, u memterdut.User) bool {
	obj, declared := s.managers[resourceID{teamID{store: team.store}, User, u.ID}].Object.(*v1alpha1.TerdutUser)
	return u.ID != 0 && team.store != p.servers.live && (!declared || obj.Spec.NtfyTopic == nil)
}

// holderIDs gives the id of each day's holder, by date.
func holderIDs(days []memterdut.Shift) map[string]int64 {
	ids := make(map[string]int64, len(days))
	for _, day := range days {
		ids[day.Date] = day.UserID
	}
	return ids
}

// ladderOf gives the targets and the fallback topic of a stored ladder, as the client would read them.
func ladderOf(stored memterdut.Escalation) terdut.Escalation {
	ladder := terdut.Escalation{FallbackTopic: stored.FallbackTopic, Levels: make([]terdut.Level, len(stored.Levels))}
	for i, level := range stored.Levels {
		for _, target := range level.Targets {
			read := terdut.Target{Kind: terdut.TargetKind(target.Kind), UserID: target.UserID}
			ladder.Levels[i].Targets = append(ladder.Levels[i].Targets, read)
		}
	}
	return ladder
}
