package terdut

import (
	"context"
	"net/http"
	"regexp"
	"time"
)

// Grade: client. That a taken name gives a 409 is assumed.
const (
	routeMe         = "/api/me"
	routeUsers      = "/api/users"
	routeUser       = "/api/users/{id}"
	routeUserNotify = "/api/users/{id}/notify"
)

// User is a person. Only the topic can be changed.
type User struct {
	ID        int64     `json:"id"`
	Username  string    `json:"username"`
	Email     string    `json:"email"`
	NtfyTopic string    `json:"ntfy_topic,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (u User) missing() string { return missingID(u.ID) }

var topicPattern = regexp.MustCompile(`^[-_A-Za-z0-9]{1,64}$`)

// IsTopic says whether ntfy accepts the topic. Terdut may store one that it does not, and then no page arrives.
func IsTopic(topic string) bool { return topicPattern.MatchString(topic) }

// Users lists every user.
func (c *Client) Users(ctx context.Context) ([]User, error) {
	return list[User](ctx, c, c.newRequest(http.MethodGet, routeUsers))
}

type identity struct {
	User struct {
		ID       int64  `json:"id"`
		Username string `json:"username"`
	} `json:"user"`
}

func (i identity) missing() string { return missingID(i.User.ID) }

// Me gives the id and the username of the API key's owner. Older servers lack the route.
func (c *Client) Me(ctx context.Context) (User, error) {
	me, err := object[identity](ctx, c, c.newRequest(http.MethodGet, routeMe))
	return User{ID: me.User.ID, Username: me.User.Username}, err
}

// CreateUser makes a user with no topic.
func (c *Client) CreateUser(ctx context.Context, username, email string) (User, error) {
	return object[User](ctx, c, withBody(c.newRequest(http.MethodPost, routeUsers), struct {
		Username string `json:"username"`
		Email    string `json:"email"`
	}{username, email}))
}

// SetUserTopic sets the ntfy topic on which a user is paged; "" clears it.
func (c *Client) SetUserTopic(ctx context.Context, id int64, topic string) error {
	r := c.newRequest(http.MethodPut, routeUserNotify, id)
	r.secrets = []string{topic}
	return c.write(ctx, withBody(r, struct {
		NtfyTopic string `json:"ntfy_topic"`
	}{topic}))
}

// DeleteUser removes a user, which also revokes the user's API keys.
func (c *Client) DeleteUser(ctx context.Context, id int64) error {
	return c.write(ctx, c.newRequest(http.MethodDelete, routeUser, id))
}
