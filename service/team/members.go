package team

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
)

var remoteRoles = map[v1alpha1.Role]terdut.Role{v1alpha1.RoleOwner: terdut.RoleOwner, v1alpha1.RoleMember: terdut.RoleMember}

// roles is members by their username as Terdut spells it.
type roles map[string]v1alpha1.Role

// change is one member to add, correct or remove.
type change struct {
	user terdut.User
	held terdut.Role   // "" for someone who is no member
	want v1alpha1.Role // "" for someone who is to go
}

func noMembers() *service.Activity {
	return &service.Activity{Reason: v1alpha1.ReasonActive, Message: "No members are listed"}
}

// members plans a team's members, through all the plans of one pass.
type members struct {
	pass *service.Pass
	obj  *v1alpha1.TerdutTeam
	// removed is the users of whom Terdut has said that they are no longer members.
	removed map[int64]bool
}

func newMembers(p *service.Pass, obj *v1alpha1.TerdutTeam) members {
	return members{pass: p, obj: obj, removed: map[int64]bool{}}
}

func (m members) plan(ctx context.Context) (service.Plan, error) {
	p, obj, applied := m.pass, m.obj, appliedRoles(m.obj)
	if len(obj.Spec.Members) == 0 && len(applied) == 0 {
		p.Status.GoneUsers = nil
		return service.Plan{Result: service.Result{Activity: noMembers()}}, nil
	}
	users, err := p.Users(ctx)
	if err != nil {
		return service.Plan{}, err
	}
	roll := p.NewRoll(users, slices.Sorted(maps.Keys(applied)))
	wanted, err := wantedMembers(obj.Spec.Members, roll)
	if err != nil {
		return service.Plan{}, err
	}
	p.Status.GoneUsers = roll.Gone()
	plan := service.Plan{Result: service.Result{Activity: roll.Activity()}, Shortfall: roll.Missing("the other members are applied")}

	held, err := service.Read(ctx, p, p.Inventory.Team(obj.Status.TeamID).Members)
	if err != nil {
		return plan, err
	}
	changes, ours := diffMembers(wanted, held, applied, users.Named)
	for _, c := range changes {
		// Someone who is to go and is not in the list may be hidden by it, or may yet be added by
		// a write that is late. They are forgotten only on Terdut's word.
		switch unlisted := c.want == "" && c.held == ""; {
		case unlisted && p.Memory.InDoubt(p.Now):
		case unlisted && m.removed[c.user.ID]:
			delete(ours, c.user.Username)
		default:
			plan.Steps = append(plan.Steps, m.step(c, ours[c.user.Username], changes))
		}
	}
	record(obj, ours)
	return plan, nil
}

func wantedMembers(members []v1alpha1.Member, roll *service.Roll) ([]change, error) {
	var wanted []change
	for i, member := range members {
		role := cmp.Or(member.Role, v1alpha1.RoleMember)
		if _, known := remoteRoles[role]; !known {
			return nil, service.Invalid(fmt.Sprintf("spec.members[%d].role", i), fmt.Errorf("%q is neither Owner nor Member", role))
		}
		user, exists := roll.Call(member.Username)
		if !exists {
			continue
		}
		if slices.ContainsFunc(wanted, func(c change) bool { return c.user.ID == user.ID }) {
			return nil, service.Invalid(fmt.Sprintf("spec.members[%d].username", i), fmt.Errorf("user %q is listed twice", user.Username))
		}
		wanted = append(wanted, change{user: user, want: role})
	}
	return wanted, nil
}

// diffMembers gives the changes to make, and the members that the object now answers for.
// Additions come first, so that a team never loses its last owner on the way to a new one.
func diffMembers(wanted []change, held []terdut.Member, applied roles, named func(string) []terdut.User) ([]change, roles) {
	heldRoles := map[int64]terdut.Role{}
	for _, member := range held {
		heldRoles[member.UserID] = member.Role
	}

	dropped := maps.Clone(applied)
	var changes []change
	ours := roles{}
	for _, c := range wanted {
		c.held = heldRoles[c.user.ID]
		delete(dropped, c.user.Username)
		if c.held == remoteRoles[c.want] {
			ours[c.user.Username] = c.want
			continue
		}
		if role, listed := applied[c.user.Username]; listed {
			ours[c.user.Username] = role
		}
		changes = append(changes, c)
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.want, a.want) }) // owners first

	for _, username := range slices.Sorted(maps.Keys(dropped)) {
		if users := named(username); len(users) > 0 {
			ours[username] = applied[username]
			changes = append(changes, change{user: users[0], held: heldRoles[users[0].ID]})
		} else if slices.ContainsFunc(held, func(member terdut.Member) bool { return member.Username == username }) {
			ours[username] = applied[username] // The list of users is incomplete.
		}
	}
	return changes, ours
}

func (m members) step(c change, appliedRole v1alpha1.Role, all []change) service.Step {
	p, obj, team := m.pass, m.obj, m.obj.Status.TeamID
	members := p.Inventory.Team(team).Members
	subject := fmt.Sprintf("member %q", c.user.Username)
	if c.want == "" {
		return service.Step{Verb: service.Delete, Subject: subject, Do: func(ctx context.Context) error {
			defer members.Invalidate()
			err := p.Client.RemoveMember(ctx, team, c.user.ID)
			m.removed[c.user.ID] = err == nil || terdut.KindOf(err) == terdut.NotFound
			return err
		}}
	}

	var differences service.Differences
	differences.Compare("role", string(c.held), string(remoteRoles[c.want]))
	verb, detail := service.Update, differences.String()
	if c.held == "" {
		verb, detail = service.Create, "as "+string(remoteRoles[c.want])
	}
	return service.Step{
		Verb: verb, Subject: subject, Detail: detail, Repair: appliedRole == c.want,
		Do: func(ctx context.Context) error {
			// A member who is added unrecorded would pass for a hand-made one, and never be removed.
			// All are recorded at once, so a status that cannot hold them is refused before the first is added.
			applied := appliedRoles(obj)
			for _, other := range all {
				if other.want != "" && applied[other.user.Username] == "" {
					applied[other.user.Username] = ""
				}
			}
			record(obj, applied)
			if err := p.Save(ctx); err != nil {
				return err
			}
			defer members.Invalidate()
			return p.Client.SetMember(ctx, team, c.user.ID, remoteRoles[c.want])
		},
	}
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
		obj.Status.LastApplied.Members = append(obj.Status.LastApplied.Members, v1alpha1.AppliedMember{Username: username, Role: applied[username]})
	}
}
