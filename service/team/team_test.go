package team

import (
	"net/http"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

const (
	applied = v1alpha1.ReasonApplied
	set     = "POST /api/teams/1/members"
	remove  = "DELETE /api/teams/1/members/"
)

var (
	ada   = v1alpha1.Member{Username: "ada", Role: v1alpha1.RoleOwner}
	grace = v1alpha1.Member{Username: "grace"}
)

func newFixture(t *testing.T, members ...v1alpha1.Member) *servicetest.Fixture[*v1alpha1.TerdutTeam] {
	obj := &v1alpha1.TerdutTeam{ObjectMeta: metav1.ObjectMeta{Name: "payments"}, Spec: v1alpha1.TerdutTeamSpec{Members: members}}
	return servicetest.New(t, Service{}, obj, &obj.Status.ManagedStatus).OnServer()
}

func TestOwnersComeFirstAndMembersMadeByHandStay(t *testing.T) {
	f := newFixture(t, grace, ada)
	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Team("payments").Members = []faketerdut.Member{{UserID: 3, Role: "member"}}
	})
	f.Ensure(applied, set, set)
	servicetest.Equal(t, "the members", f.Payments().Members,
		[]faketerdut.Member{{UserID: 3, Role: "member"}, {UserID: 1, Role: "owner"}, {UserID: 2, Role: "member"}})

	f.Object.Spec.Members = nil
	f.Ensure(applied, remove+"1", remove+"2")
	servicetest.Equal(t, "the history", f.Object.Status.LastApplied, nil)
}

func TestOneRefusalHoldsUpNoOtherChange(t *testing.T) {
	f := newFixture(t, ada, grace)
	f.Terdut.SetQuirks(faketerdut.Quirks{KeepLastOwner: true})
	f.Ensure(applied, set, set)
	f.Object.Spec.Members = nil
	f.Ensure(v1alpha1.ReasonRejected, remove+"1", remove+"2", remove+"1")

	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Status: http.StatusBadRequest})
	f.Object.Spec.Name, f.Object.Spec.Members = "refused", []v1alpha1.Member{ada, grace}
	f.Ensure(v1alpha1.ReasonRejected, "PUT /api/teams/1", set)
}

func TestADroppedMemberWhomACutListHidesIsRemoved(t *testing.T) {
	f := newFixture(t, ada, grace)
	f.Ensure(applied, set, set)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: "/api/teams/1/members", Status: http.StatusOK, Body: `[{"user_id":1,"role":"owner"}]`})
	f.Object.Spec.Members = []v1alpha1.Member{ada}
	f.Ensure(applied, remove+"2")
	f.Ensure(applied)
}

func TestAMemberWhoIsAddedLateIsStillOursToRemove(t *testing.T) {
	f := newFixture(t, grace)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, Status: http.StatusGatewayTimeout})
	f.Ensure(v1alpha1.ReasonServerError, set)
	f.Object.Spec.Members = nil
	f.Ensure(applied)

	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Team("payments").Members = []faketerdut.Member{{UserID: 2, Role: "member"}}
	})
	f.Wait(2 * terdut.RequestTimeout)
	f.Ensure(applied, remove+"2")
}

func TestNobodyOfAnotherLetterCaseTakesAMembersPlace(t *testing.T) {
	f := newFixture(t, ada)
	f.Ensure(applied, set)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users[1:], faketerdut.User{Username: "Ada"}) })
	f.Ensure(v1alpha1.ReasonMissingUsers)
	f.Restart()
	f.Ensure(v1alpha1.ReasonMissingUsers)

	f.Object.Spec.Members[0].Username = "Ada"
	f.Ensure(applied, set)
	servicetest.Equal(t, "the users who are gone", f.Object.Status.GoneUsers, nil)
}

func TestATeamThatIsNotListedIsNeitherMadeAgainNorGivenUp(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Team("payments").Hidden = true })
	f.Ensure(v1alpha1.ReasonNotListed)
	f.Delete(v1alpha1.ReasonNotListed)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Team("payments").Hidden = false })
	f.Delete(applied, "DELETE /api/teams/1")
}

func TestAReferenceIsPinnedToTheTeamThatItFirstMeant(t *testing.T) {
	f := newFixture(t)
	f.Object.Spec.TeamID = 1
	f.Ensure(applied)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Team("payments").Hidden = true })
	f.Ensure(v1alpha1.ReasonNotListed)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Teams = slices.Delete(s.Teams, 0, 1) })
	f.Ensure(v1alpha1.ReasonTeamNotFound)
	f.Wait(terdut.RequestTimeout)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Teams = []faketerdut.Team{{ID: 1, Name: "search"}} })
	f.Ensure(v1alpha1.ReasonConflict)
}

func TestAnOwnerStaysUntilTheNewOneIsIn(t *testing.T) {
	f := newFixture(t, ada)
	f.Ensure(applied, set)
	f.Object.Spec.Members = []v1alpha1.Member{{Username: "grace", Role: v1alpha1.RoleOwner}}
	lift := f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Status: http.StatusBadRequest})
	f.Ensure(v1alpha1.ReasonRejected, set)
	lift()
	f.Ensure(applied, set, remove+"1")
}

func TestADeletedTeamNeedsNoBodyInItsNotFound(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Teams = nil })
	f.Terdut.Inject(faketerdut.Fault{Route: "/api/teams/1/deadman/switches", Status: http.StatusNotFound})
	f.Ensure(applied, "POST /api/teams")
}

func TestNobodyIsRemovedAndNoOwnerDemotedWhileAListedMemberIsMissing(t *testing.T) {
	bob := v1alpha1.Member{Username: "bob", Role: v1alpha1.RoleOwner}
	for name, c := range map[string]struct {
		members    []v1alpha1.Member
		afterwards []string
	}{
		"a new owner":         {[]v1alpha1.Member{bob, grace}, []string{set, remove + "1"}},
		"a new member":        {[]v1alpha1.Member{ada, {Username: "bob"}}, []string{set, remove + "2"}},
		"an owner steps down": {[]v1alpha1.Member{bob, {Username: "ada"}, grace}, []string{set, set}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, ada, grace)
			f.Ensure(applied, set, set)
			f.Object.Spec.Members = c.members
			f.Ensure(v1alpha1.ReasonMissingUsers)
			f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users, faketerdut.User{Username: "bob"}) })
			f.Ensure(applied, c.afterwards...)
		})
	}
}
