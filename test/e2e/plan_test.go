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

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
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

// The files here are as people really keep them. Some teams, the binding and the server may be in another repository,
// and some objects have a flaw that the running cluster never got. Each round makes one small edit.
func TestAPlanThatPassesLosesNothing(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t)
			author := author{w, rand.New(rand.NewPCG(26, seed))}
			old := author.repository()
			w.sync(nil, old)
			inFiles, flaws := author.layout(), author.flaws(old)
			for round := range 8 {
				key := author.pick(inFiles(old), old)
				edited, newFlaws := author.editOne(old, key), maps.Clone(flaws)
				flaw, wasFlawed := flaws[key]
				if !strings.Contains(flaw.value, "${") || author.IntN(2) == 0 {
					delete(newFlaws, key) // The edit mends it. Only a variable can stay and still be applied.
				}
				oldFile, newFile := w.write(inFiles(old), flaws), w.write(inFiles(edited), newFlaws)
				process := w.startCommand("", "plan", "-f", newFile, "--against", oldFile)
				status, err := process.Wait(t.Context())
				must(t, err)

				before := w.terdut.Snapshot()
				w.sync(old, edited)
				lost := lossesBetween(before, w.terdut.Snapshot())
				t.Logf("round %d: %s with the flaw %v: exit status %d, %d lost", round, key, flaw, status, len(lost))
				switch {
				case status > 1:
					t.Fatalf("there is no plan:\n%s", process.Log())
				case status == 0 && len(lost) > 0:
					t.Errorf("the plan passed, and Terdut lost %q:\n%s", lost, process.Log())
				case status == 1 && len(lost) == 0 && !wasFlawed:
					t.Errorf("the plan blocked a harmless edit:\n%s", process.Log())
				}
				old, flaws = edited, newFlaws
			}
		})
	}
}

// flaw is a value that a file has for a field of a spec, and that the cluster does not have.
type flaw struct{ field, value string }

// lossesBetween gives the deletions, except those of members, and the days of the coming week that were emptied. Later
// days may have been given up with a shorter horizon.
func lossesBetween(before, after faketerdut.State) []string {
	return slices.DeleteFunc(changesBetween(before, after), func(change string) bool {
		isDeletion := strings.HasPrefix(change, "delete") && !strings.HasPrefix(change, "delete member")
		return !isDeletion && (!strings.HasSuffix(change, " to \n") || change >= day(7))
	})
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

// write puts a repository into a file, and gives the file's path. Each flaw is written into the spec of its object.
func (w *world) write(r repository, flaws map[string]flaw) string {
	w.t.Helper()
	var text []byte
	for key, object := range r {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		must(w.t, err)
		fields["apiVersion"], fields["kind"] = v1alpha1.SchemeGroupVersion.String(), kindOf(object)
		if flaw, isFlawed := flaws[key]; isFlawed {
			must(w.t, unstructured.SetNestedField(fields, flaw.value, "spec", flaw.field))
		}
		document, err := yaml.Marshal(fields)
		must(w.t, err)
		text = fmt.Appendf(text, "---\n%s", document)
	}
	path := filepath.Join(w.t.TempDir(), "on-call.yaml")
	must(w.t, os.WriteFile(path, text, 0o600))
	return path
}

// plan gives what the command says will change in Terdut, in the words of changesBetween.
func (w *world) plan(old, edited repository, flags ...string) (changes []string) {
	w.t.Helper()
	files := []string{"plan", "-f", w.write(edited, nil), "--against", w.write(old, nil), "--allow-destroy", "-o", "json"}
	process := w.startCommand(w.terdut.key, append(files, flags...)...)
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
