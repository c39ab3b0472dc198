package e2e

import (
	"net/http"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// plantAll makes by hand what each adoptable kind's manifest asks for.
func (all *troupe) plantAll() {
	for _, k := range kinds {
		if adoptable(k) {
			all.terdut.Edit(k.plant)
		}
	}
}

func TestAnObjectWhoseWritesAllFailedDeletesNothingThatWasThereBefore(t *testing.T) {
	for reason, status := range map[string]int{v1alpha1.ReasonRejected: http.StatusBadRequest, v1alpha1.ReasonServerError: http.StatusBadGateway} {
		t.Run(reason, func(t *testing.T) {
			all := newTroupe(t)
			all.apply(all.payments)
			all.plantAll()
			before := all.terdut.Snapshot()
			all.terdut.awaitStaleLists()

			var objects []client.Object
			var mends []func()
			for _, k := range kinds {
				if updatable(k) {
					mends = append(mends, all.terdut.Inject(onWrite(k.update.writes, faketerdut.Fault{Status: status})))
					different := k.manifest(all.world, k.name)
					different.change()
					objects = append(objects, different.object)
				}
			}
			all.create(objects...)
			for _, object := range objects {
				all.awaitReason(object, reason)
			}
			all.stopOperator()
			all.delete(objects...)
			for _, mend := range mends {
				mend()
			}
			all.startOperator()
			all.awaitGone(objects...)
			equal(t, "what Terdut holds", all.terdut.Snapshot(), before)
		})
	}
}

func TestAnOrphansSuccessorWhoseWriteWasLostClearsNoDay(t *testing.T) {
	w := newWorld(t, withUsers("ada", "grace", "linus"))
	w.readyTeam("payments")
	holder, twin := w.shortRotation("ada", "grace"), w.shortRotation("linus")
	holder.Spec.DeletionPolicy, twin.Name = v1alpha1.DeletionPolicyOrphan, "twin"
	w.apply(holder)
	days := w.terdut.team("payments").Schedule

	w.terdut.Inject(onWrite(scheduleKind.creates, faketerdut.Fault{Status: http.StatusBadGateway}))
	w.create(twin)
	w.awaitReason(twin, v1alpha1.ReasonConflict)
	w.remove(holder)
	w.awaitReason(twin, v1alpha1.ReasonServerError)
	w.remove(twin)
	equal(t, "the days", w.terdut.team("payments").Schedule, days)
}

// A suspension takes their owner references off, so Kubernetes would not collect them.
func TestASourceWhoseTeamWasResetStillDeletesWhatItGenerated(t *testing.T) {
	w := newWorld(t)
	f := w.readyFamily()
	w.edit(f.source, func() { f.source.Spec.Suspend = true })
	w.awaitReady(f.source)
	w.terdut.Reset()
	w.await(f.source, "to lose its record", func() bool { return f.source.Status.Remote == nil })

	w.stopOperator()
	w.edit(f.source, func() { f.source.Spec.Suspend = false })
	w.delete(f.source)
	w.startOperator()
	w.awaitGone(append(f.children(), f.source)...)
}
