package terdut_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

func TestRouteOfNamesACallWithoutAServer(t *testing.T) {
	got := terdut.RouteOf(func(ctx context.Context, c *terdut.Client) error { return c.DeleteUser(ctx, 7) })
	if want := (terdut.Route{Method: http.MethodDelete, Pattern: "/api/users/{id}"}); got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}
