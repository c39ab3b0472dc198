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
}

func (a Alert) missing() string { return missingID(a.ID) }

// FiringAlerts lists at most limit firing alerts, of all teams.
func (c *Client) FiringAlerts(ctx context.Context, limit int) ([]Alert, error) {
	r := c.newRequest(http.MethodGet, routeAlerts)
	r.query = url.Values{"status": {"firing"}, "limit": {strconv.Itoa(limit)}}
	r.limit = limit
	return list[Alert](ctx, c, r)
}
