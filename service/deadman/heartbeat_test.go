package deadman

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

// listed is an alert as Terdut lists it. Its times are ages, and by default it began an hour ago.
type listed struct {
	labels, resolvedBy string
	received, began    time.Duration
	team               int64
}

func (f fixture) list(alerts ...listed) (undo func()) {
	rows := make([]terdut.Alert, len(alerts))
	for i, a := range alerts {
		set, _ := labels.ConvertSelectorToLabelsMap(a.labels)
		rows[i] = terdut.Alert{
			ID: int64(i + 1), Labels: set, Status: "firing", TeamID: a.team, ResolutionSource: a.resolvedBy,
			ReceivedAt: f.Now.Add(-a.received), StartsAt: f.Now.Add(-cmp.Or(a.began, time.Hour)),
		}
		if a.resolvedBy != "" {
			rows[i].Status = "resolved"
		}
	}
	body, err := json.Marshal(rows)
	if err != nil {
		f.Fatal(err)
	}
	return f.Terdut.Inject(faketerdut.Fault{Route: "/api/alerts", Status: http.StatusOK, Body: string(body)})
}

func (f fixture) activityIs(reason, phrase string) {
	f.Helper()
	servicetest.Equal(f, "the reason of "+f.Result.Active.Message, f.Result.Active.Reason, reason)
	servicetest.Says(f, f.Result.Active.Message, phrase)
}

// adopt leaves the object with a switch that it did not make, for which a heartbeat of any age counts.
func (f fixture) adopt() {
	f.Ensure(applied, post)
	f.Object.Status = v1alpha1.TerdutDeadmanSwitchStatus{}
	f.Ensure(applied)
}

const beat = "alertname=Watchdog"

func TestActiveSaysWhetherTheHeartbeatArrives(t *testing.T) {
	const active, inactive = v1alpha1.ReasonActive, v1alpha1.ReasonInactive
	for name, c := range map[string]struct {
		matcher        string
		pause          time.Duration
		alerts         []listed
		reason, phrase string
	}{
		"in time":             {beat, 0, []listed{{labels: beat + ",pod=a"}}, active, "arrives"},
		"expired, in time":    {beat, 0, []listed{{labels: beat, resolvedBy: "expiry", received: 14 * time.Minute}}, active, "arrives"},
		"resolved":            {beat, 0, []listed{{labels: beat, resolvedBy: "alertmanager"}}, inactive, "resolved at 20"},
		"one of two resolved": {beat, 0, []listed{{labels: beat + ",pod=a", resolvedBy: "alertmanager"}, {labels: beat, received: time.Minute}}, active, "arrives"},
		"late":                {beat, 0, []listed{{labels: beat, received: 16 * time.Minute}}, inactive, "within 15m; the last came at 20"},
		"late, but paused":    {beat, time.Hour, []listed{{labels: beat, received: time.Hour}}, active, "arrives"},
		"never":               {beat, 0, nil, inactive, "may not be armed"},
		"one label of two":    {beat + ", pod = b", 0, []listed{{labels: beat + ",pod=a"}, {labels: "pod=b"}}, inactive, "may not be armed"},
		"its own team's":      {beat, 0, []listed{{labels: beat, team: 1}}, active, "arrives"},
		"another team's":      {beat, 0, []listed{{labels: beat, team: 2}}, inactive, "may not be armed"},
		"Prometheus's syntax": {`{alertname="Watchdog"}`, 0, []listed{{labels: beat}}, inactive, "as alertname=Watchdog"},
		"a cut list":          {beat, 0, slices.Repeat([]listed{{labels: "a=b"}}, 10000), v1alpha1.ReasonUnsupported, "too many"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Object.Spec.Matcher, f.Object.Spec.Timeout = c.matcher, "15m"
			if c.pause != 0 {
				f.pauseFor(c.pause)
			}
			f.list(c.alerts...)
			f.adopt()
			f.activityIs(c.reason, c.phrase)
			servicetest.Equal(t, "the matcher in Terdut", f.Payments().Switches[0].Matcher, c.matcher)
		})
	}
}

func TestAListThatTellsNothingLeavesActiveUnknownAndTheSwitchReady(t *testing.T) {
	for reason, faults := range map[string][]faketerdut.Fault{
		v1alpha1.ReasonUnsupported:  {{Status: http.StatusNotFound}, {Status: http.StatusOK, Body: `[{"id":1,"labels":{"alertname":"Watchdog"}}]`}},
		v1alpha1.ReasonUnauthorized: {{Status: http.StatusForbidden, Body: `{"error":"no"}`}},
		v1alpha1.ReasonServerError:  {{Status: http.StatusBadGateway}},
	} {
		for _, fault := range faults {
			f := newFixture(t)
			f.Object.Spec.Matcher, fault.Route = beat, "/api/alerts"
			f.Terdut.Inject(fault)
			f.Ensure(applied, post)
			f.activityIs(reason, "Cannot tell")
		}
	}
}

func TestTheLastGoodListOfAlertsStandsForAFewIntervals(t *testing.T) {
	f := newFixture(t)
	f.Object.Spec.Matcher, f.Interval = beat, time.Hour
	undo := f.list(listed{labels: beat})
	f.adopt()
	undo()

	f.Terdut.Inject(faketerdut.Fault{Route: "/api/alerts", Status: http.StatusBadGateway})
	f.Ensure(applied)
	f.activityIs(v1alpha1.ReasonActive, "arrives")
	f.Interval = time.Nanosecond
	f.Ensure(applied)
	f.activityIs(v1alpha1.ReasonServerError, "Cannot tell")
}

