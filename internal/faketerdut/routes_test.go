package faketerdut_test

import (
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestSwitchLifecycle(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("GET", switches, "", 200, `[]`)
	f.expect("POST", switches, watchdog, 201, `{"id":1,`+born+`,`+watchdog[1:])
	f.expect("POST", switches, watchdog, 201, `"id":2`)
	f.expect("PUT", switches+"/2", `{"matcher":"a=b","timeout_seconds":60,"severity":"info"}`, 200, `"name":"a=b"`)
	f.expect("DELETE", switches+"/1", "", 204, "")
	f.expect("DELETE", switches+"/1", "", 404, `{"error":"switch not found"}`)
	f.expect("GET", switches, "", 200, `[{"id":2,`+born+`,"name":"a=b","matcher":"a=b","timeout_seconds":60,"severity":"info"}]`)
}

func TestTeamLifecycle(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", "/api/teams", `{"name":"search"}`, 201, `{"id":2,`+born+`,"name":"search"}`)
	f.expect("PUT", "/api/teams/2", `{"name":"payments"}`, 409, "taken")
	f.expect("PUT", "/api/teams/2", `{"name":"find"}`, 200, `"name":"find"`)

	f.expect("POST", "/api/teams/2/members", `{"user_id":1,"role":"member"}`, 201, "")
	f.expect("POST", "/api/teams/2/members", `{"user_id":2,"role":"member"}`, 201, "")
	f.expect("POST", "/api/teams/2/members", `{"user_id":1,"role":"owner"}`, 201, "")
	f.expect("DELETE", "/api/teams/2/members/2", "", 204, "")
	f.expect("GET", "/api/teams/2/members", "", 200, `[{"user_id":1,"username":"ada","role":"owner"}]`)

	ladder := `{"repeat_count":1,"fallback_topic":"all","levels":[{"timeout_seconds":60,"targets":[{"kind":"oncall"},{"kind":"user","user_id":2}]}]}`
	f.expect("GET", "/api/teams/2/escalation", "", 200, `"levels":[]`)
	f.expect("PUT", "/api/teams/2/escalation", ladder, 200, ladder)
	f.expect("DELETE", "/api/teams/2/escalation", "", 405, "")

	f.expect("POST", "/api/teams/2/integrations", `{"name":"am"}`, 201, `"key":"`)
	f.expect("GET", "/api/teams/2/integrations", "", 200, `[{"id":2,`+born+`,"name":"am"}]`)
	f.expect("DELETE", "/api/teams/2/integrations/1", "", 404, "integration not found")
	f.expect("DELETE", "/api/teams/2/integrations/2", "", 204, "")

	f.expect("DELETE", "/api/teams/2", "", 204, "")
	f.expect("GET", "/api/teams/2/members", "", 404, `{"error":"team not found"}`)
}

func TestSchedulesAreAllOrNothing(t *testing.T) {
	for _, path := range []string{"/api/schedule", "/api/teams/1/schedule"} {
		f := newFixture(t, faketerdut.Full)
		f.expect("POST", path, `{"user_id":1,"dates":["2027-01-06","2027-01-05"]}`, 201, `"username":"ada"`)
		f.expect("POST", path, `{"user_id":1,"dates":["2027-01-07","2027-01-06"]}`, 409, "2027-01-06 is taken")
		f.expect("GET", path+"?from=2027-01-07", "", 200, "[]")
		f.expect("POST", path, `{"user_id":2,"dates":["2027-01-06"],"replace":true}`, 201, "")
		f.expect("GET", path+"?from=2027-01-06&to=2027-01-06", "", 200,
			`[{"id":3,`+born+`,"user_id":2,"username":"grace","date":"2027-01-06"}]`)
		f.expect("DELETE", path+"/2", "", 204, "")
		f.expect("GET", path+"?to=2027-01-05", "", 200, "[]")
	}
}

func TestDeletingAUserRemovesTheirPlaces(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", "/api/users", `{"username":"linus","email":"linus@example.com"}`, 201, `"id":3`)
	f.expect("PUT", "/api/users/3/notify", `{"ntfy_topic":"linus"}`, 200, `"ntfy_topic":"linus"`)
	f.expect("POST", "/api/teams/1/members", `{"user_id":3,"role":"owner"}`, 201, "")
	f.expect("POST", "/api/teams/1/schedule", `{"user_id":3,"dates":["2027-01-05"]}`, 201, "")
	f.expect("POST", "/api/schedule", `{"user_id":3,"dates":["2027-01-05"]}`, 201, "")
	f.expect("DELETE", "/api/users/3", "", 204, "")
	for _, path := range []string{"/api/teams/1/members", "/api/teams/1/schedule", "/api/schedule"} {
		f.expect("GET", path, "", 200, "[]")
	}
}

func TestBadRequestsAreRefusedAndChangeNothing(t *testing.T) {
	edited := func(old, with string) string { return strings.Replace(watchdog, old, with, 1) }
	level := func(target string) string { return `{"levels":[{"timeout_seconds":1,"targets":[` + target + `]}]}` }
	f := newFixture(t, faketerdut.Full)
	before := f.Snapshot()
	for _, c := range []struct {
		method, path, body string
		status             int
		says               string
	}{
		{"POST", switches, edited("timeout_seconds", "timeoutSeconds"), 400, "unknown field"},
		{"POST", switches, edited("300", "0"), 400, "timeout_seconds"},
		{"POST", switches, edited("300", "1.5"), 400, "timeout_seconds"},
		{"POST", switches, edited("warning", "Warning"), 400, "severity"},
		{"POST", switches, edited("cluster=eu", "eu"), 400, "matcher"},
		{"POST", switches, watchdog + watchdog, 400, "more than one"},
		{"POST", switches, "", 400, "invalid request body"},
		{"PUT", switches + "/x", watchdog, 404, "switch not found"},
		{"POST", "/api/users", `{"username":"ada","email":"a@example.com"}`, 409, "taken"},
		{"POST", "/api/users", `{"username":"eve"}`, 400, "email"},
		{"PUT", "/api/users/1/notify", `{}`, 400, "ntfy_topic"},
		{"PUT", "/api/users/1/notify", `{"ntfy_topic":"a\n"}`, 400, "ntfy_topic"},
		{"POST", "/api/teams", `{"name":" "}`, 400, "name"},
		{"POST", "/api/teams", `{"name":"payments"}`, 409, "taken"},
		{"POST", "/api/teams/1/members", `{"user_id":1,"role":"Owner"}`, 400, "role"},
		{"POST", "/api/teams/1/members", `{"user_id":9,"role":"owner"}`, 404, "user not found"},
		{"PUT", "/api/teams/1/escalation", level(``), 400, "target"},
		{"PUT", "/api/teams/1/escalation", level(`{"kind":"oncall","user_id":1}`), 400, "target"},
		{"PUT", "/api/teams/1/escalation", level(`{"kind":"user","user_id":9}`), 404, "user not found"},
		{"PUT", "/api/teams/1/escalation", `{"repeat_count":-1}`, 400, "repeat_count"},
		{"POST", "/api/schedule", `{"user_id":1,"dates":["2027-02-30"]}`, 400, "2027-02-30"},
		{"POST", "/api/schedule", `{"user_id":1,"dates":["2027-02-01","2027-02-01"]}`, 400, "twice"},
		{"GET", "/api/schedule?from=today", "", 400, "today"},
		{"GET", "/api/alerts?limit=0", "", 400, "limit"},
		{"POST", "/api/integrations/wrong/alertmanager", `{}`, 401, "integration key"},
		{"POST", "/api/integrations/hook-key/alertmanager", `{}`, 400, "alerts"},
	} {
		f.expect(c.method, c.path, c.body, c.status, c.says)
	}
	equal(t, "state", f.Snapshot(), before)
}

func TestOnlyTheCurrentKeyIsAccepted(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.SetAPIKey("rotated")
	f.expect("GET", "/api/users", "", 401, `{"error":"invalid API key"}`)
	f.expect("GET", "/healthz", "", 200, "")
}

func TestProfiles(t *testing.T) {
	const absent = "404 page not found"

	f := newFixture(t, faketerdut.SwitchesOnly)
	f.expect("POST", switches, watchdog, 201, "")
	f.expect("GET", "/api/teams/9/deadman/switches", "", 404, `{"error":"team not found"}`)
	for _, path := range []string{"", "/1/members", "/1/escalation", "/1/schedule", "/1/integrations"} {
		f.expect("GET", "/api/teams"+path, "", 404, absent)
	}

	f = newFixture(t, faketerdut.BeforeTeams)
	f.expect("GET", switches, "", 404, absent)
	f.expect("GET", "/api/schedule", "", 200, "[]")

	f = newFixture(t, faketerdut.NoCreatedAt)
	f.expect("GET", "/api/teams", "", 200, `[{"id":1,"name":"payments"}]`)
}

func TestQuirks(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.SetQuirks(faketerdut.Quirks{
		RespellMatchers: true, MaxTimeoutSeconds: 60, IgnoreField: "severity", ReverseOrder: true, EmptyPutReplies: true,
	})
	f.expect("POST", switches, watchdog, 201, `"matcher":"alertname=Watchdog, cluster=eu","timeout_seconds":60,"severity":"critical"`)
	f.expect("PUT", switches+"/1", watchdog, 204, "")
	f.expect("GET", "/api/users", "", 200, `[{"id":2,`)
}

func TestEditNumbersWhatItAddsAndResetStartsAgain(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.Edit(func(s *faketerdut.State) {
		s.Teams = append(s.Teams, faketerdut.Team{Name: "next", Integrations: []faketerdut.Integration{{}}}, faketerdut.Team{ID: 7})
	})
	next := f.Snapshot().Team("next")
	equal(t, "id", next.ID, 8)
	equal(t, "creation time", next.CreatedAt, f.now)
	equal(t, "has a key", next.Integrations[0].Key != "", true)
	equal(t, "requests", len(f.Requests()), 0)

	f.Reset()
	f.expect("POST", "/api/teams", `{"name":"first"}`, 201, `"id":1,`)
}

func TestSnapshotIsADeepCopy(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("PUT", "/api/teams/1/escalation", `{"levels":[{"timeout_seconds":1,"targets":[{"kind":"oncall"}]}]}`, 200, "")
	f.alert("firing", `{"alertname":"DiskFull"}`)

	taken := f.Snapshot()
	taken.Teams[0].Escalation.Levels[0].Targets[0].Kind = "scribble"
	taken.Alerts[0].Labels["alertname"] = "scribble"
	f.expect("GET", "/api/teams/1/escalation", "", 200, "oncall")
	f.expect("GET", "/api/alerts", "", 200, "DiskFull")
}

func BenchmarkCreateSwitch(b *testing.B) {
	f := newFixture(b, faketerdut.Full)
	for b.Loop() {
		f.expect("POST", switches, watchdog, 201, "")
	}
}
