package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// samples has each series as Prometheus spells it, but without the operator's prefix.
type samples map[string]float64

func (w *world) scrape(operator *sandbox.Operator) samples {
	w.t.Helper()
	text, err := operator.Metrics(w.t.Context())
	must(w.t, err)
	all := samples{}
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") {
			end := strings.LastIndexByte(line, ' ')
			all[strings.TrimPrefix(line[:end], "terdut_operator_")], err = strconv.ParseFloat(strings.TrimSpace(line[end:]), 64)
			must(w.t, err)
		}
	}
	return all
}

// named keeps the series of some metrics.
func (s samples) named(metrics ...string) samples {
	kept := maps.Clone(s)
	maps.DeleteFunc(kept, func(series string, _ float64) bool {
		metric, _, _ := strings.Cut(series, "{")
		return !slices.Contains(metrics, metric)
	})
	return kept
}

func TestTheGaugesFollowTheObjectsAndAreRightAfterARestart(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	w.judgeByPeopleAlone()
	gauges := func() samples {
		all := w.scrape(w.operator).named("leader", "managed_resources", "not_ready", "not_active", "schedule_days_left")
		maps.DeleteFunc(all, func(series string, value float64) bool { return strings.HasPrefix(series, "managed") && value == 0 })
		return all
	}
	managed := func(kind string) string { return fmt.Sprintf("managed_resources{kind=%q}", kind) }
	here := fmt.Sprintf("namespace=%q", w.namespace)
	unfed := `not_active{kind="TerdutDeadmanSwitch",name="one",` + here + `}`

	team, schedule := w.team("payments"), w.shortRotation("ada")
	team.Spec.Members = asMembers("ada", "bob")
	one, two := w.deadmanSwitch("payments", "one"), w.deadmanSwitch("payments", "two")
	two.Spec.Suspend = true
	w.create(team, schedule, one, two)
	want := samples{
		"leader": 1, managed("TerdutServer"): 1, managed("TerdutTeam"): 1, managed("TerdutSchedule"): 1, managed("TerdutDeadmanSwitch"): 2,

		`not_ready{kind="TerdutTeam",name="payments",` + here + `,reason="MissingUsers"}`:  1,
		`not_ready{kind="TerdutDeadmanSwitch",name="two",` + here + `,reason="Suspended"}`: 1,
		`not_active{kind="TerdutDeadmanSwitch",name="two",` + here + `}`:                   1,
		unfed: 1,
		`schedule_days_left{name="rotation",` + here + `}`: 6,
	}
	awaitEqual(t, "the gauges", gauges, want)
	w.awaitReady(one)

	w.restartOperator()
	w.eventually("the operator to lead", func() bool { return gauges()["leader"] == 1 })
	equal(t, "the gauges after a restart", gauges(), want)

	// No series outlives its cause.
	w.apply(w.user("bob"))
	w.apply(w.escalationRule("payments", "ladder", "ada")) // It keeps the team Active without the schedule.
	w.remove(two, schedule)
	awaitEqual(t, "the gauges", gauges, samples{
		"leader": 1, managed("TerdutServer"): 1, managed("TerdutTeam"): 1, managed("TerdutUser"): 1, managed("TerdutDeadmanSwitch"): 1,
		managed("TerdutEscalationRule"): 1, unfed: 1,
	})
}

