package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/escalation"
	"github.com/terdut-operator/terdut-operator/service/people"
	"github.com/terdut-operator/terdut-operator/service/schedule"
	"github.com/terdut-operator/terdut-operator/service/team"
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

// strangers gives the mentions of users who are not among the known.
func (p *planner) strangers(v version, known usernames) (found []mention) {
	for key, obj := range each[manifest.Typed](v) {
		for _, m := range p.mentions(obj) {
			if name := m.Username.String(); name != "" && !known.has(name) {
				found = append(found, mention{key, m.Field, name})
			}
		}
	}
	return found
}

// mentions gives the usernames in an object that Terdut must have.
func (p *planner) mentions(obj manifest.Typed) []people.Mention {
	switch obj := obj.(type) {
	case *v1alpha1.TerdutTeam:
		return team.Mentions(obj.Spec)
	case *v1alpha1.TerdutEscalationRule:
		return escalation.Mentions(obj.Spec)
	case *v1alpha1.TerdutSchedule:
		return schedule.MentionsToCome(obj.Spec, p.Now)
	}
	return nil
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
