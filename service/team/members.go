package team

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

var remoteRoles = map[v1alpha1.Role]terdut.Role{
	v1alpha1.RoleOwner:  terdut.RoleOwner,
	v1alpha1.RoleMember: terdut.RoleMember,
}

// Mentions gives every username in a spec.
func Mentions(spec v1alpha1.TerdutTeamSpec) (mentions []people.Mention) {
	for i, member := range spec.Members {
		field := fmt.Sprintf("spec.members[%d].username", i)
		mentions = append(mentions, people.Mention{Field: field, Username: member.Username})
	}
	return mentions
}

// roles gives the role of each member, by username as Terdut spells it.
type roles map[string]v1alpha1.Role

// change is one member to add, correct or remove.
type change struct {
	user     terdut.User
	observed terdut.Role   // "" for someone who is no member
	desired  v1alpha1.Role // "" for someone who is to go
}

// members plans the changes to a team's members. One value serves all the plans of a reconcile.
type members struct {
	scope converge.Scope
	obj   *v1alpha1.TerdutTeam
	// removed is the ids of the users whose removal Terdut has answered with success or a 404.
	removed map[int64]bool
	// resolved says that a plan has found the team and looked up its members.
	resolved bool
	// cannotBePaged has the listed members who are missing or have no topic.
	cannotBePaged []string
}

func (m *members) plan(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
	scope, obj, applied := m.scope, m.obj, appliedRoles(m.obj)
	if len(obj.Spec.Members) == 0 && len(applied) == 0 {
		scope.Status.GoneUsers, m.resolved = nil, true
		return converge.Plan{}, nil
	}
	users, err := reader.Users(ctx)
	if err != nil {
		return converge.Plan{}, err
	}
	resolver := people.NewResolver(scope, users, slices.Sorted(maps.Keys(applied)))
	desired, err := desiredMembers(obj.Spec.Members, resolver)
	if err != nil {
		return converge.Plan{}, err
	}
	scope.Status.GoneUsers = resolver.Gone()
	m.resolved, m.cannotBePaged = true, resolver.CannotBePaged()
	plan := converge.Plan{NotReady: resolver.Missing("the others are added, and nobody is removed")}

	observed, err := converge.Read(ctx, reader, scope.Inventory.Team(obj.Status.TeamID).Members)
	if err != nil {
		return plan, err
	}
	confirmByMembers(scope.Status.Remote, observed)
	changes, ours := diffMembers(desired, observed, applied, users.Named)
	awaitsOwner := slices.ContainsFunc(changes, func(c change) bool { return c.desired == v1alpha1.RoleOwner }) ||
		slices.ContainsFunc(obj.Spec.Members, func(member v1alpha1.Member) bool {
			_, exists := resolver.Find(member.Username)
			return !exists && member.Role == v1alpha1.RoleOwner
		})
	recordNewcomers := sync.OnceFunc(func() { m.recordNewcomers(changes) })
	for _, c := range changes {
		// Terdut's list may lack someone who is to be removed, because it hides them or because a late write has yet to
		// add them. So they stay in the status until Terdut has answered their removal.
		switch unlisted := c.desired == "" && c.observed == ""; {
		case c.desired == "" && plan.NotReady != nil:
			// Nobody is removed while a user is missing. That user may be their successor, or their own name mistyped.
		case awaitsOwner && c.observed == terdut.RoleOwner:
			// An owner is removed or demoted only after the new one is added.
		case unlisted && scope.State.WriteInFlight(scope.Now):
		case unlisted && m.removed[c.user.ID]:
			delete(ours, c.user.Username)
		default:
			plan.Steps = append(plan.Steps, m.step(c, ours[c.user.Username], recordNewcomers))
		}
	}
	record(obj, ours)
	return plan, nil
}

func desiredMembers(members []v1alpha1.Member, resolver *people.Resolver) ([]change, error) {
	var desired []change
	for i, member := range members {
		role := cmp.Or(member.Role, v1alpha1.RoleMember)
		if _, known := remoteRoles[role]; !known {
			return nil, converge.Invalid(fmt.Sprintf("spec.members[%d].role", i),
				fmt.Errorf("%q is neither Owner nor Member", role))
		}
		user, exists := resolver.Require(member.Username)
		if !exists {
			continue
		}
		resolver.Include(user.ID)
		if slices.ContainsFunc(desired, func(c change) bool { return c.user.ID == user.ID }) {
			return nil, converge.Invalid(fmt.Sprintf("spec.members[%d].username", i),
				fmt.Errorf("user %q is listed twice", user.Username))
		}
		desired = append(desired, change{user: user, desired: role})
	}
	return desired, nil
}

