package terdut

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Grade: client. That heartbeats are listed is assumed.
const routeAlerts = "/api/alerts"

// Alert is one that Terdut has received from an Alertmanager.
type Alert struct {
	ID         int64             `json:"id"`
	Name       string            `json:"name"`
	Status     string            `json:"status"`
	Labels     map[string]string `json:"labels"`
	ReceivedAt time.Time         `json:"received_at"`
	StartsAt   time.Time         `json:"starts_at,omitzero"`
	// ResolutionSource is "expiry" if the alert was no longer refreshed, and "alertmanager" if it was resolved there.
	ResolutionSource string `json:"resolution_source,omitempty"`
	// TeamID is 0 where the server does not say. That a server with teams says so is assumed.
	TeamID int64 `json:"team_id,omitempty"`
	// IncidentID is the newest incident that the alert belongs to, or 0.
	IncidentID int64 `json:"incident_id,omitempty"`
}

func (a Alert) missing() string { return missingID(a.ID) }

// Alerts lists at most limit alerts, firing or resolved, of all teams.
func (c *Client) Alerts(ctx context.Context, limit int) ([]Alert, error) {
	r := c.newRequest(http.MethodGet, routeAlerts)
	r.query, r.limit = url.Values{"limit": {strconv.Itoa(limit)}}, limit
	return list[Alert](ctx, c, r)
}
