package plan

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

func date(day time.Time) string { return day.Format(time.DateOnly) }

// days gives so many days, from today on.
func (p *planner) days(count int) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for i := range count {
			if !yield(p.today().AddDate(0, 0, i)) {
				return
			}
		}
	}
}

func (s snapshot) holders(team teamID) map[string]string {
	holders := map[string]string{}
	for _, shift := range cmp.Or(s.teams[team], &memterdut.Team{}).Schedule {
		holders[shift.Date] = s.states[team.store].UserByID(shift.UserID).Username
	}
	return holders
}

// horizon gives the number of a team's days that are filled ahead. Those beyond it will be when they come near.
func (s snapshot) horizon(team teamID) int {
	if obj := s.schedule(team); obj != nil {
		return int(obj.Spec.HorizonDays)
	}
	return inventory.ScheduleDays
}

// compareDays reports the days that change hands.
func (p *planner) compareDays(before, after snapshot) {
	for _, team := range union(before.teams, after.teams, compareTeams) {
		was, is, end := before.holders(team), after.holders(team), date(p.today().AddDate(0, 0, after.horizon(team)))
		for _, day := range union(was, is, strings.Compare) {
			if was[day] != is[day] {
				p.report.Days = append(p.report.Days, Day{Place: p.place(team, before, after), Date: day, Was: was[day], Now: is[day], beyondHorizon: day >= end})
			}
		}
	}
}

// comparePaging finds the teams in the files that would page nobody. That is an error if they did page someone.
func (p *planner) comparePaging(before, after snapshot) {
	for _, team := range union(after.inFiles, nil, compareTeams) {
		place, key := p.place(team, before, after), keyOf(after.inFiles[team])
		p.report.teams[place] = true
		was, is := before.teams[team], after.teams[team]
		if is == nil {
			continue // It is deleted, and the TerdutTeam that refers to it by its id has an error.
		}
		deaf := p.hasNoWebhook(before, after, team)
		cause := "nobody with a topic is on call or in its ladder"
		if deaf {
			cause = "it has no webhook"
		}

		lost := ""
		if was != nil && (len(was.Integrations) > 0 || team.store != p.servers.live) {
			lost = p.firstDayLost(before, after, team, deaf)
		}
		paged := p.paged(after, team, p.Now)
		byID := after.inFiles[team].Object.(*v1alpha1.TerdutTeam).Spec.TeamID != 0 && team.store != p.servers.live
		switch {
		case lost != "":
			p.report.note(place, Alarm, "pages nobody from "+lost)
			p.report.add(Error, p.at(key, ""), fmt.Sprintf("team %s could be paged, and pages nobody from %s: %s", place.Team, lost, cause))
		case (deaf || paged == nil) && !byID && (was == nil || p.Old == nil):
			p.report.note(place, Alarm, "pages nobody")
			p.warn(key, "", "team %s pages nobody: %s", place.Team, cause)
		case p.Old == nil && paged != nil:
			p.report.note(place, Fact, "pages "+strings.Join(paged, ", then "))
		}
	}
}

// hasNoWebhook allows for one made by hand. Without Terdut to ask, a team has none only if it loses its last, and no
// source has the URL of another.
func (p *planner) hasNoWebhook(before, after snapshot, team teamID) bool {
	_, hasExistingURL := after.managers[resourceID{team: team, resource: Webhook}]
	hadOne := before.teams[team] != nil && len(before.teams[team].Integrations) > 0
	return len(after.teams[team].Integrations) == 0 && (team.store == p.servers.live || hadOne && !hasExistingURL)
}

// firstDayLost gives the first day on which a team paged someone and no longer does, or "".
func (p *planner) firstDayLost(before, after snapshot, team teamID, deaf bool) string {
	for day := range p.days(min(after.horizon(team), after.horizon(teamID{store: team.store}))) {
		if (deaf || p.paged(after, team, day) == nil) && p.paged(before, team, day) != nil {
			return date(day)
		}
	}
	return ""
}

// paged gives whom an incident would reach, in turn, if nobody answered.
func (p *planner) paged(s snapshot, team teamID, opened time.Time) (reached []string) {
	state := s.states[team.store]
	for _, page := range state.Pages(s.teams[team], opened) {
		holder := s.users[team.store+"/"+page.Username]
		who := holder.Username
		if !terdut.IsTopic(holder.NtfyTopic) && !p.setsOwnTopic(s, team, holder) {
			who = ""
		}
		if who == "" && terdut.IsTopic(page.Topic) {
			who = "the fallback topic"
		}
		if who != "" && !slices.Contains(reached, who) {
			reached = append(reached, who)
		}
	}
	return reached
}

// setsOwnTopic says whether the files leave a user's topic to them, so that only Terdut could tell if there is one.
func (p *planner) setsOwnTopic(s snapshot, team teamID, u memterdut.User) bool {
	obj, declared := s.managers[resourceID{teamID{store: team.store}, User, u.ID}].Object.(*v1alpha1.TerdutUser)
	return u.ID != 0 && team.store != p.servers.live && (!declared || obj.Spec.NtfyTopic == nil)
}
