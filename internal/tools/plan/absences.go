package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/escalation"
)

// rule gives the object that manages a team's ladder, or nil.
func (s snapshot) rule(team teamID) *v1alpha1.TerdutEscalationRule {
	obj, _ := s.managers[resourceID{team: team, resource: Ladder}].Object.(*v1alpha1.TerdutEscalationRule)
	return obj
}

// ladderOn gives a function that says which ladder the operator will have stored for a team on a day.
func (s snapshot) ladderOn(team teamID, roster escalation.Roster) func(time.Time) terdut.Escalation {
	held, rule := ladderOf(s.teams[team].Escalation), s.rule(team)
	if rule == nil || rule.Spec.Suspend || rule.Status.LastApplied == nil {
		return func(time.Time) terdut.Escalation { return held }
	}
	for _, day := range s.teams[team].Schedule {
		roster.Days = append(roster.Days, terdut.ScheduleEntry{Date: day.Date, UserID: day.UserID})
	}
	return func(day time.Time) terdut.Escalation {
		roster.Date = day
		return roster.Follow(held, *rule.Status.LastApplied)
	}
}

// noteAbsences says whom the ladder will leave out, unless it would have before the edit too.
func (p *planner) noteAbsences(place Place, before, after snapshot, team teamID) {
	earlier := p.absencesFromLadder(before, team)
	for _, absence := range p.absencesFromLadder(after, team) {
		if !slices.Contains(earlier, absence) {
			p.report.note(place, Later, absence)
		}
	}
}

// absencesFromLadder has a sentence for each absence to come of someone whom the team's rule names.
func (p *planner) absencesFromLadder(s snapshot, team teamID) (sentences []string) {
	rule, schedule := s.rule(team), s.schedule(team)
	if rule == nil || schedule == nil || rule.Spec.Suspend {
		return nil
	}
	for _, absence := range schedule.Spec.Away {
		from, badFrom := absence.From.Parse()
		to, badTo := absence.To.Parse()
		if badFrom != nil || badTo != nil || to.Before(p.today()) {
			continue
		}
		var effects []string
		for i, level := range rule.Spec.Levels {
			if effect := effectOn(level, absence, schedule.Spec.Away); effect != "" {
				effects = append(effects, fmt.Sprintf("levels[%d] %s", i, effect))
			}
		}
		if len(effects) > 0 {
			sentences = append(sentences, fmt.Sprintf("the ladder leaves out %s, who is away from %s to %s: %s",
				absence.Username, date(from), date(to), strings.Join(effects, ", ")))
		}
	}
	return sentences
}

// effectOn says whom a level pages during an absence, or gives "" if the level does not name the absent person.
func effectOn(level v1alpha1.Level, absence v1alpha1.Absence, all []v1alpha1.Absence) string {
	others := slices.DeleteFunc(slices.Clone(level.Targets), func(target v1alpha1.Target) bool {
		return strings.EqualFold(target.Username.String(), absence.Username.String())
	})
	isThere := func(target v1alpha1.Target) bool {
		return !slices.ContainsFunc(all, func(other v1alpha1.Absence) bool {
			overlaps := other.From <= absence.To && absence.From <= other.To
			return overlaps && strings.EqualFold(target.Username.String(), other.Username.String())
		})
	}
	switch {
	case len(others) == len(level.Targets):
		return ""
	case len(others) == 0:
		return "pages NextOnCall instead"
	case slices.ContainsFunc(others, isThere):
		return "pages its other targets"
	default:
		return "pages its other targets, or NextOnCall while they are away too"
	}
}
