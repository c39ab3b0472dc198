package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// kinds are all that write to Terdut. A new one joins the conformance tests here.
var kinds = []kind{teamKind, switchKind, userKind, escalationKind, scheduleKind, alertSourceKind}

var teamKind = kind{
	name: "team",
	manifest: func(w *world, name string) subject {
		o := w.team(name)
		o.Spec.Name, o.Spec.DeletionPolicy = "checkout", v1alpha1.DeletionPolicyDelete
		o.Spec.Members = []v1alpha1.Member{{Username: "ada", Role: v1alpha1.RoleOwner}}
		return subject{o, &o.Spec.Suspend, &o.Spec.DeletionPolicy, func() { o.Spec.Members[0].Role = v1alpha1.RoleMember }}
	},
	list: teamsRoute,
	held: func(s faketerdut.State) []string {
		return show(s.Teams, func(t faketerdut.Team) (string, bool) {
			members := show(t.Members, func(m faketerdut.Member) (string, bool) { return username(s, m.UserID) + " " + m.Role, true })
			return fmt.Sprint(members), t.Name == "checkout"
		})
	},
	applied: []string{"[ada owner]"},
	creates: []string{"POST " + teamsRoute, "POST " + membersRoute},
	deletes: []string{"DELETE " + teamsRoute + "/{team}"},
	erase: func(s *faketerdut.State) {
		s.Teams = slices.DeleteFunc(s.Teams, func(t faketerdut.Team) bool { return t.Name == "checkout" })
	},
	plant: func(s *faketerdut.State) {
		s.Teams = append(s.Teams, faketerdut.Team{Name: "checkout", Members: []faketerdut.Member{{UserID: s.User("ada").ID, Role: "owner"}}})
	},
	update: &update{
		changed: []string{"[ada member]"},
		writes:  []string{"POST " + membersRoute},
		read:    membersRoute,
		tamper:  func(s *faketerdut.State) { s.Team("checkout").Members[0].Role = "member" },
	},
	mismatch: mismatch{field: "role", quirks: faketerdut.Quirks{IgnoreField: "role"}},
}

var switchKind = kind{
	name: "switch",
	manifest: func(w *world, name string) subject {
		o := w.deadmanSwitch("payments", name)
		o.Spec.Name, o.Spec.Matcher, o.Spec.Timeout = "prometheus", "alertname=Watchdog", "60m"
		return subject{o, &o.Spec.Suspend, &o.Spec.DeletionPolicy, func() { o.Spec.Timeout = "90s" }}
	},
	teamRef: func(s subject) *v1alpha1.TeamReference { return &s.object.(*v1alpha1.TerdutDeadmanSwitch).Spec.TeamRef },
	list:    switchesRoute,
	held: func(s faketerdut.State) []string {
		return show(payments(s).Switches, func(sw faketerdut.Switch) (string, bool) {
			return fmt.Sprintf("%s %ds %s", sw.Matcher, sw.TimeoutSeconds, sw.Severity), sw.Name == "prometheus"
		})
	},
	applied: []string{"alertname=Watchdog 3600s critical"},
	creates: []string{"POST " + switchesRoute},
	deletes: []string{"DELETE " + switchesRoute + "/{id}"},
	erase: func(s *faketerdut.State) {
		team := payments(*s)
		team.Switches = slices.DeleteFunc(team.Switches, func(sw faketerdut.Switch) bool { return sw.Name == "prometheus" })
	},
	plant: func(s *faketerdut.State) {
		team := payments(*s)
		team.Switches = append(team.Switches, faketerdut.Switch{Name: "prometheus", Matcher: "alertname=Watchdog", TimeoutSeconds: 3600, Severity: "critical"})
	},
	update: &update{
		changed: []string{"alertname=Watchdog 90s critical"},
		writes:  []string{"PUT " + switchesRoute + "/{id}"},
		read:    switchesRoute,
		tamper:  func(s *faketerdut.State) { payments(*s).Switch("prometheus").Severity = "info" },
	},
	mismatch: mismatch{field: "timeout", quirks: faketerdut.Quirks{MaxTimeoutSeconds: 100}},
}