func TestTheCountersAgreeWithWhatTerdutSaw(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	watchdog := w.deadmanSwitch("payments", "watchdog")
	w.apply(watchdog)
	awaitResult := func(result string) {
		t.Helper()
		series := fmt.Sprintf(`reconciles_total{kind="TerdutDeadmanSwitch",result=%q}`, result)
		w.eventually(series, func() bool { return w.scrape(w.operator)[series] > 0 })
	}
	awaitResult("ready")

	// A change of the spec is no drift, and neither is a repair that failed.
	w.edit(watchdog, func() { watchdog.Spec.Timeout = "20m" })
	w.awaitReady(watchdog)
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusInternalServerError})
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusBadRequest, Body: `{"error":"no"}`})
	w.terdut.Edit(func(s *faketerdut.State) { payments(*s).Switches[0].Severity = "info" })
	w.awaitEvent(watchdog, "DriftRepaired")
	awaitResult("failing")
	awaitResult("stalled")

	w.edit(watchdog, func() { watchdog.Spec.Suspend, watchdog.Spec.Timeout = true, "30m" })
	awaitResult("waiting")
	w.edit(watchdog, func() { watchdog.Spec.Suspend, watchdog.Spec.Timeout = false, "20m" })
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodDelete, Times: 1, Drop: true})
	w.remove(watchdog)
	awaitResult("deleted")

	metrics := w.scrape(w.operator)
	equal(t, "the repairs", metrics[`drift_repairs_total{kind="TerdutDeadmanSwitch"}`], 1)
	want, got := samples{}, metrics.named("api_requests_total", "api_request_duration_seconds_count")
	maps.DeleteFunc(got, func(series string, _ float64) bool { return strings.Contains(series, `method="GET"`) }) // They never end.
	for _, request := range slices.DeleteFunc(w.terdut.Requests(), func(r faketerdut.Request) bool { return !isWrite(r) }) {
		labels := fmt.Sprintf("method=%q,route=%q,server=%q}", request.Method, request.Route, w.terdut.server.Name)
		want[fmt.Sprintf(`api_requests_total{code="%d",%s`, request.Status, labels)]++
		want["api_request_duration_seconds_count{"+labels]++
	}
	equal(t, "the writes", got, want)

	for _, metric := range []string{"api_request_duration_seconds_bucket", "go_goroutines", "kooper_controller_queued_events_total"} {
		if len(metrics.named(metric)) == 0 {
			t.Errorf("there is no metric %s", metric)
		}
	}
}

type logEntry struct {
	Time                             time.Time
	Level, Msg, Kind, Object, Reason string
}

// logEntries expects each line to be JSON, with a time, a level and a message.
func logEntries(t *testing.T, log string) []logEntry {
	t.Helper()
	var entries []logEntry
	for line := range strings.Lines(log) {
		var entry logEntry
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Time.IsZero() || entry.Level == "" || entry.Msg == "" {
			t.Fatalf("with --log-format json, a line of the log is: %s", line)
		}
		entries = append(entries, entry)
	}
	return entries
}

func TestAJSONLogNamesTheObjectAndTakesInTheLibrariesLines(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withFlags("--log-format", "json", "--log-level", "info", "--leader-elect"))
	w.readyTeam("payments")
	watchdog := w.deadmanSwitch("payments", "watchdog")
	watchdog.Spec.Name, watchdog.Spec.Suspend = `"quoted" \ name`, true
	w.create(watchdog)
	w.awaitReason(watchdog, v1alpha1.ReasonSuspended)
	w.edit(watchdog, func() { watchdog.Spec.Suspend = false })
	w.awaitReady(watchdog)
	w.remove(watchdog)
	w.stopOperator()

	entries := logEntries(t, w.operator.Log())
	story := show(entries, func(e logEntry) (string, bool) {
		// Its team's status may reach the operator's cache after the switch does.
		return e.Level + " " + e.Reason, e.Kind == "TerdutDeadmanSwitch" && e.Object == w.namespace+"/watchdog" && e.Reason != v1alpha1.ReasonTeamNotReady
	})
	equal(t, "what is said of the switch", slices.Compact(story), []string{"warning Suspended", "info Created", "info Deleted"})
	everything := strings.Join(show(entries, func(e logEntry) (string, bool) { return strings.ToLower(e.Msg), true }), "\n")
	says(t, "client-go, in the log,", everything, "successfully acquired lease")
	equal(t, "the lines below the level", show(entries, func(e logEntry) (string, bool) { return e.Msg, e.Level == "debug" }), nil)
}
