package testpage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// sightings is what the server has shown of the test so far.
type sightings struct {
	// incidents are the ids of the incidents that have the test's name.
	incidents []int64
	// heartbeatIncident is the incident that the heartbeat itself opened, if any. It does not show that the switch works.
	heartbeatIncident int64
	// alert is the test alert as Terdut lists it. Its ID is 0 until then.
	alert terdut.Alert
	// allAlerts says that the latest list of alerts could be read, and was shorter than mostRows.
	allAlerts bool
}

// findIncident looks once for the incident whose page the test is about.
func (t *test) findIncident(ctx context.Context) (bool, error) {
	open, err := t.client.OpenIncidents(ctx, mostRows)
	if err != nil {
		return false, err
	}
	for _, incident := range open {
		t.consider(incident)
	}
	if t.report.IncidentID != 0 && t.TeamID == 0 {
		return true, nil
	}

	// The list of incidents may have been cut short, so the alert's incident_id is tried too. The test can do without
	// the list of alerts, so an error is ignored.
	alerts, err := t.client.Alerts(ctx, mostRows)
	t.seen.allAlerts = err == nil && len(alerts) < mostRows
	if i := slices.IndexFunc(alerts, t.isOurs); i >= 0 {
		t.seen.alert = alerts[i]
	}
	if id := t.seen.alert.IncidentID; id != 0 && !slices.Contains(t.seen.incidents, id) {
		if incident, err := t.client.Incident(ctx, id); err == nil {
			t.consider(incident)
		}
	}
	if team := t.seen.alert.TeamID; team != 0 && t.TeamID != 0 && team != t.TeamID {
		return false, fmt.Errorf("the webhook belongs to team %d, not to team %d of --team-id", team, t.TeamID)
	}
	return t.report.IncidentID != 0, nil
}

func (t *test) isOurs(alert terdut.Alert) bool { return alert.Labels["alertname"] == t.name }

// bearsName looks for the test's name everywhere, since how Terdut marks a switch's incident is not known.
func (t *test) bearsName(incident terdut.Incident) bool {
	return strings.Contains(fmt.Sprint(incident.Title, incident.GroupKey, incident.GroupLabels), t.name)
}

// consider takes note of an incident if it is the test's.
func (t *test) consider(incident terdut.Incident) {
	if !t.bearsName(incident) || slices.Contains(t.seen.incidents, incident.ID) {
		return
	}
	t.seen.incidents = append(t.seen.incidents, incident.ID)
	if t.TeamID != 0 && (incident.GroupKey == t.alert.GroupKey || t.elapsed() < t.scratch.timeout) {
		t.seen.heartbeatIncident = incident.ID
		t.step("heartbeat_incident", "", "the heartbeat itself opened incident %d", incident.ID)
	} else if t.report.IncidentID == 0 {
		t.report.IncidentID = incident.ID
	}
}

func (t *test) whyNoIncident() string {
	switch {
	case t.seen.heartbeatIncident != 0:
		return "The switch did not take the heartbeat: its matcher needs another syntax, or the webhook is another team's."
	case t.seen.alert.IncidentID != 0:
		return fmt.Sprintf("The alert is in incident %d, which cannot be read or is not marked as the test's.",
			t.seen.alert.IncidentID)
	case t.seen.alert.ID != 0 && t.TeamID != 0:
		return "The heartbeat arrived. The server may check its switches less often; try a longer --timeout."
	case t.seen.alert.ID != 0:
		return "The alert arrived. A switch with a broad matcher may have taken it for a heartbeat."
	default:
		return "The alert was not seen either. The webhook may belong to another server, or to a team that the API key " +
			"cannot see. Someone may have been paged there."
	}
}
