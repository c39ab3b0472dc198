package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/escalation"
	"github.com/terdut-operator/terdut-operator/service/people"
	"github.com/terdut-operator/terdut-operator/service/schedule"
	"github.com/terdut-operator/terdut-operator/service/team"
	"github.com/terdut-operator/terdut-operator/service/user"
)

// usernames is a set of names that ignores letter case. It maps the lower case of each name to its spelling.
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
	for _, key := range sortedKeys(v.written) {
		for _, m := range p.mentions(v.written[key]) {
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

// assumeUsers gives the users who are taken to exist, where the real Terdut cannot be asked:
//
//   - those whom the old version names and does not declare, or declares with a fault;
//   - those whom the new version names, if neither version has any TerdutUser;
//   - those whose TerdutUser has no email, since such an object only adopts a user.
func (p *planner) assumeUsers() []string {
	assumed := usernames{}
	for _, m := range p.strangers(p.was, declaredUsers(p.was)) {
		assumed.add(m.username)
	}
	for key, written := range p.was.written {
		if obj, isUser := written.(*v1alpha1.TerdutUser); isUser && p.was.objects[key] == nil {
			assumed.add(user.Name(obj))
		}
	}
	if p.was.leavesOut(refs.KindUser) && p.is.leavesOut(refs.KindUser) {
		for _, m := range p.strangers(p.is, nil) {
			assumed.add(m.username)
		}
	}
	p.assumedUsers = maps.Clone(assumed)
	for _, obj := range each[*v1alpha1.TerdutUser](p.was, p.is) {
		if obj.Spec.Email == "" {
			assumed.add(user.Name(obj))
		}
	}
	return slices.Sorted(maps.Values(assumed))
}

// missingUsers has an error for each mention of a user whom Terdut would lack, or whose TerdutUser the edit removes.
func (p *planner) missingUsers(v version, s snapshot) (problems []problem) {
	declared, earlier := declaredUsers(v), declaredUsers(p.was)
	known := maps.Clone(declared)
	for _, state := range s.states {
		for _, u := range state.Users {
			known.add(u.Username)
		}
	}
	for _, m := range p.strangers(v, declared) {
		found := problem{key: m.key, at: p.at(m.key, m.field), reason: "NoUser-" + m.username}
		switch {
		case earlier.has(m.username):
			found.message = fmt.Sprintf("it still names %q, whose TerdutUser this edit removes", m.username)
		case !known.has(m.username):
			found.message = fmt.Sprintf("there is no user %q", m.username)
			found.advice = manifest.Suggest(m.username, slices.Sorted(maps.Values(known)))
		default:
			continue
		}
		problems = append(problems, found)
	}
	return problems
}

// reviewAssumedUsers lists the users who are taken to exist. It warns of each name that is new, since it may be a typo.
func (p *planner) reviewAssumedUsers() (listed []string) {
	if p.Terdut != nil && len(p.servers.stores) == 1 {
		return nil
	}
	seen := usernames{}
	for _, m := range p.strangers(p.was, nil) {
		seen.add(m.username)
	}
	earlier := slices.Sorted(maps.Values(seen))
	for _, m := range p.strangers(p.is, nil) {
		if p.assumedUsers.has(m.username) && !seen.has(m.username) {
			p.warn(m.key, m.field, "%q is no TerdutUser, and is taken to exist in Terdut%s",
				m.username, manifest.Suggest(m.username, earlier))
			seen.add(m.username)
		}
	}
	declared := slices.Sorted(maps.Values(declaredUsers(p.is)))
	for _, name := range slices.Sorted(maps.Values(p.assumedUsers)) {
		listed = append(listed, "user "+name+likeness(name, declared))
	}
	return listed
}