var userKind = kind{
	name: "user",
	manifest: func(w *world, name string) subject {
		o := w.user("linus")
		o.Name, o.Spec.DeletionPolicy = w.namespace+"-"+name, v1alpha1.DeletionPolicyDelete
		return subject{o, &o.Spec.Suspend, &o.Spec.DeletionPolicy, func() { o.Spec.NtfyTopic = new("linus-phone") }}
	},
	list: usersRoute,
	held: func(s faketerdut.State) []string {
		return show(s.Users, func(u faketerdut.User) (string, bool) { return u.Email + " " + u.NtfyTopic, u.Username == "linus" })
	},
	applied: []string{"linus@example.com linus-pages"},
	creates: []string{"POST " + usersRoute, "PUT " + usersRoute + "/{id}/notify"},
	deletes: []string{"DELETE " + usersRoute + "/{id}"},
	erase: func(s *faketerdut.State) {
		s.Users = slices.DeleteFunc(s.Users, func(u faketerdut.User) bool { return u.Username == "linus" })
	},
	plant: func(s *faketerdut.State) {
		s.Users = append(s.Users, faketerdut.User{Username: "linus", Email: "linus@example.com", NtfyTopic: "linus-pages"})
	},
	update: &update{
		changed: []string{"linus@example.com linus-phone"},
		writes:  []string{"PUT " + usersRoute + "/{id}/notify"},
		read:    usersRoute,
		tamper:  func(s *faketerdut.State) { s.User("linus").NtfyTopic = "elsewhere" },
	},
	mismatch: mismatch{field: "topic", quirks: faketerdut.Quirks{IgnoreField: "ntfy_topic"}},
}

var escalationKind = kind{
	name: "escalation-rule",
	manifest: func(w *world, name string) subject {
		o := w.escalationRule("payments", name, "ada")
		return subject{o, &o.Spec.Suspend, &o.Spec.DeletionPolicy, func() { o.Spec.Levels[0].Timeout = "90s" }}
	},
	teamRef: func(s subject) *v1alpha1.TeamReference {
		return &s.object.(*v1alpha1.TerdutEscalationRule).Spec.TeamRef
	},
	list: escalationRoute,
	held: func(s faketerdut.State) []string {
		return show(payments(s).Escalation.Levels, func(l faketerdut.Level) (string, bool) {
			targets := show(l.Targets, func(t faketerdut.Target) (string, bool) { return username(s, t.UserID), true })
			return fmt.Sprintf("%v %ds", targets, l.TimeoutSeconds), true
		})
	},
	applied: []string{"[ada] 300s"},
	creates: []string{"PUT " + escalationRoute},
	deletes: []string{"PUT " + escalationRoute},
	erase:   func(s *faketerdut.State) { payments(*s).Escalation = faketerdut.Escalation{} },
	plant: func(s *faketerdut.State) {
		ada := faketerdut.Target{Kind: "user", UserID: s.User("ada").ID}
		payments(*s).Escalation.Levels = []faketerdut.Level{{TimeoutSeconds: 300, Targets: []faketerdut.Target{ada}}}
	},
	update: &update{
		changed: []string{"[ada] 90s"},
		writes:  []string{"PUT " + escalationRoute},
		read:    escalationRoute,
		tamper:  func(s *faketerdut.State) { payments(*s).Escalation.Levels[0].TimeoutSeconds = 7 },
	},
	mismatch: mismatch{field: "timeout", quirks: faketerdut.Quirks{MaxTimeoutSeconds: 100}},
}

