package operator

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/controllertest"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

func TestDeletingAnObjectDeletesInTerdutOnlyWhatMayBeItsOwn(t *testing.T) {
	const (
		deletes, leaves = "Delete finalizer", "finalizer"
		fails, waits    = "Delete status", "status"
	)
	noServer := func(c *cluster) { remove(c.servers, "main") }
	noBinding := func(c *cluster) { remove(c.bindings, "all") }
	noTeam := func(c *cluster) { remove(c.teams, "ops") }
	rival := func(c *cluster) { c.switches.Put(newSwitch("rival", applied)) }
	deleteFails := func(c *cluster) { c.fail("backup", "Delete", errDown) }
	terminating := func(name string, annotations map[string]string) func(*cluster) {
		return func(c *cluster) {
			c.metadata[name] = metav1.ObjectMeta{DeletionTimestamp: aMinuteAgo(), Annotations: annotations}
		}
	}
	cannotGet := func(name string) func(*cluster) { return func(c *cluster) { c.fail(name, "get", errDown) } }
	const crd = "terdutdeadmanswitches.terdut.ryuvia.com"
	throwaway := map[string]string{v1alpha1.AnnotationDeletionPolicy: "Delete"}
	paused := func(obj *deadmanSwitch) {
		obj.Status.LastApplied = &v1alpha1.AppliedSwitch{TimeoutSeconds: 3900, Pause: v1alpha1.AppliedPause{Until: "later", Seconds: 3600}}
	}

	for name, test := range map[string]struct {
		object       edits
		given        func(*cluster)
		steps, event string
	}{
		"recorded":                   {object: edits{applied}, steps: deletes},
		"recorded, with no binding":  {object: edits{applied}, given: noBinding, steps: deletes},
		"recorded, with no team":     {object: edits{applied}, given: noTeam, steps: deletes},
		"recorded, with no server":   {object: edits{applied}, given: noServer, steps: waits},
		"recorded, and Terdut fails": {object: edits{applied}, given: deleteFails, steps: fails},
		"recorded by another too":    {object: edits{applied}, given: rival, steps: leaves, event: "Normal Orphaned Handed over"},

		"orphan":                 {object: edits{applied, orphaning}, steps: leaves, event: "Normal Orphaned Left in Terdut"},
		"orphan, with no server": {object: edits{applied, orphaning}, given: noServer, steps: leaves},
		"suspended":              {object: edits{applied, suspended}, steps: leaves, event: "Warning Orphaned Left in Terdut"},

		"paused, and orphaned": {
			object: edits{applied, paused, orphaning}, steps: leaves,
			event: "Warning Orphaned The switch is left in the middle of a pause, so its timeout in Terdut stays at 1h5m0s, and not 5m0s",
		},

		"no record":                        {object: edits{withFinalizer, justDeleted}, steps: leaves},
		"no record, and no answer":         {object: edits{withFinalizer}, given: cannotGet(crd), steps: leaves},
		"an intent that sent nothing":      {object: edits{applied, unconfirmed, justDeleted}, given: noServer, steps: leaves},
		"an intent that may have been met": {object: edits{applied, unconfirmed, writing}, steps: deletes},

		"with its namespace":         {object: edits{applied, justDeleted}, given: terminating("monitoring", nil), steps: leaves, event: "Normal Orphaned Its namespace"},
		"with a throwaway namespace": {object: edits{applied}, given: terminating("monitoring", throwaway), steps: deletes},
		"an orphan in one":           {object: edits{applied, orphaning}, given: terminating("monitoring", throwaway), steps: leaves},
		"with its CRD":               {object: edits{applied}, given: terminating(crd, throwaway), steps: leaves, event: "Normal Orphaned Its CRD"},
		"no answer on the CRD":       {object: edits{applied}, given: cannotGet(crd), steps: waits},
		"no answer on the namespace": {object: edits{applied}, given: cannotGet("monitoring"), steps: waits},
		"an orphan needs no answer":  {object: edits{applied, orphaning}, given: cannotGet(crd), steps: leaves},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, func(t *testing.T, c *cluster) {
				c.switches.Put(newSwitch("backup", append(edits{deleted}, test.object...)...))
				if test.given != nil {
					test.given(c)
				}
				c.start()

				c.wantSteps("backup", test.steps)
				if test.steps == fails || test.steps == waits {
					c.wantReason("backup", v1alpha1.ReasonDeleteFailed)
				} else {
					c.wantReason("backup", gone)
				}
				if in := c.deletedIn; strings.Contains(test.steps, "Delete") && (in.Server != "main" || in.Team != opsTeam) {
					t.Errorf("deleted in team %+v on %q, want %+v on main", in.Team, in.Server, opsTeam)
				}
				if test.event != "" {
					c.wantEvent(test.event)
				}
			})
		})
	}
}

