package terdut

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Grade: assumed.
const (
	routeIntegrations = "/api/teams/{team}/integrations"
	routeIntegration  = "/api/teams/{team}/integrations/{id}"
	routeWebhook      = "/api/integrations/{key}/alertmanager"
)

// Integration is a webhook through which alerts reach a team.
type Integration struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (i Integration) missing() string { return missingID(i.ID) }

type newIntegration struct {
	Integration
	Key string `json:"key"`
}

// Integrations lists a team's integrations.
func (c *Client) Integrations(ctx context.Context, team int64) ([]Integration, error) {
	return list[Integration](ctx, c, c.newRequest(http.MethodGet, routeIntegrations, team))
}

// CreateIntegration makes an integration and gives its key, which is never shown again. The key
// is empty if the server sent none.
func (c *Client) CreateIntegration(ctx context.Context, team int64, name string) (_ Integration, key string, _ error) {
	created, err := object[newIntegration](ctx, c, withBody(c.newRequest(http.MethodPost, routeIntegrations, team), struct {
		Name string `json:"name"`
	}{name}))
	return created.Integration, created.Key, err
}

// DeleteIntegration removes an integration, and its key stops working.
func (c *Client) DeleteIntegration(ctx context.Context, team, id int64) error {
	return c.write(ctx, c.newRequest(http.MethodDelete, routeIntegration, team, id))
}

// RefusesWebhookKey says whether Terdut has stopped accepting a webhook's key. It asks by posting a message without
// alerts, which changes nothing. It gives true only if Terdut itself refuses the key, and false in every other case.
func (c *Client) RefusesWebhookKey(ctx context.Context, key string) bool {
	r := c.newRequest(http.MethodPost, routeWebhook)
	r.webhook, r.body = c.endpoint+webhookPath(key), []byte(`{"version":"4","alerts":[]}`)
	_, err := c.send(ctx, r)
	failure, _ := errors.AsType[*Error](err)
	return KindOf(err) == NotFound || KindOf(err) == Unauthorized && !failure.FromProxy
}

// WebhookURL is where Alertmanager posts the alerts of an integration. It is a credential.
func (c *Client) WebhookURL(key string) string { return c.webhookEndpoint + webhookPath(key) }

func webhookPath(key string) string {
	return strings.Replace(routeWebhook, "{key}", url.PathEscape(key), 1)
}

// WebhookKey gives the key in a webhook URL of any server, or "" if it is not such a URL.
func WebhookKey(webhookURL string) string {
	prefix, suffix, _ := strings.Cut(routeWebhook, "{key}")
	rest, ok := strings.CutSuffix(strings.TrimSpace(webhookURL), suffix)
	start := strings.LastIndex(rest, prefix)
	if !ok || start < 0 {
		return ""
	}
	key, _ := url.PathUnescape(rest[start+len(prefix):])
	return key
}
