package terdut

import (
	"context"
	"encoding/json"
	"net/http"
)

// Grade: assumed. That it has no DELETE is confirmed.
const routeEscalation = "/api/teams/{team}/escalation"

// Escalation is a team's ladder. With no levels there is no escalation.
type Escalation struct {
	RepeatCount   int64   `json:"repeat_count"`
	FallbackTopic string  `json:"fallback_topic"`
	Levels        []Level `json:"levels"`
}

// A ladder has no id; Client.Escalation looks at the names of its fields instead.
func (Escalation) missing() string { return "" }

// Level is one rung of a ladder.
type Level struct {
	TimeoutSeconds int64    `json:"timeout_seconds"`
	Targets        []Target `json:"targets"`
}

// Target is someone to page.
type Target struct {
	Kind   TargetKind `json:"kind"`
	UserID int64      `json:"user_id,omitempty"`
}

// TargetKind says how a target is chosen.
type TargetKind string

// The kinds of target.
const (
	TargetOnCall TargetKind = "oncall"
	TargetUser   TargetKind = "user"
)

// Escalation reads a team's ladder.
func (c *Client) Escalation(ctx context.Context, team int64) (Escalation, error) {
	r := c.newRequest(http.MethodGet, routeEscalation, team)
	got, err := c.send(ctx, r)
	if err != nil {
		return Escalation{}, err
	}
	ladder, err := decode[Escalation](c, r, got.body)
	// A server may leave out every field of an empty ladder, so {} is a ladder. An object that has fields, but none of
	// a ladder's, is some other reply.
	var fields map[string]json.RawMessage
	if err == nil && json.Unmarshal(got.body, &fields) == nil && len(fields) > 0 &&
		fields["levels"] == nil && fields["repeat_count"] == nil && fields["fallback_topic"] == nil {
		return Escalation{}, r.fail(Malformed, 0, "the reply has no levels")
	}
	return ladder, err
}

// SetEscalation replaces a team's ladder.
func (c *Client) SetEscalation(ctx context.Context, team int64, ladder Escalation) error {
	if ladder.Levels == nil {
		ladder.Levels = []Level{} // A server may read null as "leave them alone".
	}
	r := c.newRequest(http.MethodPut, routeEscalation, team)
	r.secrets = []string{ladder.FallbackTopic}
	return c.write(ctx, withBody(r, ladder))
}
