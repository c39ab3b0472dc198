package chaos

import (
	"fmt"
	"slices"
	"strings"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// facts describe Terdut and the cluster, a line for each thing, so that a duplicate is a line too many.
type facts []string

const (
	// exists is the state of an object that has no conditions.
	exists = "there"
	// serverWide stands in for the team of the server's own schedule.
	serverWide = "the server"
)

func (f *facts) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f *facts) object(obj client.Object, state string) {
	f.add("%s %s is %s", kindOf(obj), client.ObjectKeyFromObject(obj), state)
}

func (f *facts) active(obj client.Object, status metav1.ConditionStatus) {
	f.add("%s %s has Active=%s", kindOf(obj), client.ObjectKeyFromObject(obj), status)
}

// grouping is the state of an AlertmanagerConfig.
func grouping(by []string, wait, interval, repeat string) string {
	return fmt.Sprintf("grouped by %v, wait %q, interval %q, repeat %q", by, wait, interval, repeat)
}

func (f *facts) user(name, email, topic string) { f.add("user %s, %s, topic %q", name, email, topic) }
func (f *facts) team(name string)               { f.add("team %s", name) }
func (f *facts) member(team, user, role string) { f.add("%s: %s %s", team, role, user) }
func (f *facts) shift(team, date, user string)  { f.add("%s: %s is on call on %s", team, user, date) }

func (f *facts) deadman(team, name, matcher string, seconds int64, severity string) {
	f.add("%s: switch %q, %s, %ds, %s", team, name, matcher, seconds, severity)
}

func (f *facts) ladder(team string, repeats int64, fallback string) {
	f.add("%s: ladder with %d repeats, fallback %q", team, repeats, fallback)
}

func (f *facts) target(team string, level int, seconds int64, kind, user string) {
	f.add("%s: level %d, %ds, pages %s %s", team, level, seconds, kind, user)
}

func (f *facts) integration(team, name string, secret client.ObjectKey) {
	f.add("%s: integration %q, whose URL is in Secret %s", team, name, secret)
}

// differences is "" when Terdut and the cluster are exactly as the model says.
func (w *world) differences() string {
	state := w.terdut.Snapshot()
	want := w.model(state)
	seen := observation{secretOf: map[string]client.ObjectKey{}, usernames: usernamesIn(state), endpoint: w.terdut.url}
	for _, obj := range w.objects() {
		seen.observeObject(obj)
	}
	seen.observeTerdut(w.withoutHandMade(state))

	var lines []string
	for _, fact := range without(want, seen.facts) {
		lines = append(lines, "missing:    "+fact)
	}
	for _, fact := range without(seen.facts, want) {
		lines = append(lines, "unexpected: "+fact)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func usernamesIn(state faketerdut.State) map[int64]string {
	names := map[int64]string{}
	for _, user := range state.Users {
		names[user.ID] = user.Username
	}
	return names
}

// observation gathers the facts that do hold.
type observation struct {
	facts
	endpoint  string
	secretOf  map[string]client.ObjectKey // by the URL in it
	usernames map[int64]string
}

// A member who was removed while another write was of unknown outcome stays in the status, and is removed once more
// when that write can no longer land. Until then the team is not at rest.
func (o *observation) observeFormerMembers(team *v1alpha1.TerdutTeam) {
	for _, applied := range ptr.Deref(team.Status.LastApplied, v1alpha1.AppliedTeam{}).Members {
		if !slices.ContainsFunc(team.Spec.Members, func(m v1alpha1.Member) bool { return strings.EqualFold(m.Username.String(), applied.Username) }) {
			o.object(team, "still to confirm the removal of "+applied.Username)
		}
	}
}

func (o *observation) observeObject(obj client.Object) {
	if secret, ok := obj.(*corev1.Secret); ok {
		o.secretOf[string(secret.Data["url"])] = client.ObjectKeyFromObject(secret)
	}
	config, isConfig := obj.(*monitoringv1alpha1.AlertmanagerConfig)
	status, ours := statusOf(obj)
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	if team, ok := obj.(*v1alpha1.TerdutTeam); ok && ready != nil && ready.Reason == v1alpha1.ReasonApplied {
		o.observeFormerMembers(team)
	}
	switch {
	case obj.GetDeletionTimestamp() != nil:
		o.object(obj, fmt.Sprintf("held by %v: %v", obj.GetFinalizers(), ready))
	case isConfig:
		route := config.Spec.Route
		o.object(obj, grouping(route.GroupBy, string(ptr.Deref(route.GroupWait, "")), string(ptr.Deref(route.GroupInterval, "")), string(ptr.Deref(route.RepeatInterval, ""))))
	case !ours:
		o.object(obj, exists)
	case ready == nil || status.ObservedGeneration != obj.GetGeneration():
		o.object(obj, "not looked at since its last change")
	case ready.Status == "True":
		o.object(obj, ready.Reason)
		o.observeActive(obj, status)
	case ready.Reason == v1alpha1.ReasonTeamNotFound, ready.Reason == v1alpha1.ReasonConflict && strings.Contains(ready.Message, "already manages"):
		o.object(obj, ready.Reason)
	default:
		o.object(obj, ready.Reason+": "+ready.Message)
	}
}

func (o *observation) observeActive(obj client.Object, status v1alpha1.ManagedStatus) {
	switch obj.(type) {
	case *v1alpha1.TerdutTeam, *v1alpha1.TerdutDeadmanSwitch, *v1alpha1.TerdutAlertSource:
		if active := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionActive); active != nil {
			o.active(obj, active.Status)
		}
	}
}

func (o *observation) observeTerdut(state faketerdut.State) {
	for _, user := range state.Users {
		o.user(user.Username, user.Email, user.NtfyTopic)
	}
	o.observeSchedule(serverWide, state.Schedule)
	for _, team := range state.Teams {
		o.team(team.Name)
		o.observeLadder(team.Name, team.Escalation)
		o.observeSchedule(team.Name, team.Schedule)
		for _, member := range team.Members {
			o.member(team.Name, o.usernames[member.UserID], member.Role)
		}
		for _, s := range team.Switches {
			o.deadman(team.Name, s.Name, s.Matcher, s.TimeoutSeconds, s.Severity)
		}
		for _, integration := range team.Integrations {
			o.integration(team.Name, integration.Name, o.secretOf[o.endpoint+"/api/integrations/"+integration.Key+"/alertmanager"])
		}
	}
}

func (o *observation) observeLadder(team string, ladder faketerdut.Escalation) {
	if len(ladder.Levels) > 0 || ladder.RepeatCount != 0 || ladder.FallbackTopic != "" {
		o.ladder(team, int64(ladder.RepeatCount), ladder.FallbackTopic)
	}
	for i, level := range ladder.Levels {
		for _, target := range level.Targets {
			o.target(team, i, level.TimeoutSeconds, target.Kind, o.usernames[target.UserID])
		}
	}
}

func (o *observation) observeSchedule(team string, shifts []faketerdut.Shift) {
	for _, shift := range shifts {
		if shift.Date >= string(inDays(0)) {
			o.shift(team, shift.Date, o.usernames[shift.UserID])
		}
	}
}
