package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	statusFiring   = "firing"
	statusResolved = "resolved"
)

// webhook is the part of Alertmanager's message that matters here. Its other fields are allowed.
type webhook struct {
	Alerts []struct {
		Status string            `json:"status"`
		Labels map[string]string `json:"labels"`
	} `json:"alerts"`
}

func (w webhook) validate() error {
	if len(w.Alerts) == 0 {
		return errors.New("alerts is required")
	}
	for _, alert := range w.Alerts {
		if len(alert.Labels) == 0 || alert.Status != statusFiring && alert.Status != statusResolved {
			return errors.New("an alert needs labels, and the status firing or resolved")
		}
	}
	return nil
}

func (s *Server) receiveWebhook(r *http.Request) reply {
	team := find(s.state.Teams, func(t *Team) bool {
		return slices.ContainsFunc(t.Integrations, func(i Integration) bool { return i.Key == r.PathValue("key") })
	})
	if team == nil {
		return failure(http.StatusUnauthorized, "invalid integration key")
	}
	var message webhook
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		return invalid(fmt.Errorf("invalid request body: %w", err))
	}
	if err := message.validate(); err != nil {
		return invalid(err)
	}
	for _, alert := range message.Alerts {
		s.receive(team, alert.Labels, alert.Status)
	}
	return reply{status: http.StatusOK}
}

func (s *Server) receive(team *Team, labels map[string]string, status string) {
	alert := find(s.state.Alerts, func(a *Alert) bool { return a.TeamID == team.ID && maps.Equal(a.Labels, labels) })
	if alert == nil {
		alert = insert(s, &s.state.Alerts, Alert{TeamID: team.ID, Labels: labels})
	}
	s.expire(alert)
	alert.Status, alert.ReceivedAt, alert.ResolutionSource = status, s.now().UTC(), ""

	heartbeat := s.feed(team, labels, status == statusFiring)
	switch {
	case status == statusResolved:
		alert.ResolutionSource = "alertmanager"
		s.resolve(&alert.IncidentID)
	case !heartbeat && alert.IncidentID == 0:
		alert.IncidentID = s.open(team, Incident{
			Title:    labels["alertname"],
			Severity: cmp.Or(labels["severity"], defaultSeverity),
			OpenedAt: alert.ReceivedAt,
		})
	}
}

// expire gives up on an alert that is no longer refreshed. Like evaluate, it runs before anything reads the alert.
func (s *Server) expire(alert *Alert) {
	after := s.quirks.ExpireAlertsAfter
	if after > 0 && alert.Status == statusFiring && !s.now().Before(alert.ReceivedAt.Add(after)) {
		alert.Status, alert.ResolutionSource = statusResolved, "expiry"
		s.resolve(&alert.IncidentID)
	}
}

func (s *Server) expireAll() {
	if s.quirks.ExpireAlertsAfter > 0 {
		for i := range s.state.Alerts {
			s.expire(&s.state.Alerts[i])
		}
	}
}

func (s *Server) open(team *Team, incident Incident) (id int64) {
	incident.TeamID, incident.Pages = team.ID, s.pages(team, incident.OpenedAt)
	return insert(s, &s.state.Incidents, incident).ID
}

// resolve closes the incident that a switch or an alert has open, if any.
func (s *Server) resolve(incidentID *int64) {
	if incident := byID(s.state.Incidents, *incidentID); incident != nil {
		incident.ResolvedAt = s.now().UTC()
	}
	*incidentID = 0
}

type alertJSON struct {
	ID               int64             `json:"id"`
	Name             string            `json:"name"`
	Status           string            `json:"status"`
	Labels           map[string]string `json:"labels"`
	ReceivedAt       time.Time         `json:"received_at"`
	ResolutionSource string            `json:"resolution_source,omitempty"`
	TeamID           int64             `json:"team_id,omitempty"`
}

// listAlerts gives the most recently received first, so that a limit cuts off the stale ones.
func (s *Server) listAlerts(r *http.Request) reply {
	query := r.URL.Query()
	status := query.Get("status")
	if status != "" && status != statusFiring && status != statusResolved {
		return invalid(errors.New("status must be firing or resolved"))
	}
	s.expireAll()
	alerts := slices.DeleteFunc(slices.Clone(s.state.Alerts), func(a Alert) bool { return status != "" && a.Status != status })
	slices.SortStableFunc(alerts, func(a, b Alert) int { return b.ReceivedAt.Compare(a.ReceivedAt) })
	if query.Has("limit") {
		limit, err := strconv.Atoi(query.Get("limit"))
		if err != nil || limit < 1 {
			return invalid(errors.New("limit must be a positive number"))
		}
		alerts = alerts[:min(limit, len(alerts))]
	}
	return listed(s, r, alerts, func(a Alert) alertJSON {
		if s.quirks.AlertsWithoutTeam || s.profile == BeforeTeams {
			a.TeamID = 0
		}
		return alertJSON{a.ID, a.Labels["alertname"], a.Status, maps.Clone(a.Labels), a.ReceivedAt, a.ResolutionSource, a.TeamID}
	})
}

type incidentJSON struct {
	ID       int64  `json:"id"`
	Title    string `json:"title"`
	Status   string `json:"status"`
	Severity string `json:"severity"`
}

func (s *Server) listIncidents(r *http.Request) reply {
	s.evaluateAll()
	open := slices.DeleteFunc(slices.Clone(s.state.Incidents), func(i Incident) bool { return !i.ResolvedAt.IsZero() })
	return listed(s, r, open, func(i Incident) incidentJSON { return incidentJSON{i.ID, i.Title, "triggered", i.Severity} })
}
