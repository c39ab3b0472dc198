package terdut

import (
	"context"
	"net/http"
)

const routeHealth = "/healthz" // Grade: client.

// Health asks whether the server is up. It sends no key, and does not queue behind other requests.
func (c *Client) Health(ctx context.Context) error {
	_, err := c.send(ctx, c.newRequest(http.MethodGet, routeHealth))
	return err
}
