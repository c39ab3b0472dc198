package team

import (
	"net/http"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestATeamThatIsNotListedIsMadeAgainOnceGone(t *testing.T) {
	const post = "POST /api/teams"
	f := newFixture(t)
	remove := func(s *faketerdut.State) { s.Teams = nil }
	f.Ensure(applied)
	f.Terdut.Edit(remove)
	show := f.Terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: "/api/teams", Rewrite: func(string) string { return "[]" }})
	f.Ensure(v1alpha1.ReasonNotListed, post)
	f.Ensure(v1alpha1.ReasonNotListed)

	show()
	f.Terdut.Edit(remove)
	f.Ensure(applied, post)
}
