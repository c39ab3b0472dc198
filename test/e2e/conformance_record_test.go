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

func TestObjectsAppliedAndRevertedDuringAnOutageGoAtOnceAndDeleteNothing(t *testing.T) {
	all := newTroupe(t, waitingForSuccessors(never))
	all.apply(all.payments)
	all.plantAll()
	before := all.terdut.Snapshot()

	all.terdut.goDown()
	all.awaitReason(all.terdut.server, v1alpha1.ReasonUnreachable)
	all.create(all.subjects...)
	for _, object := range all.subjects {
		all.awaitReason(object, v1alpha1.ReasonServerNotReady)
	}
	all.remove(all.subjects...)
	equal(t, "what Terdut holds", all.terdut.Snapshot(), before)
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

func TestAnOrphanAndThenItsTwinDeletedDuringAnOutageLeaveEverything(t *testing.T) {
	all := newTroupe(t)
	all.apply(all.payments)
	var holders, twins []client.Object
	for _, k := range kinds {
		if adoptable(k) {
			holder := k.manifest(all.world, k.name)
			*holder.policy = v1alpha1.DeletionPolicyOrphan
			holders, twins = append(holders, holder.object), append(twins, k.manifest(all.world, k.name+"-twin").object)
		}
	}
	all.apply(holders...)
	all.create(twins...)
	for _, twin := range twins {
		all.awaitReason(twin, v1alpha1.ReasonConflict)
	}
	before := all.terdut.Snapshot()

	all.terdut.goDown()
	all.awaitReason(all.terdut.server, v1alpha1.ReasonUnreachable)
	all.remove(holders...)
	all.remove(twins...)
	equal(t, "what Terdut holds", all.terdut.Snapshot(), before)
}

func TestAKillAfterACreateAndThenARenameLeavesOneResource(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	watchdog, team := w.deadmanSwitch("payments", "watchdog"), w.team("search")
	for route, c := range map[string]struct {
		object client.Object
		name   *v1alpha1.Name
	}{switchesRoute: {watchdog, &watchdog.Spec.Name}, teamsRoute: {team, &team.Spec.Name}} {
		operator := w.operator
		w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Route: route, Times: 1, Hook: operator.Kill})
		w.create(c.object)
		<-operator.Exited()
		w.edit(c.object, func() { *c.name = "renamed" })
		w.startOperator()
		w.awaitReady(c.object)
	}
	equal(t, "the switches", show(w.terdut.team("payments").Switches, func(s faketerdut.Switch) (string, bool) { return s.Name, true }), []string{"renamed"})
	equal(t, "the teams", show(w.terdut.Snapshot().Teams, func(t faketerdut.Team) (string, bool) { return t.Name, true }), []string{"payments", "renamed"})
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
