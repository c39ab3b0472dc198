package user

import (
	"net/http"
	"slices"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestAUserWhoIsNotListedIsMadeAgainOnceGone(t *testing.T) {
	const post = "POST /api/users"
	f := newFixture(t, "ken")
	f.Object.Spec.Email = "ken@example.com"
	remove := func(s *faketerdut.State) {
		s.Users = slices.DeleteFunc(s.Users, func(u faketerdut.User) bool { return u.Username == "ken" })
	}
	f.Ensure(applied, post)
	f.Terdut.Edit(remove)
	show := f.Terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: "/api/users", Rewrite: func(string) string { return "[]" }})
	f.Ensure(v1alpha1.ReasonNotListed, post)
	f.Ensure(v1alpha1.ReasonRejected, post, post)

	show()
	f.Terdut.Edit(remove)
	f.Ensure(applied, post)
}
