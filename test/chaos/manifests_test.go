package chaos

import (
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The Secrets in the operator's namespace.
const keySecret, topicSecret = "terdut", "topics"

var (
	namespaces = []string{"pay", "shop"}
	teams      = []v1alpha1.TeamReference{
		{Namespace: "pay", Name: adoptedTeam}, {Namespace: "pay", Name: "red"}, {Namespace: "shop", Name: "green"}, {Namespace: "shop", Name: "blue"},
	}
	usernames = []string{"ada", "bob", "cyd", "dan", "eve", "fay"}

	// seconds is what each spelling of a timeout means.
	seconds  = map[v1alpha1.Duration]int64{"3m": 180, "5m": 300, "1h30m": 5400, "1.5h": 5400, "1d": 86400}
	timeouts = slices.Sorted(maps.Keys(seconds))
)

// slot is a name that an object can have. There are few, so that each is used again and again.
type slot struct {
	name string
	// team is the name of the TerdutTeam that the object refers to, if any.
	team string
	// draft makes up a manifest. Only its mutable fields vary.
	draft func(*world) client.Object
}

// slots has a list for each kind that writes to Terdut.
var slots = func() (all struct{ users, teams, rules, schedules, switches, sources []slot }) {
	for _, name := range usernames {
		all.users = append(all.users, slot{name, "", func(w *world) client.Object { return w.draftUser(name) }})
	}
	add := func(to *[]slot, prefix string, team v1alpha1.TeamReference, draft func(*world, metav1.ObjectMeta, v1alpha1.TeamReference) client.Object) {
		// Some are in their team's namespace, and some are not.
		meta := metav1.ObjectMeta{Name: fmt.Sprintf("%s-%s-%02d", prefix, team.Name, len(*to)), Namespace: namespaces[len(*to)%2]}
		*to = append(*to, slot{meta.Name, team.Name, func(w *world) client.Object { return draft(w, meta, team) }})
	}
	for _, team := range teams {
		all.teams = append(all.teams, slot{team.Name, "", func(w *world) client.Object { return w.draftTeam(team) }})
		add(&all.rules, "rule", team, (*world).draftRule)
		add(&all.schedules, "schedule", team, (*world).draftSchedule)
		for range 4 {
			add(&all.switches, "switch", team, (*world).draftSwitch)
		}
		for range 2 {
			add(&all.sources, "source", team, (*world).draftSource)
		}
	}
	add(&all.schedules, "schedule-server", v1alpha1.TeamReference{}, (*world).draftSchedule)
	return all
}()

func allSlots() []slot {
	return slices.Concat(slots.users, slots.teams, slots.rules, slots.schedules, slots.switches, slots.sources)
}

// manifestsOf gives the manifests of one kind, by name.
func manifestsOf[T client.Object](w *world) (found []T) {
	for _, name := range slices.Sorted(maps.Keys(w.manifests)) {
		if manifest, ok := w.manifests[name].(T); ok {
			found = append(found, manifest)
		}
	}
	return found
}

func (w *world) suspends() bool { return w.oneIn(8) }

// somePeople gives up to so many of those who have a TerdutUser, and of the others.
func (w *world) somePeople(most int, others ...v1alpha1.Name) []v1alpha1.Name {
	for _, user := range manifestsOf[*v1alpha1.TerdutUser](w) {
		others = append(others, v1alpha1.Name(user.Name))
	}
	return shuffled(w, others)[:min(len(others), 1+w.random.IntN(most))]
}

func (w *world) someone() v1alpha1.Name { return w.somePeople(1, veteran)[0] }

func (w *world) draftServer() client.Object {
	return &v1alpha1.TerdutServer{ObjectMeta: metav1.ObjectMeta{Name: "default"}, Spec: v1alpha1.TerdutServerSpec{
		Endpoint: w.terdut.url + pick(w, "", "/"), APIKeySecretRef: v1alpha1.APIKeyReference{Name: keySecret},
	}}
}

func binding(namespace string) *v1alpha1.TerdutServerBinding {
	return &v1alpha1.TerdutServerBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "binding-" + namespace, Namespace: namespace},
		Spec:       v1alpha1.TerdutServerBindingSpec{ServerRef: v1alpha1.ServerReference{Name: "default"}},
	}
}

