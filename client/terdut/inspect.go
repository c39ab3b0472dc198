package terdut

import (
	"context"
	"errors"
	"net/http"
	"reflect"
)

// Route is one method on one pattern.
type Route struct {
	Method string
	// Pattern is a path such as /api/teams/{team}.
	Pattern string
}

// WebhookRoute is the route to which Alertmanager posts alerts.
func WebhookRoute() Route { return Route{Method: http.MethodPost, Pattern: routeWebhook} }

// RouteOf tells which route a call of the client would use, so that a report can name a request without sending it.
// It makes the call with a client that is connected to nothing, and observes the request.
func RouteOf(call func(context.Context, *Client) error) (route Route) {
	client, _ := New(Config{ // This config is valid.
		Endpoint:  "http://terdut.invalid",
		APIKey:    "none",
		Transport: disconnected{},
		Observe:   func(c Call) { route = Route{Method: c.Method, Pattern: c.Route} },
	})
	_ = call(context.Background(), client) // The call always fails.
	return route
}

type disconnected struct{}

func (disconnected) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.ErrUnsupported
}

// inspect shows a reply to Config.Inspect, before it is decoded into a T.
func inspect[T any](c *Client, body []byte) {
	if c.inspect != nil {
		c.inspect(body, reflect.TypeFor[T]())
	}
}
