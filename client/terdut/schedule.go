package terdut

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Grade: client for the server-wide schedule, assumed for a team's. That days are UTC and ranges
// inclusive is assumed.
const (
	routeSchedule     = "/api/schedule"
	routeTeamSchedule = "/api/teams/{team}/schedule"
)

// ServerWide can be given instead of a team's id, and means the schedule of the whole server.
const ServerWide int64 = 0

// ScheduleEntry gives one day to one person.
type ScheduleEntry struct {
	ID       int64  `json:"id"`
	UserID   int64  `json:"user_id"`
	Username string `json:"username"`
	// Date is YYYY-MM-DD.
	Date      string    `json:"date"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (e ScheduleEntry) missing() string {
	if _, err := time.Parse(time.DateOnly, e.Date); err != nil {
		return "date"
	}
	if e.UserID == 0 {
		return "user_id"
	}
	return missingID(e.ID)
}

func (c *Client) scheduleRequest(method string, team int64) request {
	if team == ServerWide {
		return c.newRequest(method, routeSchedule)
	}
	return c.newRequest(method, routeTeamSchedule, team)
}

// Schedule lists the filled days in an inclusive range of YYYY-MM-DD dates.
func (c *Client) Schedule(ctx context.Context, team int64, from, to string) ([]ScheduleEntry, error) {
	r := c.scheduleRequest(http.MethodGet, team)
	r.query = url.Values{"from": {from}, "to": {to}}
	return list[ScheduleEntry](ctx, c, r)
}

// AssignDays puts a user on call on some dates. If anyone already holds one of the dates and replace is false, no
// date is assigned, and the error is Taken.
func (c *Client) AssignDays(ctx context.Context, team, user int64, dates []string, replace bool) error {
	return c.write(ctx, withBody(c.scheduleRequest(http.MethodPost, team), struct {
		UserID  int64    `json:"user_id"`
		Dates   []string `json:"dates"`
		Replace bool     `json:"replace,omitempty"`
	}{user, dates, replace}))
}

// DeleteScheduleEntry leaves a day with nobody.
func (c *Client) DeleteScheduleEntry(ctx context.Context, team, id int64) error {
	r := c.scheduleRequest(http.MethodDelete, team)
	r.route, r.ids = r.route+"/{id}", append(r.ids, id)
	return c.write(ctx, r)
}