func TestAnAlertWithoutATeamCountsOnlyIfNoOtherTeamWaitsForIt(t *testing.T) {
	const active, unknown = v1alpha1.ReasonActive, v1alpha1.ReasonUnsupported
	a, b := listed{labels: beat + ",pod=a"}, listed{labels: beat + ",pod=b", received: time.Minute}
	for name, c := range map[string]struct {
		others         string
		alerts         []listed
		status         int
		reason, phrase string
	}{
		"the same matcher":          {beat, []listed{a}, 0, unknown, "another team"},
		"another that matches":      {"pod = a", []listed{a}, 0, unknown, "another team"},
		"another that does not":     {"pod=b", []listed{a}, 0, active, "arrives"},
		"one alert is only ours":    {"pod=a", []listed{a, b}, 0, active, "arrives"},
		"Terdut names the team":     {beat, []listed{{labels: beat, team: 1}}, 0, active, "arrives"},
		"neither is fed":            {beat, nil, 0, v1alpha1.ReasonInactive, "may not be armed"},
		"the other cannot be read":  {beat, []listed{a}, http.StatusBadGateway, v1alpha1.ReasonServerError, "Cannot tell"},
		"the other is out of sight": {beat, []listed{a}, http.StatusForbidden, active, "arrives"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Object.Spec.Matcher = beat
			f.Terdut.Edit(func(s *faketerdut.State) {
				s.Teams = append(s.Teams, faketerdut.Team{Name: "search", Switches: []faketerdut.Switch{{Name: "theirs", Matcher: c.others, TimeoutSeconds: 60}}})
			})
			if c.status != 0 {
				f.Terdut.Inject(faketerdut.Fault{Route: "/api/teams/2/deadman/switches", Status: c.status, Body: `{"error":"no"}`})
			}
			f.list(c.alerts...)
			f.adopt()
			f.activityIs(c.reason, c.phrase)
		})
	}
}

func TestTwoSendersAreWarnedOfOnceAndWithoutTheirValues(t *testing.T) {
	f := newFixture(t)
	f.Object.Spec.Matcher = beat
	f.adopt()
	newest := listed{labels: beat + ",cluster=secret-a", began: 5 * time.Minute}
	for _, replaced := range []listed{
		{labels: beat + ",cluster=old", received: 6 * time.Minute},
		{labels: beat + ",cluster=old", received: time.Minute, resolvedBy: "alertmanager"},
	} {
		undo := f.list(newest, replaced)
		f.Ensure(applied)
		servicetest.Equal(t, "the events", f.Events, nil)
		undo()
	}

	f.list(newest, listed{labels: beat + ",cluster=secret-b,pod=secret-c", received: time.Minute})
	f.Ensure(applied)
	f.activityIs(v1alpha1.ReasonActive, `differ in "cluster", "pod"`)
	servicetest.Says(t, f.Events[0], "SeveralSenders: ")
	servicetest.Equal(t, "a value is shown", strings.Contains(f.Events[0]+f.Result.Active.Message, "secret"), false)
	f.Restart()
	f.Ensure(applied)
	servicetest.Equal(t, "the events after a restart", f.Events, nil)
}

func TestAMatcherInAnotherSyntaxGetsItsPlainSpelling(t *testing.T) {
	for matcher, advice := range map[string]string{
		`{alertname="Watchdog", cluster='a'}`: "as alertname=Watchdog,cluster=a",
		`alertname="Watchdog"`:                "as alertname=Watchdog",
		`{alertname=Watchdog}`:                "as alertname=Watchdog",
		`Watchdog`:                            "as alertname=Watchdog",
		`Watchdog{cluster="a"}`:               "as alertname=Watchdog,cluster=a",
		`alertname=Watchdog,`:                 "as alertname=Watchdog",
		`alertname=~Watch.*`:                  "without regular",
		`alertname!=Watchdog`:                 "without regular",
		`cluster=a,cluster=b`:                 "without regular",
	} {
		_, plain := parseMatcher(matcher)
		servicetest.Equal(t, matcher+" is plain", plain, false)
		servicetest.Says(t, plainSpelling(matcher), advice)
	}
}

func TestAnAlertSourcesMatcherInAnotherSyntaxIsNoFault(t *testing.T) {
	f := newFixture(t)
	f.Object.Labels, f.Object.Spec.Matcher = map[string]string{"terdut.ryuvia.com/parent-name": "prometheus"}, `{alertname="TerdutHeartbeat"}`
	f.Ensure(applied, post)
	f.activityIs(v1alpha1.ReasonUnsupported, "see the TerdutAlertSource")
}

func TestASwitchThatTheOperatorMadeCountsOnlyALaterHeartbeat(t *testing.T) {
	f := newFixture(t)
	f.Object.Spec.Matcher = beat
	undo := f.list(listed{labels: beat, received: time.Second})
	f.Ensure(applied, post)
	f.activityIs(v1alpha1.ReasonInactive, "no heartbeat since the switch was made")

	undo()
	f.Wait(time.Second)
	f.list(listed{labels: beat})
	f.Ensure(applied)
	f.activityIs(v1alpha1.ReasonActive, "arrives")
}

func TestAGeneratedSwitchIsDeletedOnlyOnceItsHeartbeatHasStopped(t *testing.T) {
	for name, end := range map[string]func(fixture){
		"it stops":           func(f fixture) { f.Wait(silence - time.Minute) },
		"its key is revoked": func(f fixture) { f.Object.Annotations = map[string]string{AnnotationKeyRevoked: "true"} },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Object.Labels, f.Object.Spec.Matcher = map[string]string{"terdut.ryuvia.com/parent-name": "prometheus"}, beat
			f.list(listed{labels: beat, received: time.Minute})
			f.Ensure(applied, post)
			f.Delete(v1alpha1.ReasonDeleting)
			end(f)
			f.Delete(applied, remove+"1")
		})
	}
}