func TestADeletionWaitsTenSecondsForASuccessor(t *testing.T) {
	withCluster(t, func(_ *testing.T, c *cluster) {
		c.switches.Put(newSwitch("backup", applied, justDeleted))
		c.start()
		c.pass(9 * time.Second)
		c.wantSteps("backup", "status")
		c.wantReason("backup", v1alpha1.ReasonDeleting)
		c.pass(time.Second)
		c.wantSteps("backup", "status Delete finalizer")
	})
}

func TestASuccessorCountsWhileItsTeamWaitsToTakeOver(t *testing.T) {
	for name, steps := range map[v1alpha1.Name]string{"ops": "finalizer", "another": "Delete finalizer"} {
		withCluster(t, func(_ *testing.T, c *cluster) {
			waiting := c.teams.Stored("ops")
			waiting.ObjectMeta, waiting.Spec.Name, waiting.Status = named("waiting"), name, v1alpha1.TerdutTeamStatus{}
			c.teams.Put(waiting)
			c.switches.Put(newSwitch("old", applied, deleted), newSwitch("new", func(obj *deadmanSwitch) { obj.Spec.TeamRef.Name = "waiting" }))
			c.start()
			c.wantSteps("old", steps)
		})
	}
}

func TestATeamInUseGoesWithItsNamespaceOrItsCRD(t *testing.T) {
	for _, name := range []string{"monitoring", "terdutteams.terdut.ryuvia.com"} {
		withCluster(t, func(_ *testing.T, c *cluster) {
			c.deleteTeam(v1alpha1.DeletionPolicyDelete)
			c.switches.Put(newSwitch("backup", applied))
			c.metadata[name] = metav1.ObjectMeta{DeletionTimestamp: aMinuteAgo()}
			c.start()
			c.wantSteps("ops", "finalizer")
		})
	}
}

func TestAMovedObjectLeavesItsOldTeamOnlyOnceItIsInTheNewOne(t *testing.T) {
	for policy, deletions := range map[v1alpha1.DeletionPolicy]int{v1alpha1.DeletionPolicyDelete: 1, v1alpha1.DeletionPolicyOrphan: 0} {
		withCluster(t, func(t *testing.T, c *cluster) {
			search := c.teams.Stored("ops")
			search.ObjectMeta, search.Spec.Name, search.Status.Remote.Identity = named("search"), "search", v1alpha1.Identity{ID: 4, Name: "search"}
			c.teams.Put(search)
			c.switches.Put(newSwitch("backup", applied, func(obj *deadmanSwitch) { obj.Spec.TeamRef.Name, obj.Spec.DeletionPolicy = "search", policy }))
			c.fail("backup", "Ensure", errDown)
			c.start()
			c.pass(time.Minute)
			if previous := c.switches.Stored("backup").Status.Previous; slices.Contains(c.stepsOf("backup"), "Delete") || len(previous) != 1 || previous[0].Team != opsTeam {
				t.Fatalf("it took the steps %q, and its previous places are %+v", c.stepsOf("backup"), previous)
			}

			c.fail("backup", "Ensure", nil)
			c.pass(time.Minute)
			deletes := slices.DeleteFunc(c.stepsOf("backup"), func(step string) bool { return step != "Delete" })
			if len(deletes) != deletions || deletions > 0 && c.deletedIn.Team != opsTeam || len(c.switches.Stored("backup").Status.Previous) > 0 {
				t.Errorf("under %s: %d deletions, the last in %+v", policy, len(deletes), c.deletedIn.Team)
			}
		})
	}
}

// deleteTeam marks the team "ops" as deleted a minute ago.
func (c *cluster) deleteTeam(policy v1alpha1.DeletionPolicy) {
	team := c.teams.Stored("ops")
	team.Finalizers, team.DeletionTimestamp = []string{"terdut.ryuvia.com/terdutteam"}, aMinuteAgo()
	team.Spec.DeletionPolicy = policy
	c.teams.Put(team)
}

