package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const storeLadder = "PUT " + escalationRoute

var whoeverIsOnCall = v1alpha1.Target{Type: v1alpha1.TargetOnCall}

func person(username v1alpha1.Name) v1alpha1.Target {
	return v1alpha1.Target{Type: v1alpha1.TargetUser, Username: username}
}

// ladder words the levels of the team payments, such as "[ada] 300s".
func (b *backend) ladder() []string {
	return escalationKind.held(b.Snapshot())
}

func TestASwitchThatFiresPagesWhoeverIsOnCallAndThenClimbsTheLadder(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace"))
	silent := w.user("linus")
	silent.Spec.NtfyTopic = nil
	rule := w.escalationRule("payments", "ladder")
	rule.Spec.RepeatCount, rule.Spec.FallbackTopic = 1, "payments-all"
	rule.Spec.Levels = []v1alpha1.Level{
		{Timeout: "90s", Targets: []v1alpha1.Target{whoeverIsOnCall}},
		{Timeout: "1.5h", Targets: []v1alpha1.Target{person("Ada"), person("linus")}},
	}
	w.apply(w.team("payments"), silent, rule, w.shortRotation("grace", "ada"), w.deadmanSwitch("payments", "watchdog"))

	w.terdut.Edit(func(s *faketerdut.State) { payments(*s).Switches[0].LastHeartbeat = time.Now().Add(-15 * time.Minute) })
	incidents := w.terdut.Snapshot().Incidents
	equal(t, "the number of incidents", len(incidents), 1)
	const first, round = 90 * time.Second, 90*time.Second + 90*time.Minute
	equal(t, "the pages", incidents[0].Pages, []faketerdut.Page{
		{Step: 0, After: 0, Username: "grace", Topic: "grace-pages"},
		{Step: 1, After: first, Username: "ada", Topic: "ada-pages"},
		{Step: 1, After: first, Username: "linus", Topic: "payments-all"},
		{Step: 2, After: round, Username: "grace", Topic: "grace-pages"},
		{Step: 3, After: round + first, Username: "ada", Topic: "ada-pages"},
		{Step: 3, After: round + first, Username: "linus", Topic: "payments-all"},
	})
}

func TestAMissingUserLeavesTheOldLadderInPlace(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace"))
	w.readyTeam("payments")
	rule := w.escalationRule("payments", "ladder", "ada")
	w.apply(rule)
	w.terdut.expectRoutes(storeLadder)

	w.edit(rule, func() { rule.Spec = w.escalationRule("payments", "", "grace", "bob").Spec })
	w.awaitReason(rule, v1alpha1.ReasonMissingUsers, "[bob]", "left as it was")
	w.terdut.expectWrites()

	w.apply(w.user("bob"))
	w.awaitReady(rule)
	equal(t, "the ladder", w.terdut.ladder(), []string{"[grace] 300s", "[bob] 300s"})
	w.terdut.expectRoutes("POST "+usersRoute, "PUT "+usersRoute+"/{id}/notify", storeLadder)
}

func TestTheOrderOfTargetsMeansNothingAndThatOfLevelsDoes(t *testing.T) {
	w := newWorld(t, withUsers("ada", "grace", "linus"))
	w.readyTeam("payments")
	rule := w.escalationRule("payments", "ladder", "ada", "linus")
	rule.Spec.Levels[0].Targets = []v1alpha1.Target{person("grace"), whoeverIsOnCall, person("ada")}
	w.apply(rule)
	w.terdut.expectRoutes(storeLadder)

	w.terdut.Edit(func(s *faketerdut.State) { slices.Reverse(payments(*s).Escalation.Levels[0].Targets) })
	w.terdut.awaitReads(escalationRoute, 2)
	w.edit(rule, func() { slices.Reverse(rule.Spec.Levels[0].Targets) })
	w.awaitReady(rule)
	w.terdut.expectWrites()

	w.edit(rule, func() { slices.Reverse(rule.Spec.Levels) })
	w.awaitReady(rule)
	equal(t, "the first level", w.terdut.ladder()[0], "[linus] 300s")
	w.terdut.expectRoutes(storeLadder)
}

func TestALadderThatPagesWhoeverIsOnCallIsActiveOnlyIfSomeoneIs(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	ada := w.user("ada")
	ada.Spec.NtfyTopic = nil
	rule, schedule := w.escalationRule("payments", "ladder"), w.shortRotation("ada")
	rule.Spec.Levels = []v1alpha1.Level{{Timeout: "5m", Targets: []v1alpha1.Target{whoeverIsOnCall}}}
	w.apply(ada, w.team("payments"), rule)
	w.awaitInactive("Nobody is on call today", rule)

	schedule.Spec.StartDate = v1alpha1.Date(day(2))
	w.apply(schedule)
	w.terdut.expectRota("- - ada ada ada ada -")
	w.awaitInactive("Inactive users: [ada], Nobody is on call today", schedule)

	// The rule names neither the schedule nor ada, and is woken by both.
	w.edit(schedule, func() { schedule.Spec.StartDate = v1alpha1.Date(day(0)) })
	w.awaitInactive("Inactive users: [ada]", schedule, rule)
	w.edit(ada, func() { ada.Spec.NtfyTopic = new("ada-pages") })
	w.awaitActive(schedule, rule)
}

func TestALadderWorksWhereTheServerDoesNotSayWhoIsOnCall(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.terdut.Inject(faketerdut.Fault{Route: scheduleRoute, Status: http.StatusNotFound, Body: "404 page not found"})
	rule := w.escalationRule("payments", "ladder")
	rule.Spec.Levels = []v1alpha1.Level{{Timeout: "5m", Targets: []v1alpha1.Target{whoeverIsOnCall}}}

	w.apply(w.team("payments"), rule)
	equal(t, "Active", w.awaitCondition(rule, v1alpha1.ConditionActive, v1alpha1.ReasonUnsupported, "who is on call").Status, metav1.ConditionUnknown)
	equal(t, "the targets", w.terdut.team("payments").Escalation.Levels[0].Targets, []faketerdut.Target{{Kind: "oncall"}})
}

func TestALadderIsAppliedThoughTheScheduleCannotBeRead(t *testing.T) {
	w := newWorld(t, withUsers("ada"))
	w.readyTeam("payments")
	w.terdut.Inject(faketerdut.Fault{Route: "/api/teams/{team}/schedule", Status: http.StatusInternalServerError})
	rule := w.escalationRule("payments", "ladder", "ada")
	rule.Spec.Levels[0].Targets = []v1alpha1.Target{{Type: v1alpha1.TargetOnCall}}

	w.apply(rule)
	equal(t, "Active", w.awaitCondition(rule, v1alpha1.ConditionActive, v1alpha1.ReasonServerError, "on call").Status, "Unknown")
}
