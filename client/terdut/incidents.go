package terdut

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
)

// Grade: client.
const (
	routeIncidents       = "/api/incidents"
	routeIncident        = "/api/incidents/{id}"
	routeTimeline        = "/api/incidents/{id}/timeline"
	routeResolveIncident = "/api/incidents/{id}/resolve"
)

// These are the types of Event that tell whether a page arrived. Terdut has other types too. The last two are also
// statuses of an Incident.
const (
	EventNotified     = "notified"
	EventNotifyFailed = "notify_failed"
	EventAcknowledged = "acknowledged"
	EventResolved     = "resolved"
)

// Incident is what pages people. The alerts of one Alertmanager group share an incident.
type Incident struct {
	ID          int64             `json:"id"`
	Title       string            `json:"title"`
	Status      string            `json:"status"`
	GroupKey    string            `json:"group_key,omitempty"`
	GroupLabels map[string]string `json:"group_labels,omitempty"`
	// Alerts is given only for an incident that is read by its id.
	Alerts []Alert `json:"alerts,omitempty"`
}

func (i Incident) missing() string { return missingID(i.ID) }

// Event is an entry of an incident's timeline.
type Event struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
	// A page that names no user went to the fallback topic.
	UserID   int64  `json:"user_id,omitempty"`
	Username string `json:"username,omitempty"`
	// Detail is, for a page, its kind (triggered, reminder or resolved) and the reason for a failure.
	Detail string `json:"detail,omitempty"`
}

func (e Event) missing() string { return missingID(e.ID) }

// OpenIncidents lists at most limit incidents that are not resolved, of all teams.
func (c *Client) OpenIncidents(ctx context.Context, limit int) ([]Incident, error) {
	r := c.newRequest(http.MethodGet, routeIncidents)
	r.query, r.limit = url.Values{"limit": {strconv.Itoa(limit)}}, limit
	return list[Incident](ctx, c, r)
}

// Incident reads one incident, open or resolved.
func (c *Client) Incident(ctx context.Context, id int64) (Incident, error) {
	return object[Incident](ctx, c, c.newRequest(http.MethodGet, routeIncident, id))
}

// Timeline lists what has happened to an incident.
func (c *Client) Timeline(ctx context.Context, incident int64) ([]Event, error) {
	return list[Event](ctx, c, c.newRequest(http.MethodGet, routeTimeline, incident))
}

// ResolveIncident closes an incident for good. If the incident is already resolved, the error is Taken.
func (c *Client) ResolveIncident(ctx context.Context, id int64) error {
	return c.write(ctx, c.newRequest(http.MethodPost, routeResolveIncident, id))
}
