package check_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/check"
)

const notFound = " absent: 404 Not Found"

func TestAFullServerAgrees(t *testing.T) {
	report := newServer(t, faketerdut.Full).check(check.Options{})
	equal(t, "problems", problems(report), nil)
	for _, row := range report.Routes {
		if row.Method == http.MethodGet {
			equal(t, row.Route, row.Outcome+check.Outcome(row.Detail), check.Works)
		} else {
			equal(t, row.Route, row.Outcome, check.NotTried)
		}
	}
	equal(t, "certain", kinds(report, check.Yes), []string{"TerdutServer", "TerdutServerBinding", "TerdutTeam teamID"})
	equal(t, "untried writes", len(kinds(report, check.Probably)), len(report.Kinds)-3)
}

func TestAServerWithOnlySwitches(t *testing.T) {
	s := newServer(t, faketerdut.SwitchesOnly)
	want := []string{
		"GET /api/me" + notFound, "GET " + teams + notFound, "GET " + escalation + notFound, "GET " + integrations + notFound,
		"GET " + members + notFound, "GET " + schedule + notFound,
	}
	report := s.check(check.Options{})
	equal(t, "problems", problems(report), want)
	equal(t, "unknown", kinds(report, check.Unknown), []string{"TerdutTeam teamID", "TerdutDeadmanSwitch", "TerdutAlertSource heartbeat"})

	report = s.check(check.Options{TeamID: 2, Write: true})
	equal(t, "problems", problems(report), want)
	equal(t, "working", kinds(report, check.Yes), []string{
		"TerdutServer", "TerdutServerBinding", "TerdutDeadmanSwitch", "TerdutSchedule serverRef", "TerdutAlertSource heartbeat",
	})
	equal(t, "advice", report.Kinds[3], check.KindResult{
		Kind: "TerdutTeam", With: "name", Works: check.No, Advice: "refer to an existing team with spec.teamID",
	})
}

func TestAServerFromBeforeTeams(t *testing.T) {
	report := newServer(t, faketerdut.BeforeTeams).check(check.Options{Write: true})
	equal(t, "problems", problems(report), []string{
		"GET /api/me" + notFound, "GET " + teams + notFound, "GET " + switches + notFound, "GET " + escalation + notFound,
		"GET " + integrations + notFound, "GET " + members + notFound, "GET " + schedule + notFound,
	})
	equal(t, "working", kinds(report, check.Yes), []string{"TerdutServer", "TerdutServerBinding", "TerdutSchedule serverRef"})
	equal(t, "limited", kinds(report, check.Partly), []string{"TerdutUser"})
	equal(t, "advice that would not work either", report.Kinds[3].Advice, "keep this in Terdut by hand")
}

func TestAServerWithoutCreationTimes(t *testing.T) {
	const undated = ` differs: no "created_at"`
	report := newServer(t, faketerdut.NoCreatedAt).check(check.Options{})
	equal(t, "problems", problems(report), []string{
		"GET /api/schedule" + undated, "GET " + teams + undated, "GET " + switches + undated,
		"GET " + integrations + undated, "GET " + schedule + undated, "GET " + users + undated,
	})
	equal(t, "limited", kinds(report, check.Partly), []string{"TerdutUser", "TerdutTeam name", "TerdutDeadmanSwitch", "TerdutAlertSource"})
	equal(t, "not working", kinds(report, check.No), nil)
}

func TestAChangedFieldIsNamed(t *testing.T) {
	for _, c := range []struct{ route, old, with, want string }{
		{switches, `"timeout_seconds"`, `"timeout"`, `no "timeout_seconds", but there is "timeout"`},
		{switches, `"matcher"`, `"selector"`, `no "matcher", but there is "selector"`},
		{switches, `"id"`, `"switch_id"`, `no "id", but there is "switch_id"`},
		{switches, `"created_at"`, `"createdAt"`, `no "created_at", but there is "createdAt"`},
		{switches, `,"severity":"info"`, ``, `no "severity"`},
		{switches, `"severity"`, `"ada@private.example"`, `no "severity", but there is another name`},
		{switches, `:60`, `:"1m"`, `"timeout_seconds" is a string, not a whole number`},
		{switches, `Z"`, `"`, `"created_at" is a string, not an RFC 3339 time`},
		{users, `"ntfy_topic"`, `"topic"`, `no "ntfy_topic", but there is "topic"`},
		{"/api/incidents", `"group_key"`, `"groupKey"`, `no "group_key", but there is "groupKey"`},
		{timeline, `"type"`, `"event_type"`, `no "type", but there is "event_type"`},
		{members, `"owner"`, `"admin"`, `a role is neither owner nor member`},
		{escalation, `"levels"`, `"steps"`, `no "levels", but there is "steps"`},
		{escalation, `"user_id"`, `"userId"`, `no "levels[].targets[].user_id", but there is "userId"`},
		{escalation, `"user"`, `"person"`, `a target is neither oncall, nor user with an id`},
	} {
		s := newServer(t, faketerdut.Full)
		s.rewrite("GET", c.route, c.old, c.with)
		equal(t, c.with, problems(s.check(check.Options{})), []string{"GET " + c.route + " differs: " + c.want})
	}
}

func TestWhatTheClientCanReadIsNoDifference(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.rewrite("GET", switches, `"id"`, `"enabled":true,"ID"`)
	s.rewrite("GET", users, `"ntfy_topic":"private-topic"`, `"role":"admin"`)
	s.rewrite("GET", escalation, `"fallback_topic":"private",`, ``)
	s.Inject(faketerdut.Fault{Route: integrations, Status: 200, Body: "null"})
	report := s.check(check.Options{})
	equal(t, "problems", problems(report), nil)
	if got := strings.Join(rows(report, check.Works), "\n"); !strings.Contains(got, integrations+" works: the list is empty") {
		t.Fatalf("an empty list passes for a seen one:\n%s", got)
	}
}

