package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// judgeByPeopleAlone hides the lists of integrations, so that a team needs none to be Active.
func (w *world) judgeByPeopleAlone() {
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: integrationsRoute, Status: http.StatusNotFound})
}

func (w *world) awaitSwitches(team *v1alpha1.TerdutTeam, want string) {
	w.t.Helper()
	awaitEqual(w.t, "the switches of "+describe(team), func() string { w.refresh(team); return team.Status.Switches }, want)
}

func TestATeamsRowFollowsItsObjectsAtOnce(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	team, source := w.readyTeam("payments"), w.alertSource("payments", "alertmanager")
	awaitRow := func(want string) {
		t.Helper()
		awaitEqual(t, "the table", func() string {
			table, err := cluster.Kubectl(t.Context(), "", "get", "terdutteams", "--namespace", w.namespace)
			must(t, err)
			words := strings.Fields(table)
			return strings.Join(words[:len(words)-1], " ")
		}, "NAME READY REASON ACTIVE ON-CALL SWITCHES ID AGE payments True Applied "+want+" 1")
	}
	w.apply(w.shortRotation("ada"))
	w.awaitCondition(team, v1alpha1.ConditionActive, v1alpha1.ReasonInactive, "no integration")
	awaitRow("False ada 0/0")

	w.apply(source)
	awaitRow("True ada 0/0")

	end := time.Now().Add(time.Hour).Truncate(time.Second)
	backup, stranger := w.deadmanSwitch("payments", "backup"), w.deadmanSwitch("payments", "stranger")
	backup.Spec.PauseUntil = v1alpha1.Timestamp(end.Format(time.RFC3339))
	stranger.Namespace, stranger.Spec.TeamRef.Namespace = w.addNamespace("other"), w.namespace
	w.create(stranger)
	w.apply(backup, w.deadmanSwitch("payments", "watchdog"))
	awaitRow("True ada 0/2, 1 paused")
	pauses := func() samples { return w.scrape(w.operator).named("pause_end_timestamp_seconds") }
	equal(t, "the pauses", pauses(), samples{fmt.Sprintf(`pause_end_timestamp_seconds{name="backup",namespace=%q}`, w.namespace): float64(end.Unix())})

	w.edit(backup, func() { backup.Spec.PauseUntil = "" })
	awaitRow("True ada 0/2")
	equal(t, "the pauses", pauses(), samples{})

	w.remove(backup, source)
	awaitRow("False ada 0/1")
}

func TestNeitherTeamNorLadderIsActiveWhileTheHolderIsAway(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	w.judgeByPeopleAlone()
	team, alias, schedule, rule := w.readyTeam("payments"), w.team("alias"), w.shortRotation("ada"), w.escalationRule("payments", "ladder")
	alias.Spec.Name, alias.Spec.TeamID = "", team.Status.TeamID
	rule.Spec.Levels = []v1alpha1.Level{{Timeout: "5m", Targets: []v1alpha1.Target{whoeverIsOnCall}}}
	w.apply(alias, schedule, rule)
	w.awaitActive(team, alias, rule)

	today := v1alpha1.Date(day(0))
	w.edit(schedule, func() { schedule.Spec.Away = []v1alpha1.Absence{{Username: "ada", From: today, To: today}} })
	w.awaitInactive("An incident would page nobody who can answer: ada is away", team, alias)
	w.awaitInactive("ada is on call but is away", rule)

	w.edit(schedule, func() { schedule.Spec.Away = nil })
	w.awaitActive(team, alias, rule)
}

func TestOneFailedReadOfAnyListLeavesActiveAsItWas(t *testing.T) {
	// Three intervals must outlast the retry on a busy machine.
	w := newWorld(t, withUsers("ada"), withFlags("--resync-interval", "3s"))
	payments, watchdog := w.crew("payments", "ada"), w.deadmanSwitch("payments", "watchdog")
	objects := append(payments.objects(), watchdog)
	w.apply(objects...)
	w.heartbeats()(watchdog)
	w.awaitActive(objects...)
	w.awaitSwitches(payments.team, "1/1")
	since := func() (moments []metav1.Time) {
		w.awaitReady(objects...)
		w.awaitActive(objects...)
		for _, object := range objects {
			moments = append(moments, condition(object, v1alpha1.ConditionActive).LastTransitionTime)
		}
		return moments
	}
	before := since()

	for _, route := range []string{alertsRoute, usersRoute, switchesRoute, scheduleRoute, membersRoute} {
		w.terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: route, Times: 1, Status: http.StatusBadGateway})
		w.terdut.awaitReads(route, 2)
		equal(t, "since when each is Active, after a 502 on "+route, since(), before)
	}

	w.terdut.goDown()
	w.awaitCondition(watchdog, v1alpha1.ConditionActive, v1alpha1.ReasonServerNotReady, "Cannot tell")
}

func TestAStoredTopicThatNtfyRefusesCountsAsNoneAndStrandsNothing(t *testing.T) {
	w := newWorld(t, alone, withoutOperator, withUsers("ada"))
	user, rule := w.user("ada"), w.escalationRule("payments", "ladder", "ada")
	user.Spec.NtfyTopic, rule.Spec.FallbackTopic = new("night desk"), "night.desk"
	w.createUnderLooseSchema(func() {}, user, rule)
	t.Parallel()
	w.terdut.Edit(func(s *faketerdut.State) {
		s.User("ada").NtfyTopic = "night desk"
		s.Teams = []faketerdut.Team{{Name: "payments", Escalation: faketerdut.Escalation{
			FallbackTopic: "night.desk", Levels: []faketerdut.Level{{TimeoutSeconds: 300, Targets: []faketerdut.Target{{Kind: "user", UserID: 1}}}},
		}}}
	})

	w.startOperator()
	w.awaitCondition(w.readyTeam("payments"), v1alpha1.ConditionActive, v1alpha1.ReasonInactive, "ada has a topic that ntfy refuses")
	w.awaitReason(user, v1alpha1.ReasonInvalidSpec, "spec.ntfyTopic")
	w.awaitInactive("Inactive users: [ada], ntfy refuses the fallback topic", rule)
	for _, object := range []client.Object{user, rule} {
		must(t, kube.Patch(t.Context(), object, mergePatch(`{"spec":{"deletionPolicy":"Orphan","suspend":true}}`)))
		w.remove(object)
	}
	w.terdut.expectWrites()
}
