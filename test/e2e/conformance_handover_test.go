package e2e

import (
	"fmt"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestAHolderAndItsTwinDeletedTogetherLeaveNothing(t *testing.T) {
	all := newTroupe(t)
	all.applyAll()
	var holding, waiting []client.Object
	for i, k := range kinds {
		if adoptable(k) {
			holding, waiting = append(holding, all.subjects[i]), append(waiting, k.manifest(all.world, k.name+"-twin").object)
		}
	}
	// The two deletions race with the hand-over, so one pair would prove little.
	for i := range 8 {
		holder, twin := all.deadmanSwitch("payments", fmt.Sprint("holder-", i)), all.deadmanSwitch("payments", fmt.Sprint("twin-", i))
		holder.Spec.Name = v1alpha1.Name(holder.Name)
		twin.Spec = holder.Spec
		all.create(holder)
		holding, waiting = append(holding, holder), append(waiting, twin)
	}
	all.awaitReady(holding...)
	all.create(waiting...)
	for _, twin := range waiting {
		all.awaitReason(twin, v1alpha1.ReasonConflict)
	}

	for i, holder := range holding {
		all.delete(holder, waiting[i])
	}
	all.awaitGone(slices.Concat(holding, waiting)...)
	equal(t, "the switches", all.terdut.team("payments").Switches, nil)
	all.expectDeleted(adoptable)
}

func TestASuccessorInheritsWhatTheOldHolderHadApplied(t *testing.T) {
	t.Parallel()
	for policy, members := range map[v1alpha1.DeletionPolicy][]string{
		v1alpha1.DeletionPolicyDelete: {"ada member"}, v1alpha1.DeletionPolicyOrphan: {"ada member", "grace member"},
	} {
		t.Run("team under "+string(policy), func(t *testing.T) {
			w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace"))
			holder, successor := w.team("payments"), w.team("successor")
			holder.Spec.Members, holder.Spec.DeletionPolicy = asMembers("ada", "grace"), policy
			successor.Spec.Members, successor.Spec.Name = asMembers("ada"), "payments"

			w.handOver(holder, successor)
			equal(t, "the members", w.terdut.members(), members)
		})
	}
	t.Run("schedule under Orphan", func(t *testing.T) {
		w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace", "linus"))
		w.readyTeam("payments")
		holder, successor := w.shortRotation("ada", "grace"), w.shortRotation("linus")
		holder.Spec.DeletionPolicy, successor.Name = v1alpha1.DeletionPolicyOrphan, "successor"

		w.handOver(holder, successor)
		w.terdut.expectRota("ada linus linus linus linus linus")
		equal(t, "status.keptDays", successor.Status.KeptDays, nil)
	})
}

// handOver applies the holder, has the successor wait for it, deletes the holder, and waits until the successor is Ready.
func (w *world) handOver(holder, successor client.Object) {
	w.t.Helper()
	w.apply(holder)
	w.create(successor)
	w.awaitReason(successor, v1alpha1.ReasonConflict)
	w.remove(holder)
	w.awaitReady(successor)
}