func TestAWrappedReplyIsNamed(t *testing.T) {
	for route, want := range map[string]string{
		switches:   `the reply is an object, with the list under "data"`,
		users:      `the reply is an object, with the list under "data"`,
		escalation: `the reply has its fields under "data"`,
	} {
		s := newServer(t, faketerdut.Full)
		s.Inject(faketerdut.Fault{Route: route, Rewrite: func(body string) string { return `{"total":1,"data":` + body + `}` }})
		equal(t, route, problems(s.check(check.Options{})), []string{"GET " + route + " differs: " + want})
	}
}

func TestALoginPageIsNamedAndNothingIsWritten(t *testing.T) {
	for want, fault := range map[string]faketerdut.Fault{
		"the reply is a web page, perhaps a proxy's login page":      {Status: 200, Body: "<html>Sign in to private</html>"},
		"302 Found: a redirect, perhaps to a login page or to https": {Status: 302, Header: http.Header{"Location": {"https://private.example/"}}},
	} {
		s := newServer(t, faketerdut.Full)
		s.Inject(fault)
		report := s.check(check.Options{Write: true})
		for _, row := range report.Routes {
			if row.Method == http.MethodGet && row.Route != "/healthz" && row.Route != timeline {
				equal(t, row.Route, string(row.Outcome)+": "+row.Detail, "differs: "+want)
			}
		}
		equal(t, "working", kinds(report, check.Yes), []string{"TerdutServerBinding"})
		for _, request := range s.Requests() {
			equal(t, "method", request.Method, http.MethodGet)
		}
	}
}

func TestALimitedKey(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	const forbidden = `{"error":"private-ada is no admin"}`
	s.Inject(faketerdut.Fault{Route: users, Status: 403, Body: forbidden})
	s.Inject(faketerdut.Fault{Route: "/api/teams/1/deadman/switches", Status: 403, Body: forbidden})
	report := s.check(check.Options{})
	equal(t, "problems", problems(report), []string{"GET /api/users refused: 403 Forbidden"})
	equal(t, "not working", kinds(report, check.No), []string{
		"TerdutUser", "TerdutTeam members", "TerdutEscalationRule", "TerdutSchedule teamRef", "TerdutSchedule serverRef",
	})
}

func TestAShortPauseIsWaitedOut(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.Inject(faketerdut.Fault{Route: teams, Times: 1, Status: 429, Header: http.Header{"Retry-After": {"1"}}})
	equal(t, "problems", problems(s.check(check.Options{})), nil)
}

func TestWhatStopsACheck(t *testing.T) {
	for want, c := range map[string]struct {
		profile faketerdut.Profile
		fault   faketerdut.Fault
		teamID  int64
	}{
		"the API key was not accepted": {fault: faketerdut.Fault{Route: users, Status: 401}},
		"a proxy refused":              {fault: faketerdut.Fault{Status: 403, Body: "<html>"}},
		"cannot reach the server":      {fault: faketerdut.Fault{Route: switches, Drop: true}},
		"the server asks for a pause":  {fault: faketerdut.Fault{Status: 429, Header: http.Header{"Retry-After": {"600"}}}},
		"no team with id 8":            {teamID: 8},
		"no team with id 9":            {teamID: 9, profile: faketerdut.SwitchesOnly},
	} {
		s := newServer(t, c.profile)
		s.Inject(c.fault)
		_, err := s.run(t.Context(), check.Options{TeamID: c.teamID, Write: true})
		says(t, err, want)
		for _, request := range s.Requests() {
			equal(t, want+": method", request.Method, http.MethodGet)
		}
	}
}

func TestOneListBehindAProxyIsNamed(t *testing.T) {
	for status, want := range map[int]string{
		200: " differs: the reply is a web page, perhaps a proxy's login page",
		403: " refused: 403 Forbidden, from a proxy",
	} {
		s := newServer(t, faketerdut.Full)
		s.Inject(faketerdut.Fault{Route: "/api/teams/2/deadman/switches", Status: status, Body: "<html>"})
		equal(t, "problems", problems(s.check(check.Options{})), []string{"GET " + switches + want})
	}
}

func TestADifferenceOnAnEarlyPageIsNamed(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.SetQuirks(faketerdut.Quirks{PageRows: 1})
	s.rewrite("GET", teams, `"name":"private-empty"`, `"title":"private-empty"`)
	equal(t, "problems", problems(s.check(check.Options{})), []string{"GET " + teams + ` differs: no "name", but there is "title"`})
}

func TestAFieldNamedAfterTheKeyIsNotShown(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.rewrite("GET", switches, `"severity"`, `"`+apiKey+`"`)
	equal(t, "problems", problems(s.check(check.Options{})), []string{"GET " + switches + ` differs: no "severity", but there is another name`})
}

func TestWhatActiveDependsOn(t *testing.T) {
	for route, want := range map[string][]string{
		"/api/alerts": {"TerdutDeadmanSwitch", "TerdutAlertSource heartbeat"},
		schedule:      {"TerdutTeam name", "TerdutTeam teamID"},
		escalation:    {"TerdutTeam name", "TerdutTeam teamID"},

		"/api/teams/{team}/integrations": {"TerdutTeam name", "TerdutTeam teamID"},
	} {
		s := newServer(t, faketerdut.Full)
		s.Inject(faketerdut.Fault{Route: route, Status: 404})
		equal(t, "limited without "+route, kinds(s.check(check.Options{}), check.Partly), want)
	}
}
