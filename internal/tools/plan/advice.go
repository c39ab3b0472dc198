package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/team"
)

// This file warns of edits that work, and that probably do not do what their author meant.

// reviewMembers warns if someone leaves a team's members, and its schedule or its ladder still names them.
func (p *planner) reviewMembers(before, after snapshot) {
	leavers := map[Place]usernames{}
	for _, c := range p.report.Changes {
		if c.Resource == Member && c.Action == Delete {
			if leavers[c.Place] == nil {
				leavers[c.Place] = usernames{}
			}
			leavers[c.Place].add(c.Name)
		}
	}
	if len(leavers) == 0 {
		return
	}
	for key, obj := range each[manifest.Typed](p.is) {
		if _, hasTeam := teamOf(obj); !hasTeam {
			continue
		}
		place, warned := p.placeOf(key, before, after), usernames{}
		for _, m := range p.mentions(obj) {
			name := m.Username.String()
			if leavers[place].has(name) && !warned.has(name) && !strings.HasPrefix(m.Field, "spec.away") {
				p.warn(key, m.Field, "%s is no longer a member of team %s, and is still paged for it", name, place.Team)
				warned.add(name)
			}
		}
	}
}

// reviewTeamNames warns if a TerdutTeam is renamed without spec.name, which makes another team in Terdut. A new object
// counts as a rename if it has the removed object's members, or if something that referred to that object refers to it.
func (p *planner) reviewTeamNames() {
	moves := sets.New[pair]()
	for key, was := range p.was.written {
		from, _ := teamOf(was)
		to, _ := teamOf(p.is.written[key])
		moves.Insert(pair{from, to})
	}
	onlyIn := func(v, other version) (teams []*v1alpha1.TerdutTeam) {
		for key, obj := range each[*v1alpha1.TerdutTeam](v) {
			if other.objects[key] == nil && obj.Spec.TeamID == 0 {
				teams = append(teams, obj)
			}
		}
		return teams
	}
	removed, added := onlyIn(p.was, p.is), onlyIn(p.is, p.was)
	removed = slices.DeleteFunc(removed, func(was *v1alpha1.TerdutTeam) bool {
		return slices.ContainsFunc(added, func(is *v1alpha1.TerdutTeam) bool { return team.Name(is) == team.Name(was) })
	})
	for _, is := range added {
		i := slices.IndexFunc(removed, func(was *v1alpha1.TerdutTeam) bool {
			hasSameMembers := was.Spec.Members != nil && reflect.DeepEqual(was.Spec.Members, is.Spec.Members)
			return hasSameMembers || moves.Has(pair{teamKey(was), teamKey(is)})
		})
		if i >= 0 && is.Spec.Name == "" {
			name := team.Name(removed[i])
			p.warn(teamKey(is), "metadata.name",
				"this makes a new team in place of team %s; to keep that team, set spec.name: %s", name, show("name", name))
		}
	}
}

// reviewSharedTeams warns if the edit removes a TerdutTeam that other namespaces may use. The operator does not wait
// for the objects of a team that stays in Terdut, and the plan cannot see those in other repositories.
func (p *planner) reviewSharedTeams() {
	for key, obj := range each[*v1alpha1.TerdutTeam](p.was) {
		isShared := len(obj.Spec.AllowedNamespaces) > 0 && !p.isPlaceholder(p.was, key)
		if p.isRemoved(key) && isShared && obj.Spec.DeletionPolicy != v1alpha1.DeletionPolicyDelete {
			p.warn(key, "spec.allowedNamespaces", "it is removed, and objects that are not in these files may refer to it; "+
				"the operator would stop updating them, and a schedule would run out of days")
		}
	}
}

// adviseLayer warns if a running rotation gets more or fewer users. Turns are counted from the rotation's first day, so
// such an edit can move every shift. The warning has the layer that makes the same change at the next hand-over.
func (p *planner) adviseLayer(key manifest.Key, old, spec v1alpha1.TerdutScheduleSpec) {
	plain := withoutWeekdays(old)
	plain.Away, plain.Overrides = nil, nil
	duty := p.preview(plain)
	today := duty(p.Now)

	field, was, is := "spec.users", old.Users, spec.Users
	var latest v1alpha1.Date // Of the layers that have started, the latest replaces the others.
	for i, layer := range old.Layers {
		hasStarted := layer.Days == nil && layer.To == "" && string(layer.From) < date(p.today().AddDate(0, 0, 1))
		if hasStarted && layer.From >= latest && i < len(spec.Layers) {
			latest = layer.From
			field, was, is = fmt.Sprintf("spec.layers[%d].users", i), layer.Users, spec.Layers[i].Users
		}
	}
	isRedesigned := len(spec.Layers) != len(old.Layers) || spec.StartDate != old.StartDate
	if today.Username == "" || len(was) == len(is) || isRedesigned {
		return
	}

	for day := range p.days(inventory.ScheduleDays) {
		next := duty(day).Username
		if next == today.Username {
			continue
		}
		// The layer starts with whoever was due next or, if that person leaves, with the one who has their position.
		first := slices.Index(is, v1alpha1.Name(next))
		if first < 0 {
			first = max(slices.Index(was, v1alpha1.Name(next)), 0) % len(is)
		}
		var users []string
		for _, name := range slices.Concat(is[first:], is[:first]) {
			users = append(users, show("", name.String()))
		}
		p.warn(key, field, "editing %s can move every shift from tomorrow; to change the rotation at the next hand-over, "+
			"leave the list as it was and add a layer: {from: %s, users: [%s]}", field, date(day), strings.Join(users, ", "))
		return
	}
}
