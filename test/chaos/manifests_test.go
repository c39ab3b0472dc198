package chaos

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The Secrets in the operator's namespace.
const keySecret, topicSecret = "terdut", "topics"

// leaver is not in Terdut, and is named only by layers that have ended.
const leaver = "zed"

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
	// twin is the other slot whose object claims the same resource, if any.
	twin string
	// draft makes up a manifest. Only its mutable fields vary.
	draft func(*world) client.Object
}

// slots has a list for each kind that writes to Terdut.
var slots = func() (all struct{ users, teams, rules, schedules, switches, sources []slot }) {
	add := func(to *[]slot, prefix string, team v1alpha1.TeamReference, draft func(*world, metav1.ObjectMeta, v1alpha1.TeamReference) client.Object) {
		// Some are in their team's namespace, and some are not.
		meta := metav1.ObjectMeta{Name: fmt.Sprintf("%s-%s-%02d", prefix, team.Name, len(*to)), Namespace: namespaces[len(*to)%2]}
		*to = append(*to, slot{name: meta.Name, team: team.Name, draft: func(w *world) client.Object { return draft(w, meta, team) }})
	}
	addTwins := func(to *[]slot, prefix string, team v1alpha1.TeamReference, draft func(*world, metav1.ObjectMeta, v1alpha1.TeamReference) client.Object) {
		add(to, prefix, team, draft)
		add(to, prefix, team, draft)
		pair := (*to)[len(*to)-2:]
		pair[0].twin, pair[1].twin = pair[1].name, pair[0].name
	}
	for _, name := range usernames {
		all.users = append(all.users, slot{name: name, draft: func(w *world) client.Object { return w.draftUser(name) }})
	}
	for _, team := range teams {
		all.teams = append(all.teams, slot{name: team.Name, draft: func(w *world) client.Object { return w.draftTeam(team) }})
		addTwins(&all.rules, "rule", team, (*world).draftRule)
		addTwins(&all.schedules, "schedule", team, (*world).draftSchedule)
		for range 3 {
			add(&all.switches, "switch", team, (*world).draftSwitch)
		}
		addTwins(&all.switches, "switch", team, (*world).draftTwinSwitch)
		for range 2 {
			add(&all.sources, "source", team, (*world).draftSource)
		}
	}
	addTwins(&all.schedules, "schedule-server", v1alpha1.TeamReference{}, (*world).draftSchedule)
	addTwins(&all.users, twinUser, v1alpha1.TeamReference{}, (*world).draftTwinUser)
	addTwins(&all.teams, twinTeam, v1alpha1.TeamReference{}, (*world).draftTwinTeam)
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
		if username(user) != twinUser {
			others = append(others, v1alpha1.Name(user.Name))
		}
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

func (w *world) draftUser(name string) *v1alpha1.TerdutUser {
	spec := v1alpha1.TerdutUserSpec{Email: name + "@example.com", Suspend: w.suspends(), DeletionPolicy: v1alpha1.DeletionPolicyDelete}
	if w.oneIn(2) {
		spec.NtfyTopicSecretRef = &v1alpha1.SecretKeyReference{Name: topicSecret, Key: name}
	} else {
		spec.NtfyTopic = new(pick(w, "", name+"-pages", name+"-phone"))
	}
	return &v1alpha1.TerdutUser{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
}

func (w *world) draftTwinUser(meta metav1.ObjectMeta, _ v1alpha1.TeamReference) client.Object {
	user := w.draftUser(twinUser)
	user.Name, user.Spec.Username = meta.Name, twinUser
	return user
}

func (w *world) draftTeam(ref v1alpha1.TeamReference) *v1alpha1.TerdutTeam {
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

func (w *world) draftTwinTeam(meta metav1.ObjectMeta, _ v1alpha1.TeamReference) client.Object {
	team := w.draftTeam(v1alpha1.TeamReference{Namespace: namespaces[0], Name: meta.Name})
	team.Spec.Name = twinTeam
	return team
}

func (w *world) draftTwinSwitch(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	deadman := w.draftSwitch(meta, team).(*v1alpha1.TerdutDeadmanSwitch)
	deadman.Spec.Name = twinSwitch
	return deadman
}

func (w *world) draftSwitch(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	from, until := w.draftPause()
	return &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: meta, Spec: v1alpha1.TerdutDeadmanSwitchSpec{
		TeamRef:    team,
		Name:       v1alpha1.Name(pick(w, "", "", meta.Name+" east", meta.Name+" west")),
		Matcher:    pick(w, "alertname=Watchdog", "alertname=Watchdog,cluster=eu"),
		Timeout:    pick(w, timeouts...),
		Severity:   pick(w, "", "warning"),
		PauseFrom:  from,
		PauseUntil: until,
		Suspend:    w.suspends(),
	}}
}

func (w *world) draftRule(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	spec := v1alpha1.TerdutEscalationRuleSpec{
		TeamRef: team, RepeatCount: w.random.Int64N(3), FallbackTopic: pick(w, "", team.Name+"-all"), Suspend: w.suspends(),
	}
	for range 1 + w.random.IntN(3) {
		targets := []v1alpha1.Target{{Type: v1alpha1.TargetOnCall}, {Type: v1alpha1.TargetNextOnCall}, {Type: v1alpha1.TargetUser, Username: w.someone()}}
		spec.Levels = append(spec.Levels, v1alpha1.Level{Timeout: pick(w, timeouts...), Targets: shuffled(w, targets)[:1+w.random.IntN(3)]})
	}
	return &v1alpha1.TerdutEscalationRule{ObjectMeta: meta, Spec: spec}
}

// Limit: under Keep, a day that someone else wrote passes for a swap. Nobody swaps here, and a twin inherits the record
// of the days, so the model can demand the exact rotation under both policies.
func (w *world) draftSchedule(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	spec := v1alpha1.TerdutScheduleSpec{
		TeamRef: &team, Users: w.somePeople(3, veteran), StartDate: inDays(2 - w.random.IntN(20)),
		ShiftDays: 1 + w.random.Int64N(3), HorizonDays: 4 + w.random.Int64N(8),
		SwapPolicy: pick(w, v1alpha1.SwapKeep, v1alpha1.SwapRevert), Suspend: w.suspends(),
	}
	if team.Name == "" {
		spec.TeamRef, spec.ServerRef = nil, &v1alpha1.ServerReference{Name: "default"}
		meta.Namespace = namespaces[0] // Limit: a holder that loses its binding loses its claim, so twins share one.
	}
	for range w.random.IntN(3) {
		from := w.random.IntN(6)
		spec.Overrides = append(spec.Overrides, v1alpha1.Override{Username: w.someone(), From: inDays(from), To: inDays(from + w.random.IntN(3))})
	}
	named := slices.Clone(spec.Users)
	for range w.random.IntN(4) {
		layer := w.draftLayer()
		if spec.Layers = append(spec.Layers, layer); layer.Users[0] != leaver {
			named = append(named, layer.Users...)
		}
	}
	for range w.random.IntN(5) {
		from := w.random.IntN(7) - 2
		spec.Away = append(spec.Away, v1alpha1.Absence{Username: pick(w, named...), From: inDays(from), To: inDays(from + w.random.IntN(6))})
	}
	return &v1alpha1.TerdutSchedule{ObjectMeta: meta, Spec: spec}
}

// draftLayer chooses from few first days, so that layers often tie.
func (w *world) draftLayer() v1alpha1.Layer {
	from := pick(w, -25, -3, 0, 1, 4)
	layer := v1alpha1.Layer{
		From: inDays(from), Users: w.somePeople(3, veteran), ShiftDays: pick(w, nil, new(1+w.random.Int64N(4))),
		Days: pick(w, nil, nil, []v1alpha1.Weekday{"Sat", "Sun"}, []v1alpha1.Weekday{"monday", "Wed", "Thursday", "sat"}),
	}
	layer.CountOwnDays = w.oneIn(3)
	if to := from + w.random.IntN(6); w.oneIn(2) {
		if layer.To = inDays(to); to < 0 {
			layer.Users[0] = leaver
		}
	}
	return layer
}

func (w *world) draftSource(meta metav1.ObjectMeta, team v1alpha1.TeamReference) client.Object {
	route := &v1alpha1.Route{
		Matchers:  []v1alpha1.RouteMatcher{{Name: "severity", Value: "critical"}},
		GroupBy:   pick(w, nil, []string{}, []string{"..."}, []string{"service", "alertname"}),
		GroupWait: pick[v1alpha1.Delay](w, "", "0s"), GroupInterval: pick[v1alpha1.Duration](w, "", "2m"), RepeatInterval: pick[v1alpha1.Duration](w, "", "4h"),
	}
	heartbeat := &v1alpha1.Heartbeat{Timeout: pick(w, timeouts...), Severity: pick(w, "", "warning")}
	heartbeat.PauseFrom, heartbeat.PauseUntil = w.draftPause()
	return &v1alpha1.TerdutAlertSource{ObjectMeta: meta, Spec: v1alpha1.TerdutAlertSourceSpec{
		TeamRef:    team,
		SecretName: pick(w, "", "", meta.Name+"-url"),
		Route:      pick(w, nil, route),
		Heartbeat:  pick(w, nil, heartbeat, heartbeat),
		Suspend:    w.suspends(),
	}}
}
