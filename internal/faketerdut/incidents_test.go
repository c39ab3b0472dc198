package faketerdut_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func (f *fixture) grouped(group, status, name string) {
	f.t.Helper()
	body := `{"groupKey":"` + group + `","groupLabels":{"namespace":"` + group + `"},
		"alerts":[{"status":"` + status + `","labels":{"alertname":"` + name + `"}}]}`
	f.expect("POST", "/api/integrations/hook-key/alertmanager", body, 200, "")
}

func (f *fixture) timeline() (lines []string) {
	f.t.Helper()
	var events []struct{ Type, Username, Detail string }
	if err := json.Unmarshal(f.send("GET", "/api/incidents/1/timeline", "").Body.Bytes(), &events); err != nil {
		f.t.Fatal(err)
	}
	for _, event := range events {
		lines = append(lines, strings.Join(strings.Fields(event.Type+" "+event.Username+" "+event.Detail), " "))
	}
	return lines
}

func TestAlertsOfOneGroupShareAnIncident(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.grouped("shop", "firing", "DiskFull")
	f.grouped("shop", "firing", "CardsDeclined")
	f.grouped("bank", "firing", "Slow")
	f.Edit(func(*faketerdut.State) {}) // The index is built anew.
	equal(t, "incidents", len(f.Snapshot().Incidents), 2)
	f.expect("GET", "/api/incidents?limit=1", "", 200, `[{"id":1,"group_key":"shop","group_labels":{"namespace":"shop"},"title":"DiskFull"`)
	f.expect("GET", "/api/incidents/1", "", 200, `"name":"CardsDeclined"`)

	f.grouped("shop", "resolved", "DiskFull")
	equal(t, "timeline", f.timeline(), []string{"triggered", "alert_added CardsDeclined", "alert_resolved DiskFull"})
	f.grouped("shop", "resolved", "CardsDeclined")
	f.expect("GET", "/api/incidents?status=resolved", "", 200, `[{"id":1,`)

	f.grouped("shop", "firing", "DiskFull")
	f.expect("GET", "/api/alerts", "", 200, `"incident_id":3`)
}

func TestAGroupWhoseAlertsExpiredOpensANewIncident(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.SetQuirks(faketerdut.Quirks{ExpireAlertsAfter: time.Hour})
	f.grouped("shop", "firing", "DiskFull")
	f.now = f.now.Add(time.Hour)
	f.grouped("shop", "firing", "CardsDeclined")
	equal(t, "incidents", len(f.Snapshot().Incidents), 2)
}

func TestTheTimelineClimbsTheLadderUntilSomeoneAcknowledges(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("PUT", "/api/teams/1/escalation", `{"repeat_count":1,"fallback_topic":"all","levels":[
		{"timeout_seconds":60,"targets":[{"kind":"user","user_id":1}]},
		{"timeout_seconds":60,"targets":[{"kind":"user","user_id":2}]}]}`, 200, "")
	f.alert("firing", `{"alertname":"DiskFull"}`)
	equal(t, "at first", f.timeline(), []string{"triggered", "notified ada triggered"})

	f.now = f.now.Add(90 * time.Second)
	f.expect("POST", "/api/incidents/1/acknowledge", "", 200, `"acknowledged_by":"admin"`)
	f.now = f.now.Add(time.Hour)
	f.expect("GET", "/api/incidents", "", 200, `"status":"acknowledged"`)
	f.expect("POST", "/api/incidents/1/resolve", "", 200, `"status":"resolved"`)
	f.expect("POST", "/api/incidents/1/resolve", "", 409, "already")
	equal(t, "at last", f.timeline(), []string{"triggered", "notified ada triggered", "notified triggered", "acknowledged admin", "resolved"})

	f.alert("firing", `{"alertname":"DiskFull"}`)
	f.expect("GET", "/api/incidents", "", 200, "[]")
}

func TestAPageMayFailOrFallToTheServersTopic(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.alert("firing", `{"alertname":"DiskFull"}`)
	equal(t, "with nobody on call", f.timeline(), []string{"triggered"})
	f.SetQuirks(faketerdut.Quirks{SharedFallback: true, NotifyFailure: "ntfy is down"})
	equal(t, "with a shared topic", f.timeline(), []string{"triggered", "notify_failed triggered: ntfy is down"})

	f.Edit(func(s *faketerdut.State) { s.Teams[0].Hidden = true })
	f.expect("GET", "/api/incidents", "", 200, "[]")
	f.expect("GET", "/api/incidents/1/timeline", "", 404, "incident not found")
}

func TestAHeartbeatFollowsASwitchsMatcher(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.expect("POST", switches, watchdog, 201, "")
	f.expect("POST", switches, watchdog, 201, "")
	f.expect("PUT", switches+"/1", strings.Replace(watchdog, "=eu", "=us", 1), 200, "")
	f.expect("DELETE", switches+"/2", "", 204, "")
	f.alert("firing", heartbeat)
	equal(t, "fed by its old matcher", f.payments().Switches[0].LastHeartbeat, time.Time{})
	f.alert("firing", strings.Replace(heartbeat, `"eu"`, `"us"`, 1))
	equal(t, "fed by its new matcher", f.payments().Switches[0].LastHeartbeat, f.now)
}
