package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// hasAnID is true of the things that a second create would make a second time.
func hasAnID(k kind) bool { return k.name != escalationKind.name && k.name != scheduleKind.name }

// fillLists makes things by hand until the lists of users, teams, switches and integrations have two rows each. It
// needs the users ada and grace, and the team payments.
func (b *backend) fillLists() {
	b.addTeam(byHand)
	b.Edit(func(s *faketerdut.State) {
		furnish(payments(*s), s.User("ada").ID, day(0))
		furnish(payments(*s), s.User("grace").ID)
	})
}

// awaitNotReady waits for Ready to be False, whatever the reason.
func (w *world) awaitNotReady(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		w.await(object, "to say that it is not Ready", func() bool { return ready(object).Status == metav1.ConditionFalse })
	}
}

func TestAThingBeyondTheEndOfACutListIsNotMadeOverAndOver(t *testing.T) {
	forKinds(t, hasAnID, func(t *testing.T, p *play) {
		if !inATeam(p.kind) {
			p.terdut.addTeam("payments")
		}
		p.terdut.fillLists()
		p.terdut.SetQuirks(faketerdut.Quirks{MaxRows: 2})
		reason := v1alpha1.ReasonNotListed
		if p.name == userKind.name { // Terdut itself refuses a second user of one name.
			reason = v1alpha1.ReasonRejected
		}
		expectCalm := func() {
			t.Helper()
			p.terdut.awaitChecks(4)
			if found := p.awaitReason(p.object, reason, "list"); strings.Contains(found.Message, "cluster") {
				t.Errorf("the message blames another cluster: %s", found.Message)
			}
			if copies := len(p.holds()); copies > 2 {
				t.Fatalf("Terdut holds %d copies", copies)
			}
		}

		p.create(p.object)
		p.awaitReason(p.object, reason, "list")
		expectCalm()
		p.restartOperator()
		expectCalm()

		p.delete(p.object)
		if p.name == teamKind.name { // A team takes all that it holds with it, so it is never deleted unseen.
			p.awaitReason(p.object, v1alpha1.ReasonDeleteFailed)
			p.terdut.SetQuirks(faketerdut.Quirks{})
		}
		p.awaitGone(p.object)
		equal(t, "what Terdut holds", p.holds(), nil)
	})
}

func TestPagedListsAreReadToTheirEnd(t *testing.T) {
	all := newTroupe(t)
	all.terdut.addTeam("payments")
	all.terdut.fillLists()
	all.terdut.SetQuirks(faketerdut.Quirks{PageRows: 1})

	all.applyAll()
	all.terdut.awaitChecks(3)
	all.terdut.expectWrites()
	all.remove(all.subjects...)
	all.expectDeleted(anyKind)
}

func TestATeamHiddenFromTheKeyIsNotMadeAgainAndItsObjectsWaitForIt(t *testing.T) {
	all := newTroupe(t)
	all.applyAll()
	var inside []client.Object
	for i, k := range kinds {
		if inATeam(k) {
			inside = append(inside, all.subjects[i])
		}
	}

	all.terdut.Edit(func(s *faketerdut.State) { payments(*s).Hidden = true })
	all.awaitNotReady(all.payments)
	all.delete(inside...)
	all.terdut.awaitChecks(4)
	for _, object := range inside {
		equal(t, "whether "+describe(object)+" is still there", all.exists(object), true)
	}
	equal(t, "whether a team was sent", slices.Contains(all.terdut.takeWrites(), "POST "+teamsRoute), false)

	all.terdut.Edit(func(s *faketerdut.State) { payments(*s).Hidden = false })
	all.awaitGone(inside...)
	all.expectDeleted(inATeam)
	all.awaitReady(all.payments)
}

func TestAnObjectWhoseRoutesWereAlwaysForbiddenGoesWhenDeleted(t *testing.T) {
	forKinds(t, anyKind, func(_ *testing.T, p *play) {
		p.terdut.Inject(faketerdut.Fault{Route: p.kind.list, Status: http.StatusForbidden, Body: `{"error":"only for administrators"}`})
		p.terdut.awaitChecks(3) // Until any good list is stale.
		p.create(p.object)
		p.awaitReason(p.object, v1alpha1.ReasonUnauthorized, "only for administrators")

		p.remove(p.object)
		p.expect(nil)
	})
}
