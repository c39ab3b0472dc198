package terdut

import (
	"context"
	"net/http"
	"time"
)

// Grade: confirmed for the paths of GET, POST and PUT, the four settings, the id, and that a switch can be deleted.
// Assumed for the path of DELETE, the other fields of a reply, and all JSON names.
const (
	routeSwitches = "/api/teams/{team}/deadman/switches"
	routeSwitch   = "/api/teams/{team}/deadman/switches/{id}"
)

// SwitchSettings are the fields of a dead man's switch that a client can set.
type SwitchSettings struct {
	Name           string `json:"name"`
	Matcher        string `json:"matcher"`
	TimeoutSeconds int64  `json:"timeout_seconds"`
	Severity       string `json:"severity"`
}

// Switch opens an incident when no heartbeat has matched for its timeout. Its name is not unique.
type Switch struct {
	ID int64 `json:"id"`
	SwitchSettings
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (s Switch) missing() string { return missingID(s.ID) }

// Switches lists a team's switches.
func (c *Client) Switches(ctx context.Context, team int64) ([]Switch, error) {
	return list[Switch](ctx, c, c.newRequest(http.MethodGet, routeSwitches, team))
}

// CreateSwitch makes a switch, even if the team has one of that name.
func (c *Client) CreateSwitch(ctx context.Context, team int64, settings SwitchSettings) (Switch, error) {
	return object[Switch](ctx, c, withBody(c.newRequest(http.MethodPost, routeSwitches, team), settings))
}

// UpdateSwitch replaces a switch's settings.
func (c *Client) UpdateSwitch(ctx context.Context, team, id int64, settings SwitchSettings) error {
	return c.write(ctx, withBody(c.newRequest(http.MethodPut, routeSwitch, team, id), settings))
}

// DeleteSwitch removes a switch.
func (c *Client) DeleteSwitch(ctx context.Context, team, id int64) error {
	return c.write(ctx, c.newRequest(http.MethodDelete, routeSwitch, team, id))
}
