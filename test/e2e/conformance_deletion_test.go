package e2e

import (
	"slices"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestDeletingEverythingAtOnceFinishes(t *testing.T) {
	all := newTroupe(t, withoutDriftChecks)
	all.applyAll()

	// In the order of a file, in which what is needed stands before what needs it.
	all.remove(slices.Concat(all.terdut.connection(), all.objects())...)
	all.expectDeleted(anyKind)
	equal(t, "the teams, of which payments is orphaned by default", len(all.terdut.Snapshot().Teams), 1)
}

func TestAnObjectThatNeverLedAnywhereGoesAtOnce(t *testing.T) {
	all := newTroupe(t, unconnected, withoutOperator)
	all.create(all.subjects...)
	for i, k := range kinds {
		if inATeam(k) {
			all.awaitReason(all.subjects[i], v1alpha1.ReasonTeamNotFound, "payments")
		} else {
			all.awaitReason(all.subjects[i], v1alpha1.ReasonServerNotFound, all.terdut.server.Name)
		}
	}
	all.remove(all.subjects...)
}

func TestOrphanIsTheWayOutOfADeletionThatCannotFinish(t *testing.T) {
	all := newTroupe(t, withoutDriftChecks)
	all.applyAll()
	before := all.terdut.Snapshot()

	all.terdut.goDown()
	all.delete(all.subjects...)
	for _, object := range all.subjects {
		all.awaitReason(object, v1alpha1.ReasonDeleteFailed, "Unreachable", "Orphan")
		must(t, kube.Patch(t.Context(), object, mergePatch(`{"spec":{"deletionPolicy":"Orphan"}}`)))
	}
	all.awaitGone(all.subjects...)
	equal(t, "what Terdut holds", all.terdut.Snapshot(), before)
}

func TestAServerAndATeamWaitForWhatIsUnderThemAndKeepServingIt(t *testing.T) {
	all := newTroupe(t)
	all.payments.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
	all.applyAll()

	all.delete(all.terdut.server, all.payments)
	all.awaitReason(all.terdut.server, v1alpha1.ReasonInUse, "payments")
	for _, k := range kinds {
		if inATeam(k) {
			all.awaitReason(all.payments, v1alpha1.ReasonInUse, k.name)
		}
		all.terdut.Edit(k.erase)
	}
	for _, k := range kinds {
		awaitEqual(t, "the "+k.name+" in Terdut", func() []string { return k.held(all.terdut.Snapshot()) }, k.applied)
	}
	late := all.deadmanSwitch("payments", "late")
	all.apply(late)

	all.remove(late)
	all.remove(all.subjects...)
	all.awaitGone(all.payments, all.terdut.server)
	equal(t, "the teams", all.terdut.Snapshot().Teams, nil)
}
