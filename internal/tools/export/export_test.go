package export

import (
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// server is a fake Terdut with the users ada (1), Grace Hopper (2) and linus (3), and the teams Payments (1) and search (2).
type server struct {
	*faketerdut.Server
	t      *testing.T
	client *terdut.Client
}

func newServer(t *testing.T, profile faketerdut.Profile) *server {
	t.Helper()
	s := &server{t: t, Server: faketerdut.New(faketerdut.Options{APIKey: "key", Profile: profile})}
	s.Edit(func(state *faketerdut.State) {
		state.Users = []faketerdut.User{
			{Username: "ada", Email: "ada@example.com", NtfyTopic: "ada-secret"},
			{Username: "Grace Hopper", Email: "grace@example.com"},
			{Username: "linus", Email: "linus@example.com"},
		}
		state.Teams = []faketerdut.Team{{
			Name:     "Payments",
			Members:  []faketerdut.Member{{UserID: 1, Role: "owner"}},
			Switches: []faketerdut.Switch{{Name: "yes", Matcher: "alertname=Watchdog", TimeoutSeconds: 5400, Severity: "critical"}},
			Escalation: faketerdut.Escalation{RepeatCount: 2, Levels: []faketerdut.Level{
				{TimeoutSeconds: 300, Targets: []faketerdut.Target{{Kind: "user", UserID: 2}, {Kind: "oncall"}}},
			}},
		}, {Name: "search"}}
	})
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	var err error
	if s.client, err = terdut.New(terdut.Config{Endpoint: listener.URL, APIKey: "key"}); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *server) export(options Options) *Result {
	s.t.Helper()
	if options.Server == "" {
		options.Server = "default"
	}
	result, err := Run(s.t.Context(), s.client, options)
	if err != nil {
		s.t.Fatal(err)
	}
	for _, request := range s.Requests() {
		equal(s.t, "method", request.Method, "GET")
	}
	return result
}

// objects gives each manifest's kind and name.
func (r *Result) objects() []string {
	var objects []string
	for _, document := range strings.Split(r.Text(), "---\n")[1:] {
		lines := strings.Split(document, "\n")
		objects = append(objects, strings.TrimPrefix(lines[1], "kind: Terdut")+strings.TrimPrefix(lines[3], "  name:"))
	}
	return objects
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

const payments = `---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata:
  name: payments
  namespace: ops
spec:
  serverRef:
    name: default
  name: Payments
  members:
  - username: ada
    role: Owner
  suspend: true
  deletionPolicy: Orphan
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata:
  name: payments
  namespace: ops
spec:
  teamRef:
    name: payments
  levels:
  - timeout: 5m
    targets:
    - type: OnCall
    - type: User
      username: Grace Hopper
  repeatCount: 2
  suspend: true
  deletionPolicy: Orphan
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata:
  name: payments.yes
  namespace: ops
spec:
  teamRef:
    name: payments
  name: "yes"
  matcher: alertname=Watchdog
  timeout: 1h30m
  severity: critical
  suspend: true
  deletionPolicy: Orphan
`

func TestEverythingComesOutSuspendedAndOrphaned(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	result := s.export(Options{Namespace: "ops"})
	equal(t, "objects", result.objects(), []string{
		"ServerBinding default", "User ada", "User grace-hopper", "User linus",
		"Team payments", "EscalationRule payments", "DeadmanSwitch payments.yes", "Team search",
	})
	equal(t, "a team's file", result.Files[2], File{"team-payments.yaml", payments})
	equal(t, "suspended", strings.Count(result.Text(), "suspend: true\n  deletionPolicy: Orphan"), 7)
	equal(t, "shows a user's topic", strings.Contains(result.Text(), "ada-secret"), false)
	equal(t, "warnings", result.Warnings, nil)

	active := s.export(Options{Namespace: "ops", Active: true})
	equal(t, "active", active.Text(), strings.ReplaceAll(result.Text(), "  suspend: true\n", ""))
}

func TestTheServersOrderDoesNotMatter(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.Edit(func(state *faketerdut.State) {
		team := &state.Teams[0]
		team.Members = append(team.Members, faketerdut.Member{UserID: 3, Role: "member"})
		for _, name := range []string{"YES", "Yes", "yes"} {
			team.Switches = append(team.Switches, faketerdut.Switch{Name: name, Matcher: "a=b", TimeoutSeconds: 1, Severity: "info"})
		}
	})
	first := s.export(Options{})
	s.SetQuirks(faketerdut.Quirks{ReverseOrder: true})
	equal(t, "result", s.export(Options{}), first)
}

func TestOneTeamComesWithItsPeopleAndItsOwnBinding(t *testing.T) {
	result := newServer(t, faketerdut.Full).export(Options{Teams: []string{"Payments"}, Server: "eu"})
	equal(t, "objects", result.objects(), []string{
		"User eu.ada", "User eu.grace-hopper",
		"ServerBinding eu.payments", "Team payments", "EscalationRule payments", "DeadmanSwitch payments.yes",
	})
	equal(t, "restricted", strings.Contains(result.Text(), "    name: eu\n  teamNames:\n  - Payments\n"), true)
}

func TestAServerWhoseTeamsCannotBeListed(t *testing.T) {
	result := newServer(t, faketerdut.SwitchesOnly).export(Options{TeamIDs: []int64{1, 2, 1}})
	equal(t, "objects", result.objects(), []string{
		"ServerBinding default.team-1", "Team team-1", "DeadmanSwitch team-1.yes", "ServerBinding default.team-2", "Team team-2",
	})
	equal(t, "referred to", strings.Contains(result.Text(), "  teamID: 1\n"), true)
	equal(t, "warnings", result.Warnings, []string{
		"teams cannot be listed, so only those given with --team-id are exported: GET /api/teams answered 404 Not Found",
		"escalation rules are left out: GET /api/teams/{team}/escalation answered 404 Not Found",
	})
}

func TestWhatCannotBeSaidExactlyIsLeftOutWithAWarning(t *testing.T) {
	const (
		theSwitch = "DeadmanSwitch payments.yes"
		theRule   = "EscalationRule payments"
	)
	today := []faketerdut.Shift{{Date: time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly), UserID: 1}}
	for _, c := range []struct {
		edit          func(*faketerdut.State, *faketerdut.Team)
		warning, lost string
	}{
		{func(_ *faketerdut.State, t *faketerdut.Team) {
			t.Switches = append(t.Switches, faketerdut.Switch{Name: "yes"})
		}, `switch "yes" (id 2) is left out: id 1 has the same name`, ""},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Switches[0].Name = "\x1b[2Jyes\n" }, `switch "\x1b[2Jyes\n" (id 1) is left out: its name has space`, theSwitch},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Switches[0].Name = strings.Repeat("é", 513) }, "longer than 512", theSwitch},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Switches[0].Matcher = "" }, "its matcher is empty", theSwitch},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Switches[0].Severity = "Critical" }, "capitals", theSwitch},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Switches[0].TimeoutSeconds = 0 }, "timeout of 0 seconds", theSwitch},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Switches[0].TimeoutSeconds = 1 << 62 }, "out of range", theSwitch},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Escalation.Levels[0].Targets[0].UserID = 9 }, "level 1: user 9 is not listed", theRule},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Escalation.Levels[0].Targets[1].Kind = "team" }, `target "team" is unknown`, theRule},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Escalation.Levels[0].Targets = nil }, "0 targets", theRule},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Escalation.RepeatCount = 101 }, "101 repeats", theRule},
		{func(_ *faketerdut.State, t *faketerdut.Team) {
			t.Escalation = faketerdut.Escalation{FallbackTopic: "all"}
		}, "0 levels", theRule},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Escalation.FallbackTopic = "all" }, "shows the fallback topic", ""},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Escalation.FallbackTopic = "night desk" }, "ntfy refuses its fallback topic", theRule},
		{func(s *faketerdut.State, _ *faketerdut.Team) { s.Users[2].NtfyTopic = "night.desk" }, `user "linus" has a topic that ntfy refuses`, ""},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Members[0].Role = "admin" }, `the role "admin" is unknown`, ""},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Name = "Payments " }, "only referred to by its id", ""},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Schedule = today }, `team "Payments": its schedule is left out`, ""},
		{func(_ *faketerdut.State, t *faketerdut.Team) { t.Integrations = []faketerdut.Integration{{}} }, "integrations are left out", ""},
		{func(s *faketerdut.State, _ *faketerdut.Team) { s.Schedule = today }, "the server-wide schedule is left out", ""},
		{func(s *faketerdut.State, _ *faketerdut.Team) { s.Users[2].Username = " linus" }, `user " linus" (id 3) is left out`, "User linus"},
		{func(s *faketerdut.State, _ *faketerdut.Team) { s.Users[2].Email = "" }, "no valid e-mail address", ""},
	} {
		s := newServer(t, faketerdut.Full)
		var want []string
		for _, object := range s.export(Options{}).objects() {
			if object != c.lost {
				want = append(want, object)
			}
		}
		s.Edit(func(state *faketerdut.State) { c.edit(state, &state.Teams[0]) })
		result := s.export(Options{})
		if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], c.warning) {
			t.Fatalf("got the warnings %q, want one that says %q", result.Warnings, c.warning)
		}
		equal(t, c.warning, result.objects(), want)
	}
}

