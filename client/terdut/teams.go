package terdut

import (
	"context"
	"net/http"
	"time"
)

// Grade: assumed.
const (
	routeTeams   = "/api/teams"
	routeTeam    = "/api/teams/{team}"
	routeMembers = "/api/teams/{team}/members"
	routeMember  = "/api/teams/{team}/members/{user_id}"
)

// Team holds switches, members, a ladder, a schedule and integrations. Its name is unique.
type Team struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (t Team) missing() string { return missingID(t.ID) }

type teamBody struct {
	Name string `json:"name"`
}

// Teams lists every team.
func (c *Client) Teams(ctx context.Context) ([]Team, error) {
	return list[Team](ctx, c, c.newRequest(http.MethodGet, routeTeams))
}

// CreateTeam makes an empty team.
func (c *Client) CreateTeam(ctx context.Context, name string) (Team, error) {
	return object[Team](ctx, c, withBody(c.newRequest(http.MethodPost, routeTeams), teamBody{name}))
}

// RenameTeam gives a team another name.
func (c *Client) RenameTeam(ctx context.Context, team int64, name string) error {
	return c.write(ctx, withBody(c.newRequest(http.MethodPut, routeTeam, team), teamBody{name}))
}

// DeleteTeam removes a team and all that it holds.
func (c *Client) DeleteTeam(ctx context.Context, team int64) error {
	return c.write(ctx, c.newRequest(http.MethodDelete, routeTeam, team))
}

// Role is what a member may do in a team.
type Role string

// The roles.
const (
	RoleOwner  Role = "owner"
	RoleMember Role = "member"
)

// Member is a user's place in a team.
type Member struct {
	UserID   int64  `json:"user_id"`
	Username string `json:"username"`
	Role     Role   `json:"role"`
}

func (m Member) missing() string {
	if m.UserID == 0 {
		return "user_id"
	}
	return ""
}

// Members lists a team's members, in any order.
func (c *Client) Members(ctx context.Context, team int64) ([]Member, error) {
	return list[Member](ctx, c, c.newRequest(http.MethodGet, routeMembers, team))
}

// SetMember adds a user to a team, or changes the user's role.
func (c *Client) SetMember(ctx context.Context, team, user int64, role Role) error {
	return c.write(ctx, withBody(c.newRequest(http.MethodPost, routeMembers, team), struct {
		UserID int64 `json:"user_id"`
		Role   Role  `json:"role"`
	}{user, role}))
}

// RemoveMember takes a user out of a team.
func (c *Client) RemoveMember(ctx context.Context, team, user int64) error {
	return c.write(ctx, c.newRequest(http.MethodDelete, routeMember, team, user))
}
