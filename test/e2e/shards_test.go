package e2e

import (
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestTwoControllerNamesLeadAtOnceAndSplitTheServersOfOneNamespace(t *testing.T) {
	w := newWorld(t, withoutOperator)
	east, west := w.terdut, w.addBackend("west")
	west.server.Spec.ControllerName += "-west"
	w.create(west.connection()...)
	eastern, western := w.startReplica(), w.startReplica("--controller-name", west.server.Spec.ControllerName)
	w.awaitLeader(eastern)
	w.awaitLeader(western)
	if eastern.lease.Name == western.lease.Name {
		t.Fatalf("both hold the Lease %s", eastern.lease.Name)
	}

	// What leads to no server is the default operator's, until its team says whose it is.
	eastSwitch, westSource := w.deadmanSwitch("payments", "watchdog"), w.family("search", "prometheus")
	w.create(eastSwitch, westSource.source)
	w.awaitReason(eastSwitch, v1alpha1.ReasonTeamNotFound)
	w.awaitReason(westSource.source, v1alpha1.ReasonTeamNotFound)
	search := w.team("search")
	search.Spec.ServerRef = west.ref()
	w.apply(w.team("payments"), search)
	w.awaitReady(eastSwitch, westSource.source, westSource.deadman)

	east.expectRoutes("POST "+teamsRoute, createSwitch)
	west.expectRoutes("POST "+teamsRoute, createIntegration, createSwitch)
	equal(t, "whose the generated switch is", westSource.deadman.Status.Remote.ControllerName, west.server.Spec.ControllerName)
	for r, own := range map[*replica]*backend{eastern: east, western: west} {
		metrics := w.scrape(r.Operator)
		equal(t, "the switches that an instance counts", metrics[`managed_resources{kind="TerdutDeadmanSwitch"}`], 1)
		for series := range metrics.named("api_requests_total") {
			if !strings.Contains(series, `server="`+own.server.Name+`"`) {
				t.Errorf("the instance for %s has %s", own.server.Name, series)
			}
		}
	}

	// Neither stands in for the other, not even for a deletion.
	western.Kill()
	w.delete(westSource.source)
	w.remove(eastSwitch)
	east.awaitChecks(2)
	east.expectRoutes(deleteSwitch)
	west.expectWrites()
	w.refresh(westSource.source)

	w.startOperator("--controller-name", west.server.Spec.ControllerName)
	w.awaitGone(westSource.source)
	west.expectRoutes(deleteSwitch, deleteIntegration)
}