func TestATeamThatTheKeyMayNotSeeIsNamed(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.Inject(faketerdut.Fault{Route: "/api/teams/2/members", Status: 403, Body: `{"error":"not yours"}`})
	equal(t, "warnings", s.export(Options{}).Warnings, []string{
		`members are left out: team "search": GET /api/teams/{team}/members answered 403 Forbidden: not yours`,
	})
}

func TestWhatStopsAnExport(t *testing.T) {
	for want, c := range map[string]struct {
		profile faketerdut.Profile
		fault   faketerdut.Fault
		options Options
	}{
		`"Ops" is not a namespace`:          {options: Options{Server: "default", Namespace: "Ops"}},
		"is not the name of a TerdutServer": {options: Options{Server: "https://terdut.example.com"}},
		"-1 is not a team id":               {options: Options{Server: "default", TeamIDs: []int64{-1}}},
		`did you mean "Payments"?`:          {options: Options{Server: "default", Teams: []string{"payments"}}},
		"no team with id 8":                 {options: Options{Server: "default", TeamIDs: []int64{8}}},
		"no team with id 9":                 {options: Options{Server: "default", TeamIDs: []int64{9}}, profile: faketerdut.SwitchesOnly},
		"use --team-id":                     {options: Options{Server: "default", Teams: []string{"search"}}, profile: faketerdut.SwitchesOnly},
		"login page":                        {options: Options{Server: "default"}, fault: faketerdut.Fault{Status: 200, Body: "<html>"}},
		"web page":                          {options: Options{Server: "default"}, fault: faketerdut.Fault{Route: "/api/teams/2/deadman/switches", Status: 200, Body: "<html>"}},
		"302 Found":                         {options: Options{Server: "default"}, fault: faketerdut.Fault{Route: "/api/teams", Status: 302}},
		"500 Internal Server Error":         {options: Options{Server: "default"}, fault: faketerdut.Fault{Route: "/api/teams/2/escalation", Status: 500}},
	} {
		s := newServer(t, c.profile)
		s.Inject(c.fault)
		if result, err := Run(t.Context(), s.client, c.options); result != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v and the error %v, want only an error that says %q", result, err, want)
		}
	}
}