// diffMembers gives the changes to make, and the members that the object manages, for status.lastApplied. Additions
// come first, so that a team never loses its last owner before it has the new one.
func diffMembers(
	desired []change, observed []terdut.Member, applied roles, named func(string) []terdut.User,
) ([]change, roles) {
	observedRoles := map[int64]terdut.Role{}
	for _, member := range observed {
		observedRoles[member.UserID] = member.Role
	}

	dropped := maps.Clone(applied)
	var changes []change
	ours := roles{}
	for _, c := range desired {
		c.observed = observedRoles[c.user.ID]
		delete(dropped, c.user.Username)
		if c.observed == remoteRoles[c.desired] {
			ours[c.user.Username] = c.desired
			continue
		}
		if role, listed := applied[c.user.Username]; listed {
			ours[c.user.Username] = role
		}
		changes = append(changes, c)
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.desired, a.desired) }) // owners first

	for _, username := range slices.Sorted(maps.Keys(dropped)) {
		if users := named(username); len(users) > 0 {
			ours[username] = applied[username]
			changes = append(changes, change{user: users[0], observed: observedRoles[users[0].ID]})
		} else if slices.ContainsFunc(observed, func(m terdut.Member) bool { return m.Username == username }) {
			ours[username] = applied[username] // The list of users is incomplete.
		}
	}
	return changes, ours
}

func (m *members) step(c change, appliedRole v1alpha1.Role, recordNewcomers func()) converge.Step {
	scope, team := m.scope, m.obj.Status.TeamID
	members := scope.Inventory.Team(team).Members
	key, subject := fmt.Sprint("member/", c.user.ID), fmt.Sprintf("member %q", c.user.Username)
	if c.desired == "" {
		remove := func(ctx context.Context) error {
			err := scope.Client.RemoveMember(ctx, team, c.user.ID)
			m.removed[c.user.ID] = err == nil || converge.NotThere(err)
			return err
		}
		return converge.Step{Verb: converge.Delete, Key: key, Subject: subject, Changes: members, Write: remove}
	}

	var differences converge.Differences
	differences.Compare("role", string(c.observed), string(remoteRoles[c.desired]))
	verb, detail := converge.Update, differences.String()
	if c.observed == "" {
		verb, detail = converge.Create, "as "+string(remoteRoles[c.desired])
	}
	return converge.Step{
		Verb: verb, Key: key, Subject: subject, Detail: detail, Repair: appliedRole == c.desired,
		Fingerprint: memberFingerprint(c.user.ID, remoteRoles[c.desired]), Changes: members,
		Record: recordNewcomers,
		Write: func(ctx context.Context) error {
			return scope.Client.SetMember(ctx, team, c.user.ID, remoteRoles[c.desired])
		},
	}
}

func memberFingerprint(id int64, role terdut.Role) string {
	return fmt.Sprint("member ", id, " ", role)
}

// confirmByMembers confirms the record of an adopted team, if Terdut shows the member of a write whose reply was lost.
func confirmByMembers(record *v1alpha1.Remote, observed []terdut.Member) {
	for _, member := range observed {
		converge.Confirm(record, memberFingerprint(member.UserID, member.Role))
	}
}

// recordNewcomers records members before they are added. Otherwise a crash would make them look added by hand, and they
// would never be removed. All are recorded at once, which takes one status write however many there are.
func (m *members) recordNewcomers(changes []change) {
	applied := appliedRoles(m.obj)
	for _, c := range changes {
		if c.desired != "" && applied[c.user.Username] == "" {
			applied[c.user.Username] = ""
		}
	}
	record(m.obj, applied)
}

func appliedRoles(obj *v1alpha1.TerdutTeam) roles {
	applied := roles{}
	if last := obj.Status.LastApplied; last != nil {
		for _, member := range last.Members {
			applied[member.Username] = member.Role
		}
	}
	return applied
}

func record(obj *v1alpha1.TerdutTeam, applied roles) {
	obj.Status.LastApplied = nil
	if len(applied) == 0 {
		return
	}
	obj.Status.LastApplied = &v1alpha1.AppliedTeam{}
	for _, username := range slices.Sorted(maps.Keys(applied)) {
		member := v1alpha1.AppliedMember{Username: username, Role: applied[username]}
		obj.Status.LastApplied.Members = append(obj.Status.LastApplied.Members, member)
	}
}
