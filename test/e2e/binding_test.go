package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestABindingFollowsItsServerAndNeverHoldsIt(t *testing.T) {
	w := newWorld(t, unconnected, withoutDriftChecks)
	binding, server := w.terdut.binding, w.terdut.server
	expectBound := func(status metav1.ConditionStatus, reason string) {
		t.Helper()
		equal(t, "Ready", w.awaitReason(binding, reason, server.Name).Status, status)
		equal(t, "Bound", w.awaitCondition(binding, v1alpha1.ConditionBound, reason).Status, status)
		equal(t, "the finalizers", binding.Finalizers, nil)
	}

	w.create(binding)
	expectBound(metav1.ConditionFalse, v1alpha1.ReasonServerNotFound)

	w.create(server)
	w.awaitReason(server, v1alpha1.ReasonSecretNotFound)
	expectBound(metav1.ConditionTrue, v1alpha1.ReasonBound)

	w.remove(server)
	expectBound(metav1.ConditionFalse, v1alpha1.ReasonServerNotFound)
}

func TestARestrictedBindingAllowsOnlyItsTeamsAndBothNamesOfARename(t *testing.T) {
	w := newWorld(t, unconnected, withoutDriftChecks)
	binding := w.terdut.binding
	listed, unlisted := w.team("listed"), w.team("unlisted")
	listed.Spec.TeamID, unlisted.Spec.TeamID = w.terdut.addTeam("legacy"), w.terdut.addTeam("pay-roll")
	binding.Spec.TeamNames, binding.Spec.TeamIDs = []v1alpha1.Name{"pay-*"}, []int64{listed.Spec.TeamID}
	w.create(w.terdut.connection()...)

	team, other := w.team("pay-eu"), w.team("prepay-eu")
	w.apply(team, listed)
	w.create(other, unlisted)
	w.awaitReason(other, v1alpha1.ReasonNotBound, "prepay-eu")
	w.awaitReason(unlisted, v1alpha1.ReasonNotBound, "team id 2")
	w.terdut.expectWrites("POST /api/teams")

	w.edit(team, func() { team.Spec.Name = "checkout" })
	w.awaitReason(team, v1alpha1.ReasonNotBound, `"checkout"`)

	// The new name alone is not enough, or a namespace could take along a team that it has lost.
	w.edit(binding, func() { binding.Spec.TeamNames = []v1alpha1.Name{"checkout"} })
	w.awaitReason(team, v1alpha1.ReasonNotBound, `"pay-eu"`)
	w.terdut.expectWrites()

	second := &v1alpha1.TerdutServerBinding{ObjectMeta: w.meta("second")}
	second.Spec = v1alpha1.TerdutServerBindingSpec{ServerRef: w.terdut.ref(), TeamNames: []v1alpha1.Name{"pay-eu"}}
	w.create(second)
	w.awaitReady(team)
	w.terdut.expectWrites("PUT /api/teams/3")
	equal(t, "the id of checkout", w.terdut.team("checkout").ID, 3)
}

func TestRemovingABindingStopsManagementAndDeletesNothing(t *testing.T) {
	all := newTroupe(t)
	all.applyAll()

	all.remove(all.terdut.binding)
	all.awaitReason(all.payments, v1alpha1.ReasonNotBound)
	for i, k := range kinds {
		if inATeam(k) {
			all.awaitReason(all.subjects[i], v1alpha1.ReasonNotBound)
			all.terdut.Edit(k.erase)
		}
	}
	all.terdut.expectWrites()
	all.terdut.ClearRequests()
	all.terdut.awaitChecks(3)
	for _, request := range all.terdut.Requests() {
		if request.Route != healthRoute && request.Path != usersRoute && request.Path != teamsRoute {
			t.Errorf("an unbound namespace caused %s %s", request.Method, request.Path)
		}
	}

	all.create(all.terdut.binding)
	all.awaitApplied()

	// A deletion needs no binding.
	all.remove(all.terdut.binding)
	all.awaitReason(all.payments, v1alpha1.ReasonNotBound)
	all.remove(all.subjects...)
	all.expectDeleted(anyKind)
}
