package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestAnObjectIsAppliedRepairedAndDeletedBesideHandMadeThings(t *testing.T) {
	forKinds(t, anyKind, func(t *testing.T, p *play) {
		p.terdut.addTeam(byHand)
		p.terdut.Edit(func(s *faketerdut.State) {
			for i := range s.Teams {
				furnish(&s.Teams[i], s.User("grace").ID, day(-1), day(30))
			}
		})
		handMade := p.terdut.Snapshot()

		// While the first write is held, the finalizer is there already.
		release := p.terdut.Inject(onWrite(p.creates, faketerdut.Fault{Hang: true}))
		p.create(p.object)
		p.terdut.awaitWrite()
		p.refresh(p.object)
		equal(t, "the finalizers", p.object.GetFinalizers(), []string{finalizerOf(p.object)})
		// A change of version meanwhile makes the status write conflict, which is no error.
		p.edit(p.object, func() { p.object.SetLabels(map[string]string{"touched": "meanwhile"}) })
		release()
		p.awaitReason(p.object, v1alpha1.ReasonApplied)
		p.expect(p.applied, p.creates)
		p.awaitEvent(p.object, "Created")
		equal(t, "the generation, which a respelled spec would raise", p.object.GetGeneration(), 1)
		remote := managedStatusOf(p.object).Remote
		equal(t, "status.remote", []string{remote.Server, remote.ControllerName}, []string{p.terdut.server.Name, p.controllerName})

		p.terdut.Edit(p.erase)
		awaitEqual(t, "what Terdut holds after a deletion by hand", p.holds, p.applied)
		p.awaitEvent(p.object, "DriftRepaired")
		p.terdut.awaitChecks(2)
		p.expect(p.applied, p.creates)

		if updatable(p.kind) {
			p.terdut.Edit(p.update.tamper)
			awaitEqual(t, "what Terdut holds after a change by hand", p.holds, p.applied)
			p.expect(p.applied, p.update.writes)

			p.edit(p.object, p.change)
			p.awaitReady(p.object)
			p.expect(p.update.changed, p.update.writes)
			p.awaitEvent(p.object, "Updated")
		}

		p.remove(p.object)
		p.expect(nil, p.deletes)
		p.awaitEvent(p.object, "Deleted")
		equal(t, "what others made", p.terdut.Snapshot(), handMade)
		for _, line := range logLines(p.operator.Log(), "warning", "error") {
			if strings.Contains(line, "the object has been modified") {
				t.Errorf("a version conflict was logged as trouble: %s", line)
			}
		}
	})
}

func TestOnlyOurOwnFinalizerIsRemovedAndWithoutAnError(t *testing.T) {
	const foreign = "example.com/backup"
	all := newTroupe(t)
	for _, object := range all.subjects {
		object.SetFinalizers([]string{foreign})
	}
	all.applyAll()

	for _, object := range all.subjects {
		must(t, kube.Delete(t.Context(), object, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	}
	for _, object := range all.subjects {
		all.await(object, "to lose our finalizer", func() bool { return !slices.Contains(object.GetFinalizers(), finalizerOf(object)) })
	}
	all.expectDeleted(anyKind)

	// What lingers is neither applied nor deleted again.
	all.terdut.takeWrites()
	all.terdut.awaitChecks(3)
	all.terdut.expectWrites()
	for _, object := range all.subjects {
		all.refresh(object)
		left := slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == metav1.FinalizerDeleteDependents })
		equal(t, describe(object)+"'s finalizers", left, []string{foreign})
	}
	equal(t, "the errors in the log", logLines(all.operator.Log(), "error"), nil)
}

func TestASuspendedObjectOnlyLooks(t *testing.T) {
	forKinds(t, anyKind, func(t *testing.T, p *play) {
		*p.suspend = true
		p.create(p.object)
		p.awaitReason(p.object, v1alpha1.ReasonSuspended, "would")
		p.expect(nil)

		p.edit(p.object, func() { *p.suspend = false })
		p.awaitReady(p.object)
		p.expect(p.applied, p.creates)

		// It is Ready for as long as the server agrees.
		p.edit(p.object, func() { *p.suspend = true })
		p.awaitReady(p.object)
		held := p.applied
		if updatable(p.kind) {
			p.edit(p.object, p.change)
			p.awaitReason(p.object, v1alpha1.ReasonSuspended, "would")
		} else {
			p.terdut.Edit(p.erase)
			p.awaitReason(p.object, v1alpha1.ReasonSuspended, "would")
			held = nil
		}
		p.expectStill(held)

		p.remove(p.object)
		p.expect(held)
		equal(t, "the type of the event", p.awaitEvent(p.object, "Orphaned").Type, corev1.EventTypeWarning)
	})
}