// The rotation fills only tomorrow, since today's holder is never changed or cleared.
var scheduleKind = kind{
	name: "schedule",
	manifest: func(w *world, name string) subject {
		o := w.schedule("payments", name, "ada")
		o.Spec.StartDate, o.Spec.HorizonDays, o.Spec.SwapPolicy = v1alpha1.Date(day(1)), 2, v1alpha1.SwapRevert
		return subject{o, &o.Spec.Suspend, &o.Spec.DeletionPolicy, func() { o.Spec.Users[0] = "grace" }}
	},
	teamRef: func(s subject) *v1alpha1.TeamReference { return s.object.(*v1alpha1.TerdutSchedule).Spec.TeamRef },
	list:    scheduleRoute,
	held: func(s faketerdut.State) []string {
		return show(payments(s).Schedule, func(sh faketerdut.Shift) (string, bool) { return username(s, sh.UserID), isTomorrow(sh) })
	},
	applied: []string{"ada"},
	creates: []string{"POST " + scheduleRoute},
	deletes: []string{"DELETE " + scheduleRoute + "/{id}"},
	erase: func(s *faketerdut.State) {
		payments(*s).Schedule = slices.DeleteFunc(payments(*s).Schedule, isTomorrow)
	},
	plant: func(s *faketerdut.State) {
		payments(*s).Schedule = append(payments(*s).Schedule, faketerdut.Shift{Date: day(1), UserID: s.User("ada").ID})
	},
	update: &update{
		changed: []string{"grace"},
		writes:  []string{"POST " + scheduleRoute},
		read:    scheduleRoute,
		tamper: func(s *faketerdut.State) {
			shifts := payments(*s).Schedule
			shifts[slices.IndexFunc(shifts, isTomorrow)].UserID = s.User("grace").ID
		},
	},
	mismatch: mismatch{field: "ada", fault: &faketerdut.Fault{Method: http.MethodPost, Status: http.StatusCreated, Body: "[]"}},
}

// An integration has nothing to update, and is never adopted by name.
var alertSourceKind = kind{
	name: "alert-source",
	manifest: func(w *world, name string) subject {
		o := w.alertSource("payments", name)
		return subject{o, &o.Spec.Suspend, &o.Spec.DeletionPolicy, func() { o.Spec.ChildLabels = map[string]v1alpha1.LabelValue{"release": "new"} }}
	},
	teamRef: func(s subject) *v1alpha1.TeamReference { return &s.object.(*v1alpha1.TerdutAlertSource).Spec.TeamRef },
	list:    integrationsRoute,
	held: func(s faketerdut.State) []string {
		return show(payments(s).Integrations, func(i faketerdut.Integration) (string, bool) { return "integration", isGenerated(i) })
	},
	applied: []string{"integration"},
	creates: []string{"POST " + integrationsRoute},
	deletes: []string{"DELETE " + integrationsRoute + "/{id}"},
	erase: func(s *faketerdut.State) {
		payments(*s).Integrations = slices.DeleteFunc(payments(*s).Integrations, isGenerated)
	},
	mismatch: mismatch{field: "key", fault: &faketerdut.Fault{Method: http.MethodPost, Rewrite: func(reply string) string {
		return strings.Replace(reply, `"key"`, `"token"`, 1)
	}}},
}

func isTomorrow(shift faketerdut.Shift) bool    { return shift.Date == day(1) }
func isGenerated(i faketerdut.Integration) bool { return i.Name != byHand }

// payments is the stage's team, or an empty one while Terdut lacks it.
func payments(s faketerdut.State) *faketerdut.Team {
	if team := s.Team("payments"); team != nil {
		return team
	}
	return &faketerdut.Team{}
}

func username(s faketerdut.State, id int64) string {
	return strings.Join(show(s.Users, func(u faketerdut.User) (string, bool) { return u.Username, u.ID == id }), "")
}

// show words the items that matter.
func show[T any](items []T, word func(T) (text string, matters bool)) []string {
	var texts []string
	for _, item := range items {
		if text, matters := word(item); matters {
			texts = append(texts, text)
		}
	}
	return texts
}
