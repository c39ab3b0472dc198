package testpage_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/testpage"
)

const (
	webhookRoute = "/api/integrations/{key}/alertmanager"
	incidents    = "/api/incidents"
	timeline     = "/api/incidents/{id}/timeline"
	resolve      = "/api/incidents/{id}/resolve"
	switches     = "/api/teams/{team}/deadman/switches"
)

// fixture is a fake Terdut whose team 1 pages ada, grace after two minutes, and its fallback topic after four. Incident 1
// is a real one of that team. Every secret holds "hush".
type fixture struct {
	*faketerdut.Server
	*clocktesting.FakeClock
	t       *testing.T
	config  terdut.Config
	options testpage.Options
	// onWait runs each time that the test waits, with the time since it began.
	onWait func(time.Duration)
}

var start = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, FakeClock: clocktesting.NewFakeClock(start), onWait: func(time.Duration) {}}
	f.Server = faketerdut.New(faketerdut.Options{APIKey: "hush-api", Now: f.Now})
	level := func(target faketerdut.Target) faketerdut.Level {
		return faketerdut.Level{TimeoutSeconds: 120, Targets: []faketerdut.Target{target}}
	}
	f.Edit(func(s *faketerdut.State) {
		s.Users = []faketerdut.User{{Username: "ada", NtfyTopic: "hush-ada"}, {Username: "grace", NtfyTopic: "hush-grace", OwnsKey: true}}
		s.Teams = []faketerdut.Team{{
			Integrations: []faketerdut.Integration{{Key: "hush-1"}},
			Escalation: faketerdut.Escalation{FallbackTopic: "hush-all", Levels: []faketerdut.Level{
				level(faketerdut.Target{Kind: "user", UserID: 1}), level(faketerdut.Target{Kind: "user", UserID: 2}), level(faketerdut.Target{Kind: "oncall"}),
			}},
		}, {Integrations: []faketerdut.Integration{{Key: "hush-2"}}}}
		s.Incidents = []faketerdut.Incident{realIncident}
	})
	listener := httptest.NewServer(f.Server)
	t.Cleanup(listener.Close)
	f.config = terdut.Config{Endpoint: listener.URL, APIKey: "hush-api"}
	f.options = testpage.Options{
		WebhookURL: listener.URL + "/api/integrations/hush-1/alertmanager",
		Severity:   "critical", Timeout: time.Minute, SwitchTimeout: 10 * time.Second, Clock: f,
	}
	return f
}

var realIncident = faketerdut.Incident{TeamID: 1, Title: "DiskFull", Pages: []faketerdut.Page{{Username: "grace", Topic: "hush-grace"}}}

// After lets the time pass at once.
func (f *fixture) After(d time.Duration) <-chan time.Time {
	over := f.FakeClock.After(d)
	f.Step(d)
	f.onWait(f.Since(start))
	return over
}

// postAt has a person post to a route at some time into the test.
func (f *fixture) postAt(at time.Duration, path string) {
	f.onWait = func(now time.Duration) {
		if now == at {
			request := httptest.NewRequestWithContext(f.t.Context(), "POST", path, nil)
			request.Header.Set("Authorization", "Bearer hush-api")
			f.ServeHTTP(httptest.NewRecorder(), request)
		}
	}
}

// run also holds every test to its promises: it shows no secret and no control character, leaves real incidents
// alone, and leaves nothing that it does not name.
func (f *fixture) run(ctx context.Context) (*testpage.Report, error) {
	f.t.Helper()
	var shown strings.Builder
	f.options.Progress = &shown
	report, err := testpage.Run(ctx, f.config, f.options)
	if report != nil {
		shown.WriteString(report.Text())
		if err := json.NewEncoder(&shown).Encode(report); err != nil {
			f.t.Fatal(err)
		}
	}
	if all := fmt.Sprint(&shown, err); strings.Contains(all, "hush") || strings.ContainsAny(all, "\x1b\r") {
		f.t.Fatalf("the output is not safe: %q", all)
	}
	state, clean := f.Snapshot(), report == nil || len(report.Left) == 0
	for _, incident := range state.Incidents {
		if isReal := incident.Title == realIncident.Title; isReal || clean {
			equal(f.t, incident.Title+" is open", incident.ResolvedAt.IsZero(), isReal)
		}
	}
	if clean {
		equal(f.t, "the switches left", len(state.Teams[0].Switches), 0)
	}
	return report, err
}

func (f *fixture) expect(outcome testpage.Outcome, phrase string) *testpage.Report {
	f.t.Helper()
	report, err := f.run(f.t.Context())
	if report == nil || report.Outcome != outcome || !strings.Contains(report.Message, phrase) || (err != nil) != (outcome == testpage.Unfinished) {
		f.t.Fatalf("got %+v and %v, want %s with %q", report, err, outcome, phrase)
	}
	return report
}

var name = regexp.MustCompile(`terdut-operator-test-page-[0-9a-f]{8}`)

func steps(report *testpage.Report) (lines []string) {
	for _, step := range report.Steps {
		lines = append(lines, fmt.Sprint(step.Seconds, " ", name.ReplaceAllString(step.Text, "NAME")))
	}
	return lines
}

func results(report *testpage.Report) (words string) {
	for _, assumption := range report.Assumptions {
		words += " " + string(assumption.Result)
	}
	return strings.TrimSpace(words)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
