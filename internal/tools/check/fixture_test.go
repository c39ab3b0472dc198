package check_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/check"
)

const (
	apiKey = "private_key"

	users        = "/api/users"
	teams        = "/api/teams"
	members      = "/api/teams/{team}/members"
	switches     = "/api/teams/{team}/deadman/switches"
	escalation   = "/api/teams/{team}/escalation"
	schedule     = "/api/teams/{team}/schedule"
	integrations = "/api/teams/{team}/integrations"
	timeline     = "/api/incidents/{id}/timeline"
)

// server is a fake Terdut in use: team 1 is empty, and team 2 has one of everything. All its text holds "private".
type server struct {
	*faketerdut.Server
	t      *testing.T
	config terdut.Config
	log    strings.Builder
}

func newServer(t *testing.T, profile faketerdut.Profile) *server {
	t.Helper()
	s := &server{t: t, Server: faketerdut.New(faketerdut.Options{APIKey: apiKey, Profile: profile})}
	today := []faketerdut.Shift{{Date: time.Now().UTC().Format(time.DateOnly), UserID: 1}}
	s.Edit(func(state *faketerdut.State) {
		state.Users = []faketerdut.User{{Username: "private-ada", Email: "ada@private.example", NtfyTopic: "private-topic"}}
		state.Schedule = today
		state.Alerts = []faketerdut.Alert{{TeamID: 2, Status: "firing", Labels: map[string]string{"alertname": "private"}}}
		state.Incidents = []faketerdut.Incident{{TeamID: 2, Title: "private", GroupKey: "private"}}
		state.Teams = []faketerdut.Team{{Name: "private-empty"}, {
			Name:         "private-payments",
			Members:      []faketerdut.Member{{UserID: 1, Role: "owner"}},
			Switches:     []faketerdut.Switch{{Name: "private", Matcher: "a=private", TimeoutSeconds: 60, Severity: "info"}},
			Schedule:     today,
			Integrations: []faketerdut.Integration{{Name: "private"}},
			Escalation: faketerdut.Escalation{RepeatCount: 1, FallbackTopic: "private", Levels: []faketerdut.Level{
				{TimeoutSeconds: 60, Targets: []faketerdut.Target{{Kind: "user", UserID: 1}}},
			}},
		}}
	})
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.config = terdut.Config{Endpoint: listener.URL, APIKey: apiKey}
	return s
}

func (s *server) run(ctx context.Context, options check.Options) (*check.Report, error) {
	options.Log = &s.log
	return check.Run(ctx, s.config, options)
}

// check also holds every report to its promises: it can be shared, and unless it says otherwise nothing has changed.
func (s *server) check(options check.Options) *check.Report {
	s.t.Helper()
	before := s.contents()
	s.ClearRequests()
	report, err := s.run(s.t.Context(), options)
	if err != nil {
		s.t.Fatal(err)
	}

	var shown strings.Builder
	shown.WriteString(report.Text())
	if err := json.NewEncoder(&shown).Encode(report); err != nil {
		s.t.Fatal(err)
	}
	if strings.Contains(shown.String(), "private") || strings.Contains(shown.String(), "127.0.0.1") {
		s.t.Fatalf("the report gives something away:\n%s", &shown)
	}
	if len(report.Left) == 0 {
		equal(s.t, "the server afterwards", s.contents(), before)
	}
	for _, request := range s.Requests() {
		if request.Method != http.MethodGet && !options.Write {
			s.t.Fatalf("sent %s %s without Write", request.Method, request.Path)
		}
	}
	equal(s.t, "agrees", report.Agrees, len(problems(report))+len(report.Left) == 0)
	return report
}

func (s *server) contents() string { return fmt.Sprintf("%+v", s.Snapshot()) }

func (s *server) rewrite(method, route, old, with string) {
	s.Inject(faketerdut.Fault{Method: method, Route: route, Rewrite: func(body string) string { return strings.ReplaceAll(body, old, with) }})
}

// problems gives the rows that neither work nor were passed over.
func problems(report *check.Report) []string {
	return rows(report, check.Differs, check.Refused, check.Absent)
}

func rows(report *check.Report, outcomes ...check.Outcome) []string {
	var found []string
	for _, r := range report.Routes {
		for _, outcome := range outcomes {
			if r.Outcome == outcome {
				found = append(found, fmt.Sprintf("%s %s %s: %s", r.Method, r.Route, r.Outcome, r.Detail))
			}
		}
	}
	return found
}

func kinds(report *check.Report, verdict check.Verdict) []string {
	var found []string
	for _, kind := range report.Kinds {
		if kind.Works == verdict {
			found = append(found, strings.TrimSpace(kind.Kind+" "+kind.With))
		}
	}
	return found
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func says(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got the error %v, want one that says %q", err, phrase)
	}
}
