package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// The second edit starts from what the first has left behind, which only Terdut and the statuses can tell a plan.
func TestTerdutChangesExactlyAsPlanned(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, waitingForSuccessors(10*time.Second))
			author := author{w, rand.New(rand.NewPCG(21, seed))}
			old := author.repository()
			w.sync(nil, old)
			for round := range 2 {
				edited := author.edit(old, round)
				stored := repository{}
				stored.add(w.terdutObjects(t.Context())...)
				plans := [][]string{w.plan(stored, edited, "--endpoint", w.terdut.url)}
				if round == 0 {
					plans = append(plans, w.plan(old, edited), w.plan(stored, edited), w.plan(old, edited, "--endpoint", w.terdut.url))
				}
				before := w.terdut.Snapshot()
				w.sync(old, edited)
				happened := changesBetween(before, w.terdut.Snapshot())
				t.Logf("round %d: %d changes", round, len(happened))
				for i, planned := range plans {
					equal(t, fmt.Sprintf("round %d, plan %d", round, i), planned, happened)
				}
				old = edited
			}
		})
	}
}

// repository has objects as they are written, by their kind and name.
type repository map[string]client.Object

func (r repository) add(objects ...client.Object) {
	for _, object := range objects {
		r[kindOf(object)+"/"+object.GetName()] = object
	}
}

func copyOf(object client.Object) client.Object { return object.DeepCopyObject().(client.Object) }

// sync applies and then prunes, as Flux does, and waits until all is at rest.
func (w *world) sync(old, edited repository) {
	w.t.Helper()
	var present, gone []client.Object
	spec := func(o client.Object) reflect.Value { return reflect.ValueOf(o).Elem().FieldByName("Spec") }
	for key, written := range edited {
		object := copyOf(written)
		if old[key] == nil {
			w.create(object)
		} else if !reflect.DeepEqual(old[key], written) {
			w.edit(object, func() { spec(object).Set(spec(copyOf(written))) })
		}
		present = append(present, object)
	}
	for key, written := range old {
		if edited[key] == nil {
			gone = append(gone, copyOf(written))
		}
	}
	w.delete(gone...)
	w.awaitGone(gone...)
	w.awaitReady(present...)
	for _, object := range present {
		w.await(object, "to leave its previous team", func() bool { return len(managedStatusOf(object).Previous) == 0 })
	}
	w.terdut.awaitChecks(2)
}

// plan gives what the command says will change in Terdut, in the words of changesBetween.
func (w *world) plan(old, edited repository, flags ...string) (changes []string) {
	w.t.Helper()
	write := func(r repository) string {
		var text []byte
		for _, object := range r {
			object = copyOf(object)
			object.GetObjectKind().SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(kindOf(object)))
			document, err := yaml.Marshal(object)
			must(w.t, err)
			text = fmt.Appendf(text, "---\n%s", document)
		}
		path := filepath.Join(w.t.TempDir(), "on-call.yaml")
		must(w.t, os.WriteFile(path, text, 0o600))
		return path
	}
	process := w.startCommand(w.terdut.key, append([]string{"plan", "-f", write(edited), "--against", write(old), "--allow-destroy", "-o", "json"}, flags...)...)
	_, err := process.Wait(w.t.Context())
	must(w.t, err)
	var report struct {
		Changes []struct{ Action, Resource, Team, Name string }
		Days    []struct{ Team, Date, Was, Now string }
	}
	if err := json.Unmarshal([]byte(process.Log()), &report); err != nil {
		w.t.Fatal(err, process.Log())
	}
	for _, c := range report.Changes {
		if c.Action != "adopt" && c.Action != "orphan" {
			changes = append(changes, fmt.Sprintln(c.Action, c.Resource, c.Team, uidPart.ReplaceAllString(c.Name, "")))
		}
	}
	for _, d := range report.Days {
		changes = append(changes, fmt.Sprintln(d.Date, d.Team, d.Was, "to", d.Now))
	}
	slices.Sort(changes)
	return changes
}

var uidPart = regexp.MustCompile(`-[0-9a-f]{8}$`)

func changesBetween(before, after faketerdut.State) (changes []string) {
	type place struct {
		resource string
		team     int64
		key      string
	}
	type thing struct{ name, content string }
	teamNames := map[int64]string{}
	contents := func(state faketerdut.State) map[place]thing {
		things := map[place]thing{}
		for _, user := range state.Users {
			things[place{"user", 0, fmt.Sprint(user.ID)}] = thing{user.Username, user.NtfyTopic}
		}
		for _, team := range state.Teams {
			teamNames[team.ID] = team.Name
			things[place{"team", team.ID, ""}] = thing{team.Name, ""}
			for _, member := range team.Members {
				things[place{"member", team.ID, fmt.Sprint(member.UserID)}] = thing{state.UserByID(member.UserID).Username, member.Role}
			}
			for _, sw := range team.Switches {
				things[place{"switch", team.ID, fmt.Sprint(sw.ID)}] = thing{sw.Name, fmt.Sprint(sw.Matcher, sw.TimeoutSeconds, sw.Severity)}
			}
			for _, integration := range team.Integrations {
				things[place{"webhook", team.ID, integration.Key}] = thing{uidPart.ReplaceAllString(integration.Name, ""), ""}
			}
			if len(team.Escalation.Levels) > 0 {
				things[place{"ladder", team.ID, ""}] = thing{team.Name, fmt.Sprint(team.Escalation)}
			}
			for _, shift := range team.Schedule {
				things[place{"day", team.ID, shift.Date}] = thing{state.UserByID(shift.UserID).Username, ""}
			}
		}
		return things
	}
	was, is := contents(before), contents(after)
	all := maps.Clone(was)
	maps.Copy(all, is)
	for at := range all {
		action := "update"
		switch from, to := was[at], is[at]; {
		case from == to, at.resource == "ladder" && from.content == to.content:
			continue
		case at.resource == "day":
			changes = append(changes, fmt.Sprintln(at.key, teamNames[at.team], from.name, "to", to.name))
			continue
		case from == thing{}:
			action = "create"
		case to == thing{}:
			action = "delete"
		}
		changes = append(changes, fmt.Sprintln(action, at.resource, teamNames[at.team], cmp.Or(is[at], was[at]).name))
	}
	slices.Sort(changes)
	return changes
}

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