func TestATeamThatStaysInTerdutDoesNotWaitForItsObjects(t *testing.T) {
	withCluster(t, func(_ *testing.T, c *cluster) {
		c.deleteTeam(v1alpha1.DeletionPolicyOrphan)
		c.switches.Put(newSwitch("backup", applied))
		c.start()
		c.wantSteps("ops", "finalizer")
	})
}

func TestATeamInUseGoesOnServingUntilItsObjectsAreGone(t *testing.T) {
	withCluster(t, func(_ *testing.T, c *cluster) {
		c.deleteTeam(v1alpha1.DeletionPolicyDelete)
		newcomer := newSwitch("newcomer", func(obj *deadmanSwitch) { obj.Spec.Name = "hourly" })
		c.switches.Put(newSwitch("backup", applied), newcomer)
		c.start()
		c.wantSteps("ops", "Ensure status")
		c.wantReason("newcomer", v1alpha1.ReasonApplied)
		c.pass(controller.Patience)
		c.wantEvent("Warning InUse TerdutTeam monitoring/ops: still used by TerdutDeadmanSwitch monitoring/backup; " +
			"it goes once they are deleted, or no longer name it. To keep this in Terdut, set spec.deletionPolicy to Orphan")

		remove(c.switches, "backup")
		c.deps.graph.EnqueueAfter("TerdutTeam", "monitoring/ops", 0)
		c.pass(time.Second)
		c.wantSteps("ops", "Ensure status Ensure Delete finalizer")
	})
}

func TestAnObjectInUseSaysWhyItCannotGoOnServing(t *testing.T) {
	withCluster(t, func(t *testing.T, c *cluster) {
		c.deleteTeam(v1alpha1.DeletionPolicyDelete)
		c.switches.Put(newSwitch("backup", applied))
		c.fail("ops", "Ensure", converge.Errorf(v1alpha1.ReasonUnauthorized, "check the API key"))
		c.start()
		ready := c.deps.graph.Team(c.teams.Stored("ops")).Ready()
		if ready.Reason != v1alpha1.ReasonInUse || !strings.Contains(ready.Message, "Unauthorized: check the API key") {
			t.Errorf("the team is %s: %s", ready.Reason, ready.Message)
		}
	})
}

func TestAServerThatIsBeingDeletedTakesNewObjects(t *testing.T) {
	withCluster(t, func(_ *testing.T, c *cluster) {
		server := c.servers.Stored("main")
		server.Finalizers, server.DeletionTimestamp = []string{"example.com/other"}, aMinuteAgo()
		c.servers.Put(server)
		c.switches.Put(newSwitch("backup"))
		c.start()
		c.wantReason("backup", v1alpha1.ReasonApplied)
	})
}

func TestHelmsObjectsWaitOnlyForASuccessorThatIsThereAlready(t *testing.T) {
	byHelm := func(obj *deadmanSwitch) { obj.Annotations = map[string]string{"meta.helm.sh/release-name": "on-call"} }
	labelled := func(obj *deadmanSwitch) { obj.Labels = map[string]string{"app.kubernetes.io/managed-by": "Helm"} }
	teamNotCached := func(obj *deadmanSwitch) { obj.Spec.TeamRef.Name = "new" }
	unrelated := func(obj *deadmanSwitch) { obj.Spec.Name = "hourly" }
	for name, test := range map[string]struct {
		mark   func(*deadmanSwitch)
		other  edits
		reason string
	}{
		"Helm's annotation":                 {byHelm, edits{byHelm, unrelated}, gone},
		"only its label, as under Argo CD":  {labelled, edits{labelled, unrelated}, v1alpha1.ReasonDeleting},
		"a successor whose team is to come": {byHelm, edits{byHelm, teamNotCached}, v1alpha1.ReasonDeleting},
		"another object that is broken":     {byHelm, edits{byHelm, teamNotCached, unrelated}, gone},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, func(_ *testing.T, c *cluster) {
				c.switches.Put(newSwitch("old", applied, justDeleted, test.mark), newSwitch("other", test.other...))
				c.start()
				c.wantReason("old", test.reason)
			})
		})
	}
}

