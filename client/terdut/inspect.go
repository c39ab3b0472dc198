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

// WebhookRoute is the one route that Alertmanager calls, and the operator does not.
func WebhookRoute() Route { return Route{Method: http.MethodPost, Pattern: routeWebhook} }

// RouteOf tells which route a call of the client would use. It sends nothing, so a report can name
// a request without making it, and without spelling its route a second time.
func RouteOf(call func(context.Context, *Client) error) Route {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	// A zero Client has no slot for a request, so the call can only give up.
	if unsent, ok := errors.AsType[*Error](call(ctx, &Client{})); ok {
		return Route{Method: unsent.Method, Pattern: unsent.Route}
	}
	return Route{}
}

// inspect shows a reply to Config.Inspect, before it is decoded into a T.
func inspect[T any](c *Client, body []byte) {
	if c.inspect != nil {
		c.inspect(body, reflect.TypeFor[T]())
	}
}
