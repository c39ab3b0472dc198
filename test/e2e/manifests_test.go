package e2e

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The manifests in this file are the least that works, for a test to adjust and then create.

func (w *world) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: w.namespace, Name: name}
}

func (w *world) team(name string) *v1alpha1.TerdutTeam {
	return &v1alpha1.TerdutTeam{ObjectMeta: w.meta(name), Spec: v1alpha1.TerdutTeamSpec{ServerRef: w.terdut.ref()}}
}

// readyTeam creates a team, waits for it, and takes the write that made it.
func (w *world) readyTeam(name string) *v1alpha1.TerdutTeam {
	w.t.Helper()
	team := w.team(name)
	w.apply(team)
	w.terdut.takeWrites()
	return team
}

func (w *world) deadmanSwitch(team, name string) *v1alpha1.TerdutDeadmanSwitch {
	return &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: w.meta(name), Spec: v1alpha1.TerdutDeadmanSwitchSpec{
		TeamRef: v1alpha1.TeamReference{Name: team},
		Matcher: "alertname=Watchdog,source=" + name,
		Timeout: "15m",
	}}
}

func (w *world) user(username string) *v1alpha1.TerdutUser {
	return &v1alpha1.TerdutUser{ObjectMeta: metav1.ObjectMeta{Name: w.namespace + "-" + username}, Spec: v1alpha1.TerdutUserSpec{
		ServerRef: w.terdut.ref(),
		Username:  v1alpha1.Name(username),
		Email:     username + "@example.com",
		NtfyTopic: new(username + "-pages"),
	}}
}

// escalationRule has one level of five minutes for each user.
func (w *world) escalationRule(team, name string, usernames ...v1alpha1.Name) *v1alpha1.TerdutEscalationRule {
	rule := &v1alpha1.TerdutEscalationRule{ObjectMeta: w.meta(name)}
	rule.Spec.TeamRef.Name = team
	for _, username := range usernames {
		targets := []v1alpha1.Target{{Type: v1alpha1.TargetUser, Username: username}}
		rule.Spec.Levels = append(rule.Spec.Levels, v1alpha1.Level{Timeout: "5m", Targets: targets})
	}
	return rule
}

// schedule starts today.
func (w *world) schedule(team, name string, usernames ...v1alpha1.Name) *v1alpha1.TerdutSchedule {
	return &v1alpha1.TerdutSchedule{ObjectMeta: w.meta(name), Spec: v1alpha1.TerdutScheduleSpec{
		TeamRef:   &v1alpha1.TeamReference{Name: team},
		Users:     usernames,
		StartDate: v1alpha1.Date(day(0)),
	}}
}

func (w *world) alertSource(team, name string) *v1alpha1.TerdutAlertSource {
	return &v1alpha1.TerdutAlertSource{
		ObjectMeta: w.meta(name),
		Spec:       v1alpha1.TerdutAlertSourceSpec{TeamRef: v1alpha1.TeamReference{Name: team}},
	}
}

// day is the date, in UTC, so many days from today.
func day(offset int) string {
	return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly)
}