func (w *world) draftUser(name string) client.Object {
	spec := v1alpha1.TerdutUserSpec{Email: name + "@example.com", Suspend: w.suspends(), DeletionPolicy: v1alpha1.DeletionPolicyDelete}
	if w.oneIn(2) {
		spec.NtfyTopicSecretRef = &v1alpha1.SecretKeyReference{Name: topicSecret, Key: name}
	} else {
		spec.NtfyTopic = new(pick(w, "", name+"-pages", name+"-phone"))
	}
	return &v1alpha1.TerdutUser{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
}

func (w *world) draftTeam(ref v1alpha1.TeamReference) client.Object {
	spec := v1alpha1.TerdutTeamSpec{AllowedNamespaces: namespaces, Suspend: w.suspends()}
	if ref.Name != adoptedTeam {
		spec.Name = v1alpha1.Name(pick(w, "", "", ref.Name+" ops", ref.Name+" 運用"))
		spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
	}
	for _, username := range w.somePeople(4) {
		spec.Members = append(spec.Members, v1alpha1.Member{Username: username, Role: pick(w, "", v1alpha1.RoleOwner)})
	}
	return &v1alpha1.TerdutTeam{ObjectMeta: metav1.ObjectMeta{Name: ref.Name, Namespace: ref.Namespace}, Spec: spec}
}

func (w *world) draftSwitch(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	return &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: meta, Spec: v1alpha1.TerdutDeadmanSwitchSpec{
		TeamRef:  team,
		Name:     v1alpha1.Name(pick(w, "", "", meta.Name+" east", meta.Name+" west")),
		Matcher:  pick(w, "alertname=Watchdog", "alertname=Watchdog,cluster=eu"),
		Timeout:  pick(w, timeouts...),
		Severity: pick(w, "", "warning"),
		Suspend:  w.suspends(),
	}}
}

func (w *world) draftRule(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	spec := v1alpha1.TerdutEscalationRuleSpec{
		TeamRef: team, RepeatCount: w.random.Int64N(3), FallbackTopic: pick(w, "", team.Name+"-all"), Suspend: w.suspends(),
	}
	for range 1 + w.random.IntN(3) {
		targets := []v1alpha1.Target{{Type: v1alpha1.TargetOnCall}, {Type: v1alpha1.TargetUser, Username: w.someone()}}
		spec.Levels = append(spec.Levels, v1alpha1.Level{Timeout: pick(w, timeouts...), Targets: pick(w, targets, targets[:1], targets[1:])})
	}
	return &v1alpha1.TerdutEscalationRule{ObjectMeta: meta, Spec: spec}
}

// Limit: under Keep, a day that someone else wrote passes for a swap. Nobody swaps here, and each team has one slot for
// a schedule, so the model can demand the exact rotation under both policies.
func (w *world) draftSchedule(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	inDays := func(days int) v1alpha1.Date { return v1alpha1.Date(today().AddDate(0, 0, days).Format(time.DateOnly)) }
	spec := v1alpha1.TerdutScheduleSpec{
		TeamRef: &team, Users: w.somePeople(3, veteran), StartDate: inDays(2 - w.random.IntN(20)),
		ShiftDays: 1 + w.random.Int64N(3), HorizonDays: 4 + w.random.Int64N(8),
		SwapPolicy: pick(w, v1alpha1.SwapKeep, v1alpha1.SwapRevert), Suspend: w.suspends(),
	}
	if team.Name == "" {
		spec.TeamRef, spec.ServerRef = nil, &v1alpha1.ServerReference{Name: "default"}
	}
	for range w.random.IntN(3) {
		from := w.random.IntN(6)
		spec.Overrides = append(spec.Overrides, v1alpha1.Override{Username: w.someone(), From: inDays(from), To: inDays(from + w.random.IntN(3))})
	}
	return &v1alpha1.TerdutSchedule{ObjectMeta: meta, Spec: spec}
}

func (w *world) draftSource(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	return &v1alpha1.TerdutAlertSource{ObjectMeta: meta, Spec: v1alpha1.TerdutAlertSourceSpec{
		TeamRef:    team,
		SecretName: pick(w, "", "", meta.Name+"-url"),
		Route:      pick(w, nil, &v1alpha1.Route{Matchers: []v1alpha1.RouteMatcher{{Name: "severity", Value: "critical"}}}),
		Heartbeat:  pick(w, nil, &v1alpha1.Heartbeat{Timeout: "5m"}, &v1alpha1.Heartbeat{Timeout: pick(w, timeouts...), Severity: "warning"}),
		Suspend:    w.suspends(),
	}}
}
