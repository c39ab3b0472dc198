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
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/controller/controllertest"
	"github.com/terdut-operator/terdut-operator/service"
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
	forbidden := func(c *cluster) { c.fail("backup", "Delete", errForbidden) }
	teamHasNoID := func(c *cluster) {
		team := c.teams.Stored("ops")
		team.Status.Remote = nil
		c.teams.Put(team)
	}
	unauthorized := edits{withFinalizer, reporting(v1alpha1.ReasonUnauthorized)}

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

		"unrecorded":                      {object: edits{withFinalizer}, steps: deletes},
		"unrecorded, and Terdut fails":    {object: edits{withFinalizer}, given: deleteFails, steps: fails},
		"unrecorded, with no binding":     {object: edits{withFinalizer}, given: noBinding, steps: leaves},
		"unrecorded, with no server":      {object: edits{withFinalizer}, given: noServer, steps: leaves},
		"unrecorded, in a new team":       {object: edits{withFinalizer}, given: teamHasNoID, steps: leaves},
		"unrecorded, with a rival":        {object: edits{withFinalizer}, given: rival, steps: leaves},
		"the loser of a claim":            {object: edits{withFinalizer, reporting(v1alpha1.ReasonConflict)}, steps: leaves},
		"stalled":                         {object: edits{withFinalizer, reporting(v1alpha1.ReasonRejected)}, steps: leaves},
		"Unauthorized, which tries once":  {object: unauthorized, given: forbidden, steps: deletes},
		"Unauthorized, and Terdut fails":  {object: unauthorized, given: deleteFails, steps: fails},
		"unrecorded, and newly forbidden": {object: edits{withFinalizer}, given: forbidden, steps: fails},
		"Unauthorized, but recorded":      {object: edits{applied, reporting(v1alpha1.ReasonUnauthorized)}, given: forbidden, steps: fails},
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

func TestAnUnauthorizedObjectWaitsForAWriteThatMayYetLand(t *testing.T) {
	withCluster(t, func(_ *testing.T, c *cluster) {
		c.switches.Put(newSwitch("backup", withFinalizer, reporting(v1alpha1.ReasonUnauthorized), deleted))
		c.fail("backup", "Delete", service.ErrRetry)
		c.start()
		c.wantReason("backup", v1alpha1.ReasonUnauthorized)

		c.fail("backup", "Delete", errForbidden)
		c.pass(time.Second)
		c.wantReason("backup", gone)
	})
}

func TestATeamInUseStaysUntilItsObjectsAreGone(t *testing.T) {
	for policy, last := range map[v1alpha1.DeletionPolicy]string{v1alpha1.DeletionPolicyDelete: "Delete finalizer", v1alpha1.DeletionPolicyOrphan: "finalizer"} {
		t.Run(string(policy), func(t *testing.T) {
			withCluster(t, func(_ *testing.T, c *cluster) {
				team := c.teams.Stored("ops")
				team.Finalizers, team.DeletionTimestamp, team.Spec.DeletionPolicy = []string{"terdut.ryuvia.com/terdutteam"}, new(metav1.Now()), policy
				c.teams.Put(team)
				c.switches.Put(newSwitch("backup", applied))
				c.start()
				c.wantSteps("ops", "status")
				c.wantEvent("Warning InUse TerdutTeam monitoring/ops: still used by TerdutDeadmanSwitch monitoring/backup")

				remove(c.switches, "backup")
				c.wiring.graph.EnqueueAfter("TerdutTeam", "monitoring/ops", 0)
				c.pass(time.Second)
				c.wantSteps("ops", "status "+last)
			})
		})
	}
}

func TestASuccessorIsHandedTheHistoryAndNothingIsDeleted(t *testing.T) {
	for name, test := range map[string]struct {
		holder edits
		remote bool
	}{
		"with the record":                  {edits{applied, deleted}, true},
		"without the record, by an orphan": {edits{applied, deleted, orphaning}, false},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, func(t *testing.T, c *cluster) {
				holder := newSwitch("old", test.holder...)
				c.switches.Put(holder, newSwitch("new"))
				c.start()

				c.wantSteps("old", "finalizer")
				c.wantEvent("Normal Orphaned Handed over")
				successor, want := c.switches.Stored("new"), holder.Status
				if !test.remote {
					want.Remote = nil
				}
				if want.Status = successor.Status.Status; !reflect.DeepEqual(successor.Status, want) {
					t.Errorf("the successor's status is %+v, want %+v", successor.Status, want)
				}
				if !slices.Contains(successor.Finalizers, switchFinalizer) {
					t.Error("the successor has no finalizer")
				}
			})
		})
	}
}

func TestAHandOverWaitsWhileAWriteIsPending(t *testing.T) {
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

func TestOnlyAnOrphanGoesWithoutAHandOverThatKubernetesRefuses(t *testing.T) {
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
		nil, service.ErrRetry, service.ErrUnprobed, fmt.Errorf("%w: storing the status", service.ErrRetry), controller.ErrFinalized,
		service.Errorf(v1alpha1.ReasonChildNotReady, "its switch is still there"), service.Errorf(v1alpha1.ReasonDeleteFailed, "said once"),
	} {
		if got := deleteFailed(err); got != err { //nolint:errorlint // It must be the very same.
			t.Errorf("%v became %v", err, got)
		}
	}
}

func TestDeleteFailedNamesTheCauseAndTheWayOutAndKeepsRetryAfter(t *testing.T) {
	for _, err := range []error{
		errDown, service.Errorf(v1alpha1.ReasonServerNotReady, "not ready"), service.Errorf(v1alpha1.ReasonRejected, "refused"),
		&service.Error{Reason: v1alpha1.ReasonServerError, Message: "slow down", NotBefore: time.Unix(60, 0)},
	} {
		got, ok := errors.AsType[*service.Error](deleteFailed(err))
		if !ok || got.Reason != v1alpha1.ReasonDeleteFailed || !got.NotBefore.Equal(service.Classify(err).NotBefore) ||
			!strings.Contains(got.Message, err.Error()) || !strings.Contains(got.Message, "spec.deletionPolicy to Orphan") {
			t.Errorf("%v became %#v", err, got)
		}
	}
}
