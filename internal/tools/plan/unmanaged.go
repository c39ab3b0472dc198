package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// reviewTerdut reports, for the teams in the files, what only the real Terdut can show.
func (p *planner) reviewTerdut(before, after snapshot) {
	for _, id := range union(after.held, nil, compareResources) {
		team, inFiles := after.inFiles[id.team]
		if !inFiles || id.team.store != p.servers.live || p.isPlaceholder(p.is, keyOf(team)) {
			continue
		}
		h, place := after.held[id], p.place(id.team, before, after)
		manager, managed := after.managers[id]
		_, orphaned := before.managers[id]
		isNewHeartbeat := managed && child.IsGenerated(manager) && before.held[id].name == ""
		switch {
		case id.resource == Team:
			for _, swap := range cmp.Or(after.schedule(id.team), &v1alpha1.TerdutSchedule{}).Status.KeptDays {
				p.report.note(place, Unmanaged,
					fmt.Sprintf("on call %s: %s, by a swap that is kept", span(swap.From, swap.To), swap.Username))
			}
			if after.schedule(id.team) == nil && before.schedule(id.team) == nil && len(after.teams[id.team].Schedule) > 0 {
				p.report.note(place, Unmanaged, "its days on call are in Terdut, and in no file")
			}
		case id.resource == Member && hasMember(team.Object.(*v1alpha1.TerdutTeam), h.name):
		case !managed && !orphaned:
			p.report.note(place, Unmanaged, fmt.Sprintf("%s %s is in Terdut, and in no file", id.resource, h.name))
		case managed && id.resource == Switch && p.neverMatches(id.team, h) && !isNewHeartbeat:
			p.warnAbout(manager, "spec.matcher",
				"no alert that team %s has received matches switch %s, so it is not armed", place.Team, h.name)
		}
	}
}

func hasMember(team *v1alpha1.TerdutTeam, username string) bool {
	return slices.ContainsFunc(team.Spec.Members, func(m v1alpha1.Member) bool {
		return strings.EqualFold(m.Username.String(), username)
	})
}

func (p *planner) neverMatches(team teamID, sw held) bool {
	wanted, understood := deadman.Labels(sw.setting("matcher"))
	if p.alerts == nil || !understood {
		return false
	}
	for range p.alerts.Matching(team.id, wanted) {
		return false
	}
	return true
}
