package faketerdut

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

type eventJSON struct {
	ID         int64     `json:"id"`
	IncidentID int64     `json:"incident_id"`
	Type       string    `json:"type"`
	UserID     int64     `json:"user_id,omitempty"`
	Username   string    `json:"username,omitempty"`
	Detail     string    `json:"detail,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
}

// listTimeline works the entries out from the incident and the clock. Each one that can ever happen has its place in
// one list, which keeps its id the same from one reply to the next.
func (s *Server) listTimeline(_ *http.Request, incident *Incident) memterdut.Reply {
	events := []Event{{At: incident.OpenedAt, Type: statusTriggered}}
	for _, page := range incident.Pages {
		events = append(events, s.pageEvent(incident, page))
	}
	events = append(events,
		Event{At: incident.AcknowledgedAt, Type: statusAcknowledged, Username: incident.AcknowledgedBy},
		Event{At: incident.ResolvedAt, Type: statusResolved})

	var shown []eventJSON
	for i, event := range append(events, incident.Events...) {
		if !event.At.IsZero() && !event.At.After(s.db.Now()) {
			user := cmp.Or(s.db.User(event.Username), &User{})
			shown = append(shown, eventJSON{int64(i + 1), incident.ID, event.Type, user.ID, event.Username, event.Detail, event.At})
		}
	}
	slices.SortStableFunc(shown, func(a, b eventJSON) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return memterdut.Listed(shown, func(event eventJSON) eventJSON { return event })
}

// pageEvent gives the zero Event for a page that is never sent.
func (s *Server) pageEvent(incident *Incident, page Page) Event {
	event := Event{At: incident.OpenedAt.Add(page.After), Type: "notified", Detail: statusTriggered}
	stopped := cmp.Or(incident.AcknowledgedAt, incident.ResolvedAt)
	if !stopped.IsZero() && event.At.After(stopped) || page.Topic == "" && !s.quirks.SharedFallback {
		return Event{}
	}
	if user := s.db.User(page.Username); user != nil && page.Topic != "" && user.NtfyTopic == page.Topic {
		event.Username = user.Username
	}
	if reason := s.quirks.NotifyFailure; reason != "" {
		event.Type, event.Detail = "notify_failed", event.Detail+": "+reason
	}
	return event
}