func TestWhatWasMadeByHandIsAdoptedAndCanBeOrphaned(t *testing.T) {
	all := newTroupe(t)
	all.terdut.addTeam("payments")
	var subjects []client.Object
	for _, k := range kinds {
		if adoptable(k) {
			all.terdut.Edit(k.plant)
			s := k.manifest(all.world, k.name)
			*s.policy = v1alpha1.DeletionPolicyOrphan
			subjects = append(subjects, s.object)
		}
	}
	all.terdut.awaitStaleLists()

	all.apply(append(subjects, all.payments)...)
	all.remove(subjects...)
	all.terdut.expectWrites()
	for _, object := range subjects {
		all.awaitEvent(object, "Adopted")
		all.awaitEvent(object, "Orphaned")
	}
}

func TestNothingIsWrittenOrSaidAtRestNorAfterARestart(t *testing.T) {
	all := newTroupe(t, withoutOperator)
	all.terdut.SetQuirks(faketerdut.Quirks{ReverseOrder: true, EmptyPutReplies: true})
	api := all.logKubeRequests()
	all.startOperator()
	all.applyAll()
	awaitRounds := func(n int) {
		for _, k := range kinds {
			all.terdut.awaitReads(k.list, 1)
		}
		all.terdut.awaitChecks(n)
	}
	api.awaitSilence(all.terdut)

	said := logLines(all.operator.Log(), "info", "warning", "error")
	awaitRounds(2)
	equal(t, "the writes to Kubernetes", api.takeWrites(), nil)
	equal(t, "the log", logLines(all.operator.Log(), "info", "warning", "error"), said)

	all.restartOperator()
	awaitRounds(2)
	equal(t, "the writes to Kubernetes after a restart", api.takeWrites(), nil)
	all.terdut.expectWrites()
	for _, line := range logLines(all.operator.Log(), "info", "warning", "error") {
		if strings.Contains(strings.ReplaceAll(line, all.controllerName, ""), all.namespace) {
			t.Errorf("after a restart the log speaks of an object: %s", line)
		}
	}
}

func TestObjectsAppliedBeforeWhatTheyNeedAreWokenByIt(t *testing.T) {
	all := newTroupe(t, unconnected, withoutDriftChecks)
	all.terdut.Reset()
	awaitAll := func(which func(kind) bool, reason string) {
		t.Helper()
		for i, k := range kinds {
			if which(k) {
				all.awaitReason(all.subjects[i], reason)
			}
		}
	}
	onTheServer := func(k kind) bool { return !inATeam(k) }

	all.create(all.subjects...)
	awaitAll(inATeam, v1alpha1.ReasonTeamNotFound)
	awaitAll(onTheServer, v1alpha1.ReasonServerNotFound)

	all.create(all.payments)
	all.awaitReason(all.payments, v1alpha1.ReasonServerNotFound, all.terdut.server.Name)

	all.create(all.terdut.server)
	all.awaitReason(all.terdut.server, v1alpha1.ReasonSecretNotFound, all.terdut.secret.Name)
	all.awaitReason(all.payments, v1alpha1.ReasonNotBound, all.namespace)
	awaitAll(inATeam, v1alpha1.ReasonNotBound)

	all.create(all.terdut.binding)
	all.awaitReason(all.payments, v1alpha1.ReasonServerNotReady)
	equal(t, "the requests to Terdut so far", all.terdut.Requests(), nil)

	all.create(all.terdut.secret)
	all.awaitReady(all.terdut.server, all.payments)
	for _, object := range all.subjects {
		all.await(object, "to want nothing but ada", func() bool {
			return slices.Contains([]string{v1alpha1.ReasonApplied, v1alpha1.ReasonMissingUsers}, ready(object).Reason)
		})
	}

	all.create(all.user("ada"))
	all.awaitApplied()
}

// logLines are the lines of a text log at any of the levels.
func logLines(log string, levels ...string) []string {
	return slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
		return !slices.ContainsFunc(levels, func(level string) bool { return strings.Contains(line, "level="+level) })
	})
}
