package faketerdut

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

const (
	statusTriggered    = "triggered"
	statusAcknowledged = "acknowledged"
)

func (s *Server) open(team *Team, incident Incident) (id int64) {
	incident.TeamID, incident.Pages = team.ID, s.db.Pages(team, incident.OpenedAt)
	return memterdut.Insert(s.db, &s.db.Incidents, incident).ID
}

// join adds an alert to the open incident of its group, which pages nobody, or else opens one.
func (s *Server) join(team *Team, message webhook, alert *Alert) {
	group := teamKey{team.ID, message.GroupKey}
	s.expireAll() // The group's incident may be over.
	if incident := memterdut.ByID(s.db.Incidents, s.index.groups[group]); message.GroupKey != "" && incident != nil && incident.ResolvedAt.IsZero() {
		incident.Events = append(incident.Events, Event{At: alert.ReceivedAt, Type: "alert_added", Detail: alert.Labels["alertname"]})
	} else {
		s.index.groups[group] = s.open(team, Incident{
			Title:       alert.Labels["alertname"],
			Severity:    cmp.Or(alert.Labels["severity"], memterdut.DefaultSeverity),
			OpenedAt:    alert.ReceivedAt,
			GroupKey:    message.GroupKey,
			GroupLabels: message.GroupLabels,
		})
	}
	alert.IncidentID = s.index.groups[group]
	s.index.firing[alert.IncidentID]++
}

// leave takes an alert out of its incident, which resolves with the last one.
func (s *Server) leave(alert *Alert) {
	if incident := memterdut.ByID(s.db.Incidents, alert.IncidentID); incident != nil && s.index.firing[incident.ID] > 1 {
		incident.Events = append(incident.Events, Event{At: s.db.Now().UTC(), Type: "alert_resolved", Detail: alert.Labels["alertname"]})
		s.index.firing[incident.ID]--
		alert.IncidentID = 0
		return
	}
	delete(s.index.firing, alert.IncidentID)
	s.resolve(&alert.IncidentID)
}

// resolve closes the incident of a switch or an alert, if it has one that is still open.
func (s *Server) resolve(incidentID *int64) {
	if incident := memterdut.ByID(s.db.Incidents, *incidentID); incident != nil && incident.ResolvedAt.IsZero() {
		incident.ResolvedAt = s.db.Now().UTC()
	}
	*incidentID = 0
}

func statusOf(i *Incident) string {
	switch {
	case !i.ResolvedAt.IsZero():
		return statusResolved
	case !i.AcknowledgedAt.IsZero():
		return statusAcknowledged
	default:
		return statusTriggered
	}
}

type incidentJSON struct {
	ID             int64             `json:"id"`
	GroupKey       string            `json:"group_key,omitempty"`
	GroupLabels    map[string]string `json:"group_labels,omitempty"`
	Title          string            `json:"title"`
	Status         string            `json:"status"`
	Severity       string            `json:"severity"`
	TriggeredAt    time.Time         `json:"triggered_at"`
	AcknowledgedBy string            `json:"acknowledged_by,omitempty"`
	ResolvedAt     time.Time         `json:"resolved_at,omitzero"`
	Alerts         []alertJSON       `json:"alerts,omitempty"`
}

func showIncident(i Incident) incidentJSON {
	return incidentJSON{i.ID, i.GroupKey, maps.Clone(i.GroupLabels), i.Title, statusOf(&i), i.Severity, i.OpenedAt, i.AcknowledgedBy, i.ResolvedAt, nil}
}

func (s *Server) hidden(incident *Incident) bool {
	team := memterdut.ByID(s.db.Teams, incident.TeamID)
	return team != nil && team.Hidden
}

// listIncidents gives the oldest first, so that a limit cuts off the one that a client has just caused.
func (s *Server) listIncidents(r *http.Request) memterdut.Reply {
	wanted := []string{statusTriggered, statusAcknowledged}
	if status := r.URL.Query().Get("status"); status == statusResolved || slices.Contains(wanted, status) {
		wanted = []string{status}
	} else if status != "" {
		return memterdut.Invalid(errors.New("status must be triggered, acknowledged or resolved"))
	}
	s.evaluateAll()
	incidents := slices.DeleteFunc(slices.Clone(s.db.Incidents), func(i Incident) bool {
		return !slices.Contains(wanted, statusOf(&i)) || s.hidden(&i)
	})
	return limited(r, incidents, showIncident)
}

func (s *Server) onIncident(handle func(*http.Request, *Incident) memterdut.Reply) func(*http.Request) memterdut.Reply {
	return func(r *http.Request) memterdut.Reply {
		s.expireAll()
		incident := memterdut.ByID(s.db.Incidents, memterdut.PathID(r, "id"))
		if incident == nil || s.hidden(incident) {
			return memterdut.NotFound("incident")
		}
		return handle(r, incident)
	}
}

func (s *Server) getIncident(_ *http.Request, incident *Incident) memterdut.Reply {
	shown := showIncident(*incident)
	for _, alert := range s.db.Alerts {
		if alert.IncidentID == incident.ID {
			shown.Alerts = append(shown.Alerts, s.showAlert(alert))
		}
	}
	return memterdut.OK(shown)
}

func (s *Server) acknowledgeIncident(_ *http.Request, incident *Incident) memterdut.Reply {
	if statusOf(incident) != statusTriggered {
		return memterdut.Failure(http.StatusConflict, "incident is already %s", statusOf(incident))
	}
	incident.AcknowledgedAt, incident.AcknowledgedBy = s.db.Now().UTC(), s.db.KeyOwner().Username
	return memterdut.OK(showIncident(*incident))
}

// resolveIncident leaves the incident's alerts or switch tied to it, so that they open no other until they recover.
func (s *Server) resolveIncident(_ *http.Request, incident *Incident) memterdut.Reply {
	if statusOf(incident) == statusResolved {
		return memterdut.Failure(http.StatusConflict, "incident is already resolved")
	}
	incident.ResolvedAt = s.db.Now().UTC()
	return memterdut.OK(showIncident(*incident))
}
