package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/schedule"
	"github.com/terdut-operator/terdut-operator/service/user"
)

// usernames gives each name as it is spelled, by its lower case.
type usernames map[string]string

func (u usernames) add(name string)      { u[strings.ToLower(name)] = name }
func (u usernames) has(name string) bool { return u[strings.ToLower(name)] != "" }

func declaredUsers(versions ...version) usernames {
	declared := usernames{}
	for _, obj := range each[*v1alpha1.TerdutUser](versions...) {
		declared.add(user.Name(obj))
	}
	return declared
}

// mention is a username in a field of an object.
type mention struct {
	key             manifest.Key
	field, username string
}

// strangers gives the mentions of users who are not among the known. What is over does not count, since it may name
// someone who has left.
func (p *planner) strangers(v version, known usernames) (found []mention) {
	for key, obj := range each[manifest.Typed](v) {
		note := func(username v1alpha1.Name, field string, indexes ...any) {
			if name := username.String(); name != "" && !known.has(name) {
				found = append(found, mention{key, fmt.Sprintf(field, indexes...), name})
			}
		}
		switch obj := obj.(type) {
		case *v1alpha1.TerdutTeam:
			for i, member := range obj.Spec.Members {
				note(member.Username, "spec.members[%d].username", i)
			}
		case *v1alpha1.TerdutEscalationRule:
			for i, level := range obj.Spec.Levels {
				for j, target := range level.Targets {
					note(target.Username, "spec.levels[%d].targets[%d].username", i, j)
				}
			}
		case *v1alpha1.TerdutSchedule:
			p.mentionsToCome(obj.Spec, note)
		}
	}
	return found
}

func (p *planner) mentionsToCome(spec v1alpha1.TerdutScheduleSpec, note func(v1alpha1.Name, string, ...any)) {
	onDuty := usernames{}
	if duty, err := schedule.Preview(spec, nil, p.Now); err == nil && len(spec.Layers) > 0 {
		for day := range p.days(inventory.ScheduleDays) {
			onDuty.add(duty(day).Username)
		}
	}
	for i, username := range spec.Users {
		if len(spec.Layers) == 0 || onDuty.has(username.String()) {
			note(username, "spec.users[%d]", i)
		}
	}
	for i, layer := range spec.Layers {
		for j, username := range layer.Users {
			if onDuty.has(username.String()) {
				note(username, "spec.layers[%d].users[%d]", i, j)
			}
		}
	}
	for i, absence := range spec.Away {
		if string(absence.To) >= p.Now.Format(time.DateOnly) {
			note(absence.Username, "spec.away[%d].username", i)
		}
	}
	for i, override := range spec.Overrides {
		if string(override.To) >= p.Now.Format(time.DateOnly) {
			note(override.Username, "spec.overrides[%d].username", i)
		}
	}
}

// assumeUsers gives the users who are taken to exist where Terdut cannot be asked: those whom a TerdutUser only adopts,
// and those who are no TerdutUser. But if every other name is one, a new name is taken for a typo.
func (p *planner) assumeUsers() []string {
	declared, assumed, added := declaredUsers(p.was, p.is), usernames{}, usernames{}
	for _, m := range p.strangers(p.was, declaredUsers(p.was)) {
		assumed.add(m.username)
	}
	for _, m := range p.strangers(p.is, declared) {
		added.add(m.username)
	}
	if len(added) > 1 || len(declared) == 0 {
		maps.Copy(assumed, added)
	}
	p.assumedUsers = maps.Clone(assumed)
	for _, obj := range each[*v1alpha1.TerdutUser](p.was, p.is) {
		if obj.Spec.Email == "" {
			assumed.add(user.Name(obj))
		}
	}
	return slices.Sorted(maps.Values(assumed))
}

// missingUsers has an error for each mention of a user whom Terdut would lack.
func (p *planner) missingUsers(v version, s snapshot) (problems []problem) {
	known := declaredUsers(v)
	for _, state := range s.states {
		for _, u := range state.Users {
			known.add(u.Username)
		}
	}
	for _, m := range p.strangers(v, known) {
		problems = append(problems, problem{m.key, p.at(m.key, m.field), Error,
			fmt.Sprintf("there is no user %q%s", m.username, manifest.Suggest(m.username, slices.Collect(maps.Values(known))))})
	}
	return problems
}

// warnOfAssumedUsers warns of each name once. Those that the old files had too share one warning.
func (p *planner) warnOfAssumedUsers() {
	if p.Terdut != nil && len(p.servers.stores) == 1 {
		return
	}
	declared, seen, earlier := declaredUsers(p.was, p.is), usernames{}, usernames{}
	for _, m := range p.strangers(p.was, declared) {
		earlier.add(m.username)
	}
	others := slices.Concat(slices.Collect(maps.Values(declared)), slices.Collect(maps.Values(earlier)))
	var kept []mention
	for _, m := range p.strangers(p.is, declared) {
		switch {
		case seen.has(m.username) || !p.assumedUsers.has(m.username):
		case earlier.has(m.username):
			kept = append(kept, m)
		default:
			p.warn(m.key, m.field, "%q is no TerdutUser, and is taken to exist in Terdut%s", m.username, manifest.Suggest(m.username, others))
		}
		seen.add(m.username)
	}
	if len(kept) > 0 {
		names := make([]string, len(kept))
		for i, m := range kept {
			names[i] = m.username
		}
		p.warn(kept[0].key, kept[0].field, "as before, no TerdutUser declares %s, so they are taken to exist in Terdut", converge.Enumerate(names))
	}
}
