package faketerdut

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

const (
	statusFiring   = "firing"
	statusResolved = "resolved"
)

// webhook is the part of Alertmanager's message that matters here. Its other fields are allowed.
type webhook struct {
	GroupKey    string            `json:"groupKey"`
	GroupLabels map[string]string `json:"groupLabels"`
	Alerts      []struct {
		Status   string            `json:"status"`
		Labels   map[string]string `json:"labels"`
		StartsAt time.Time         `json:"startsAt"`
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

func (s *Server) receiveWebhook(r *http.Request) memterdut.Reply {
	team := memterdut.Find(s.db.Teams, func(t *Team) bool {
		return slices.ContainsFunc(t.Integrations, func(i Integration) bool { return i.Key == r.PathValue("key") })
	})
	if team == nil {
		return memterdut.Failure(http.StatusUnauthorized, "invalid integration key")
	}
	var message webhook
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		return memterdut.Invalid(fmt.Errorf("invalid request body: %w", err))
	}
	if err := message.validate(); err != nil {
		return memterdut.Invalid(err)
	}
	for _, alert := range message.Alerts {
		s.receive(team, message, alert.Labels, alert.Status, alert.StartsAt)
	}
	return memterdut.OK(nil)
}

func (s *Server) receive(team *Team, message webhook, labels map[string]string, status string, startsAt time.Time) {
	key := alertKey(team.ID, labels)
	alert := memterdut.ByID(s.db.Alerts, s.index.alerts[key])
	if alert == nil {
		alert = memterdut.Insert(s.db, &s.db.Alerts, Alert{TeamID: team.ID, Labels: labels})
		s.index.alerts[key] = alert.ID
	}
	s.expire(alert)
	alert.Status, alert.StartsAt, alert.ReceivedAt, alert.ResolutionSource = status, startsAt, s.db.Now().UTC(), ""

	heartbeat := s.feed(team, labels, status == statusFiring)
	switch {
	case status == statusResolved:
		alert.ResolutionSource = "alertmanager"
		s.leave(alert)
	case !heartbeat && alert.IncidentID == 0:
		s.join(team, message, alert)
	}
}

// expire gives up on an alert that is no longer refreshed. Like evaluate, it runs before anything reads the alert.
func (s *Server) expire(alert *Alert) {
	after := s.quirks.ExpireAlertsAfter
	if after > 0 && alert.Status == statusFiring && !s.db.Now().Before(alert.ReceivedAt.Add(after)) {
		alert.Status, alert.ResolutionSource = statusResolved, "expiry"
		s.leave(alert)
	}
}

func (s *Server) expireAll() {
	if s.quirks.ExpireAlertsAfter > 0 {
		for i := range s.db.Alerts {
			s.expire(&s.db.Alerts[i])
		}
	}
}

type alertJSON struct {
	ID               int64             `json:"id"`
	Name             string            `json:"name"`
	Status           string            `json:"status"`
	Labels           map[string]string `json:"labels"`
	StartsAt         time.Time         `json:"starts_at"`
	ReceivedAt       time.Time         `json:"received_at"`
	ResolutionSource string            `json:"resolution_source,omitempty"`
	TeamID           int64             `json:"team_id,omitempty"`
	IncidentID       int64             `json:"incident_id,omitempty"`
}

// listAlerts gives the most recently received first, so that a limit cuts off the stale ones.
func (s *Server) listAlerts(r *http.Request) memterdut.Reply {
	status := r.URL.Query().Get("status")
	if status != "" && status != statusFiring && status != statusResolved {
		return memterdut.Invalid(errors.New("status must be firing or resolved"))
	}
	s.expireAll()
	alerts := slices.DeleteFunc(slices.Clone(s.db.Alerts), func(a Alert) bool { return status != "" && a.Status != status })
	slices.SortStableFunc(alerts, func(a, b Alert) int { return b.ReceivedAt.Compare(a.ReceivedAt) })
	return limited(r, alerts, s.showAlert)
}

func (s *Server) showAlert(a Alert) alertJSON {
	if s.quirks.AlertsWithoutTeam || s.db.Profile == BeforeTeams {
		a.TeamID = 0
	}
	return alertJSON{a.ID, a.Labels["alertname"], a.Status, maps.Clone(a.Labels), a.StartsAt, a.ReceivedAt, a.ResolutionSource, a.TeamID, a.IncidentID}
}

// limited is listed for a route that takes a limit.
func limited[T, Wire any](r *http.Request, items []T, convert func(T) Wire) memterdut.Reply {
	if query := r.URL.Query(); query.Has("limit") {
		limit, err := strconv.Atoi(query.Get("limit"))
		if err != nil || limit < 1 {
			return memterdut.Invalid(errors.New("limit must be a positive number"))
		}
		items = items[:min(limit, len(items))]
	}
	return memterdut.Listed(items, convert)
}
