package faketerdut_test

import (
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const heartbeat = `{"alertname":"Watchdog","cluster":"eu","extra":"label"}`

func TestSwitchFiresWhenHeartbeatsStop(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", switches, watchdog, 201, "")
	f.now = f.now.Add(time.Hour)
	equal(t, "incidents before the first heartbeat", len(f.Snapshot().Incidents), 0)

	f.alert("firing", heartbeat)
	f.now = f.now.Add(299 * time.Second)
	f.expect("GET", "/api/incidents", "", 200, "[]")
	f.expect("GET", "/api/alerts?status=firing&limit=5", "", 200, `"name":"Watchdog"`)

	f.alert("resolved", heartbeat)
	f.now = f.now.Add(time.Second)
	f.expect("GET", "/api/incidents", "", 200, `[{"id":1,"title":"No heartbeat: prometheus","status":"triggered","severity":"warning","triggered_at":"2027-01-05T00:55:00.5Z"}]`)

	f.alert("firing", heartbeat)
	f.expect("GET", "/api/incidents", "", 200, "[]")
}

func TestASilenceThatNobodyWatchedIsRecorded(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", switches, watchdog, 201, "")
	f.alert("firing", heartbeat)
	due := f.now.Add(5 * time.Minute)
	f.now = f.now.Add(time.Hour)
	f.alert("firing", heartbeat)

	incident := f.Snapshot().Incidents[0]
	equal(t, "opened", incident.OpenedAt, due)
	equal(t, "resolved", incident.ResolvedAt, f.now)
}

func TestOneClustersHeartbeatDoesNotFeedAnothersSwitch(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", switches, watchdog, 201, "")
	f.expect("POST", switches, strings.Replace(watchdog, "=eu", "=us", 1), 201, "")
	f.Edit(func(s *faketerdut.State) {
		for i := range s.Teams[0].Switches {
			s.Teams[0].Switches[i].LastHeartbeat = f.now.Add(-time.Hour)
		}
	})
	f.alert("firing", heartbeat)

	equal(t, "eu is firing", f.payments().Switches[0].IncidentID != 0, false)
	equal(t, "us is firing", f.payments().Switches[1].IncidentID != 0, true)
}

func TestAnOrdinaryAlertOpensOneIncident(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", "/api/schedule", `{"user_id":1,"dates":["2027-01-04"]}`, 201, "")
	f.alert("firing", `{"alertname":"DiskFull","severity":"error"}`)
	f.alert("firing", `{"alertname":"DiskFull","severity":"error"}`)
	equal(t, "incidents", f.Snapshot().Incidents, []faketerdut.Incident{{
		ID: 1, TeamID: 1, Title: "DiskFull", Severity: "error", OpenedAt: f.now,
		Pages: []faketerdut.Page{{Username: "ada", Topic: "ada-pages"}},
	}})

	f.alert("resolved", `{"alertname":"DiskFull","severity":"error"}`)
	f.expect("GET", "/api/incidents", "", 200, "[]")
	f.expect("GET", "/api/alerts?status=firing", "", 200, "[]")
}

func TestPagesFollowTheLadderAcrossMidnight(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", "/api/teams/1/schedule", `{"user_id":1,"dates":["2027-01-04"]}`, 201, "")
	f.expect("PUT", "/api/teams/1/escalation", `{"repeat_count":1,"fallback_topic":"all","levels":[
		{"timeout_seconds":300,"targets":[{"kind":"oncall"}]},
		{"timeout_seconds":600,"targets":[{"kind":"user","user_id":2}]}]}`, 200, "")
	f.alert("firing", `{"alertname":"DiskFull"}`)

	equal(t, "pages", f.Snapshot().Incidents[0].Pages, []faketerdut.Page{
		{Step: 0, Username: "ada", Topic: "ada-pages"},
		{Step: 1, After: 5 * time.Minute, Username: "grace", Topic: "all"},
		{Step: 2, After: 15 * time.Minute, Topic: "all"},
		{Step: 3, After: 20 * time.Minute, Username: "grace", Topic: "all"},
	})
}

func TestAnAlertThatIsNotRefreshedExpires(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.SetQuirks(faketerdut.Quirks{ExpireAlertsAfter: time.Hour})
	f.alert("firing", `{"alertname":"DiskFull"}`)
	f.now = f.now.Add(time.Hour - time.Second)
	f.expect("GET", "/api/alerts?status=resolved", "", 200, "[]")

	f.now = f.now.Add(time.Second)
	f.expect("GET", "/api/alerts?status=resolved", "", 200, `"received_at":"2027-01-04T23:50:00.5Z","resolution_source":"expiry"`)
	f.expect("GET", "/api/incidents", "", 200, "[]")

	f.alert("firing", `{"alertname":"DiskFull"}`)
	equal(t, "the source while firing", f.Snapshot().Alerts[0].ResolutionSource, "")
	f.alert("resolved", `{"alertname":"DiskFull"}`)
	f.expect("GET", "/api/alerts", "", 200, `"resolution_source":"alertmanager"`)
}

func TestAlertsMayLackTheirTeam(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.alert("firing", heartbeat)
	f.expect("GET", "/api/alerts", "", 200, `"team_id":1`)
	f.SetQuirks(faketerdut.Quirks{AlertsWithoutTeam: true})
	equal(t, "has a team", strings.Contains(f.send("GET", "/api/alerts", "").Body.String(), "team_id"), false)
}
