package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// author writes random repositories and edits, all of which can become Ready.
type author struct {
	*world
	*rand.Rand
}

var staff = []v1alpha1.Name{"ada", "grace", "linus", "noa", "oz"}

func (a author) people() (people []v1alpha1.Name) {
	for _, i := range a.Perm(len(staff))[:1+a.IntN(3)] {
		people = append(people, staff[i])
	}
	return people
}

func (a author) policy() v1alpha1.DeletionPolicy {
	return []v1alpha1.DeletionPolicy{v1alpha1.DeletionPolicyDelete, v1alpha1.DeletionPolicyDelete, v1alpha1.DeletionPolicyOrphan}[a.IntN(3)]
}

func (a author) repository() repository {
	r := repository{}
	for _, name := range staff {
		r.add(a.user(string(name)))
	}
	for _, name := range []string{"core", "pay", "web"} {
		a.addTeam(r, name)
	}
	return r
}

func (a author) addTeam(r repository, name string) {
	team, sw, source := a.team(name), a.deadmanSwitch(name, name+"-watchdog"), a.alertSource(name, name+"-source")
	rule, rota := a.escalationRule(name, name+"-ladder"), a.schedule(name, name+"-rota")
	team.Spec.DeletionPolicy, sw.Spec.DeletionPolicy, source.Spec.DeletionPolicy = a.policy(), a.policy(), a.policy()
	rule.Spec.DeletionPolicy, rota.Spec.DeletionPolicy = a.policy(), a.policy()
	for _, object := range []client.Object{team, sw, source, rule, rota} {
		a.rewrite(object)
		r.add(object)
	}
}

// rewrite gives an object new settings.
func (a author) rewrite(object client.Object) {
	switch o := object.(type) {
	case *v1alpha1.TerdutUser:
		o.Spec.NtfyTopic = new(fmt.Sprint("topic-", a.Int()))
	case *v1alpha1.TerdutTeam:
		o.Spec.Name, o.Spec.Members = v1alpha1.Name(fmt.Sprint(o.Name, a.IntN(2))), nil
		for _, name := range a.people() {
			o.Spec.Members = append(o.Spec.Members, v1alpha1.Member{Username: name, Role: []v1alpha1.Role{v1alpha1.RoleOwner, v1alpha1.RoleMember}[a.IntN(2)]})
		}
	case *v1alpha1.TerdutDeadmanSwitch:
		o.Spec.Timeout = v1alpha1.Duration(fmt.Sprint(5+a.IntN(10), "m"))
	case *v1alpha1.TerdutAlertSource:
		o.Spec.Heartbeat = []*v1alpha1.Heartbeat{nil, {}, {Timeout: "9m"}}[a.IntN(3)]
		if o.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
			o.Spec.Heartbeat = nil // Its switch would outlive it, and hold up the deletion of its team.
		}
	case *v1alpha1.TerdutEscalationRule:
		o.Spec.Levels = a.escalationRule("", "", a.people()...).Spec.Levels
		// An orphan would keep whoever is next at the moment of its deletion, which races with an edit of the schedule.
		if o.Spec.DeletionPolicy == v1alpha1.DeletionPolicyDelete {
			o.Spec.Levels = append(o.Spec.Levels, v1alpha1.Level{Timeout: "5m", Targets: []v1alpha1.Target{{Type: v1alpha1.TargetNextOnCall}}})
		}
	case *v1alpha1.TerdutSchedule:
		o.Spec.Users, o.Spec.ShiftDays, o.Spec.HorizonDays = a.people(), 1+a.Int64N(4), 7+a.Int64N(7)
		o.Spec.Away = []v1alpha1.Absence{{Username: o.Spec.Users[0], From: v1alpha1.Date(day(a.IntN(3))), To: v1alpha1.Date(day(3))}}[:a.IntN(2)]
	}
}