func TestASuccessorIsHandedTheHistoryAndNothingIsDeleted(t *testing.T) {
	for name, test := range map[string]struct {
		holder edits
		remote bool
	}{
		"with the record":                   {edits{applied, deleted}, true},
		"with only an intent, by an orphan": {edits{applied, deleted, orphaning}, false},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, func(t *testing.T, c *cluster) {
				holder := newSwitch("old", test.holder...)
				c.switches.Put(holder, newSwitch("new"))
				c.start()

				c.wantSteps("old", "finalizer")
				c.wantEvent("Normal Orphaned Handed over")
				successor, want := c.switches.Stored("new"), holder.Status
				want.Remote.Unconfirmed, want.Status = !test.remote, successor.Status.Status
				if !reflect.DeepEqual(successor.Status, want) {
					t.Errorf("the successor's status is %+v, want %+v", successor.Status, want)
				}
				if !slices.Contains(successor.Finalizers, switchFinalizer) {
					t.Error("the successor has no finalizer")
				}
			})
		})
	}
}

func TestATransferWaitsWhileAWriteIsInFlight(t *testing.T) {
	withCluster(t, func(t *testing.T, c *cluster) {
		// A new leader takes it that an object which is not ready may have a write on its way.
		c.switches.Put(newSwitch("old", applied, reporting(v1alpha1.ReasonUnreachable), deleted), newSwitch("new"))
		c.start()
		c.pass(terdut.RequestTimeout - time.Second)
		c.wantSteps("old", "")
		if remote := c.switches.Stored("new").Status.Remote; remote != nil {
			t.Errorf("the successor has %+v already", remote)
		}

		c.pass(terdut.RequestTimeout)
		c.wantSteps("old", "finalizer")
		if c.switches.Stored("new").Status.Remote == nil {
			t.Error("the successor has no record")
		}
	})
}

func TestOnlyAnOrphanGoesWithoutATransferThatKubernetesRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		holder edits
		err    error
		reason string
	}{
		"refused":            {edits{applied, deleted}, apierrors.NewBadRequest("unknown field"), v1alpha1.ReasonUnsupported},
		"refused, an orphan": {edits{applied, deleted, orphaning}, apierrors.NewBadRequest("unknown field"), gone},
		"lost":               {edits{applied, deleted}, errDown, v1alpha1.ReasonApplied},
		"lost, an orphan":    {edits{applied, deleted, orphaning}, errDown, v1alpha1.ReasonApplied},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, func(_ *testing.T, c *cluster) {
				c.switches.Put(newSwitch("old", test.holder...), newSwitch("new", withFinalizer))
				c.fail("new", controllertest.Status, test.err)
				c.start()
				c.wantReason("old", test.reason)
			})
		})
	}
}

func TestDeleteFailedLetsRetriesAndWaitsThrough(t *testing.T) {
	for _, err := range []error{
		nil, converge.ErrRetry, converge.ErrUnprobed, fmt.Errorf("%w: storing the status", converge.ErrRetry), controller.ErrFinalized,
		converge.Await(v1alpha1.ReasonChildNotReady, time.Time{}, "its switch is still there"), converge.Errorf(v1alpha1.ReasonDeleteFailed, "said once"),
	} {
		if got := deleteFailed(err); got != err { //nolint:errorlint // It must be the very same.
			t.Errorf("%v became %v", err, got)
		}
	}
}

func TestDeleteFailedNamesTheCauseAndTheWayOutAndKeepsRetryAfter(t *testing.T) {
	for _, err := range []error{
		errDown, converge.Errorf(v1alpha1.ReasonServerNotReady, "not ready"), converge.Errorf(v1alpha1.ReasonRejected, "refused"),
		&converge.Error{Reason: v1alpha1.ReasonServerError, Message: "slow down", NotBefore: time.Unix(60, 0)},
	} {
		got, ok := errors.AsType[*converge.Error](deleteFailed(err))
		if !ok || got.Reason != v1alpha1.ReasonDeleteFailed || !got.NotBefore.Equal(converge.Classify(err).NotBefore) ||
			!strings.Contains(got.Message, err.Error()) || !strings.Contains(got.Message, "spec.deletionPolicy to Orphan") {
			t.Errorf("%v became %#v", err, got)
		}
	}
}

// A second deletion could undo the work of a new object of the same name.
func TestAnObjectIsFinalizedOnceThoughTheCacheStillShowsIt(t *testing.T) {
	withCluster(t, func(_ *testing.T, c *cluster) {
		c.switches.Put(newSwitch("backup", applied, deleted))
		c.switches.Lagging = true
		c.start()
		c.deps.graph.EnqueueAfter("TerdutDeadmanSwitch", "monitoring/backup", time.Hour)
		c.pass(2 * time.Hour)
		c.wantSteps("backup", "Delete finalizer")
	})
}