// edit may remove the team web, adds a team, and changes about half of the other objects.
func (a author) edit(old repository, round int) repository {
	edited, dropsWeb := repository{}, a.IntN(2) == 0
	for _, key := range slices.Sorted(maps.Keys(old)) {
		object := copyOf(old[key])
		sw, isSwitch := object.(*v1alpha1.TerdutDeadmanSwitch)
		inTeam := kindOf(object) != "TerdutTeam" && kindOf(object) != "TerdutUser"
		switch choice := a.IntN(10); {
		case dropsWeb && strings.HasPrefix(object.GetName(), "web"), inTeam && choice == 0, isSwitch && sw.Spec.Suspend:
			continue
		case inTeam && choice <= 2:
			if isSwitch && choice == 1 {
				sw.Spec.Name = cmp.Or(sw.Spec.Name, v1alpha1.Name(a.namespace+"/"+sw.Name))
			}
			object.SetName(object.GetName() + "-2")
		case choice <= 5:
			a.rewrite(object)
		case isSwitch && choice == 6:
			sw.Spec.TeamRef.Name = "core"
		case isSwitch && choice == 7:
			sw.Spec.Suspend = true
		}
		edited.add(object)
	}
	a.addTeam(edited, fmt.Sprint("new", round))
	return edited
}

// layout decides what lives in another repository, and gives a function that leaves that out.
func (a author) layout() func(repository) repository {
	var elsewhere []string
	for _, name := range []string{"core", "pay", "web"} {
		if a.IntN(2) == 0 {
			elsewhere = append(elsewhere, "TerdutTeam/"+name)
		}
	}
	server := &v1alpha1.TerdutServer{ObjectMeta: metav1.ObjectMeta{Name: a.terdut.server.Name}, Spec: a.terdut.server.Spec}
	server.Spec.Endpoint = "https://terdut.${DOMAIN}"
	binding := &v1alpha1.TerdutServerBinding{ObjectMeta: a.meta("default"), Spec: a.terdut.binding.Spec}
	if a.IntN(2) == 0 {
		binding.Namespace = "another"
	}
	administrators := [][]client.Object{nil, {binding}, {server}, {server, binding}}[a.IntN(4)]

	return func(r repository) repository {
		files := maps.Clone(r)
		maps.DeleteFunc(files, func(key string, _ client.Object) bool { return slices.Contains(elsewhere, key) })
		files.add(administrators...)
		return files
	}
}

// flaws breaks about half of the objects: with a typo, with a variable for Flux, or with a pause that is too long.
func (a author) flaws(r repository) map[string]flaw {
	flaws := map[string]flaw{}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		choices := []flaw{{"suspnd", "true"}, {"deletionPolicy", "${POLICY}"}}
		if kindOf(r[key]) == "TerdutDeadmanSwitch" {
			choices = append(choices, flaw{"pauseUntil", day(400) + "T00:00:00Z"})
		}
		if a.IntN(2) == 0 {
			flaws[key] = choices[a.IntN(len(choices))]
		}
	}
	return flaws
}

// pick gives the key of an object to edit. The object is both in the files and in the running repository. It is never
// a user, and seldom a team.
func (a author) pick(files, running repository) string {
	withTeams := a.IntN(3) == 0
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(key string) bool {
		kind, _, _ := strings.Cut(key, "/")
		return running[key] == nil || kind == "TerdutUser" || kind == "TerdutTeam" && !withTeams
	})
	return keys[a.IntN(len(keys))]
}

// editOne removes, renames, moves or rewrites one object. A team is only rewritten.
func (a author) editOne(old repository, key string) repository {
	edited, object := maps.Clone(old), copyOf(old[key])
	delete(edited, key)
	sw, isSwitch := object.(*v1alpha1.TerdutDeadmanSwitch)
	switch choice := a.IntN(8); {
	case kindOf(object) == "TerdutTeam":
		a.rewrite(object)
	case choice <= 3:
		return edited
	case choice == 4:
		object.SetName(object.GetName() + "-2")
	case choice == 5 && isSwitch:
		sw.Spec.TeamRef.Name = "core"
	default:
		a.rewrite(object)
	}
	edited.add(object)
	return edited
}
