package e2e

import (
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestSwitchesWorkOnAServerThatHasOnlyTheirRoutes(t *testing.T) {
	w := newWorld(t, withProfile(faketerdut.SwitchesOnly))
	byName, wrongID, team := w.team("by-name"), w.team("wrong-id"), w.team("payments")
	wrongID.Spec.TeamID = 99
	team.Spec.TeamID, team.Spec.DeletionPolicy = w.terdut.addTeam("payments"), v1alpha1.DeletionPolicyDelete
	watchdog := w.deadmanSwitch("payments", "watchdog")

	w.create(byName, wrongID)
	w.awaitReason(byName, v1alpha1.ReasonUnsupported, "teamID")
	w.awaitReason(wrongID, v1alpha1.ReasonTeamNotFound, "team not found")

	w.apply(team, watchdog)
	w.edit(watchdog, func() { watchdog.Spec.Timeout = "1h" })
	w.awaitReady(watchdog)
	equal(t, "the timeout", w.terdut.team("payments").Switches[0].TimeoutSeconds, 3600)

	// A team that is only referred to stays, whatever the policy.
	w.remove(team, watchdog, byName, wrongID)
	w.terdut.expectWrites("POST /api/teams/1/deadman/switches", "PUT /api/teams/1/deadman/switches/1", "DELETE /api/teams/1/deadman/switches/1")
}

func TestATeamIDIsPinnedToTheTeamThatItFirstMeant(t *testing.T) {
	w := newWorld(t)
	team, watchdog := w.team("payments"), w.deadmanSwitch("payments", "watchdog")
	team.Spec.TeamID = w.terdut.addTeam("payments")
	w.apply(team, watchdog)
	w.terdut.expectWrites("POST /api/teams/1/deadman/switches")

	w.terdut.Edit(func(s *faketerdut.State) { s.Teams[0].Name = "renamed" })
	w.awaitReason(team, v1alpha1.ReasonApplied, "renamed")

	comeBack := w.terdut.goDown()
	w.awaitReason(w.terdut.server, v1alpha1.ReasonUnreachable)
	w.terdut.awaitChecks(2)
	w.terdut.Reset()
	equal(t, "the stranger's id", w.terdut.addTeam("strangers"), team.Spec.TeamID)
	comeBack()
	w.awaitReason(team, v1alpha1.ReasonConflict, "strangers")
	w.awaitReason(watchdog, v1alpha1.ReasonTeamNotReady)

	w.terdut.expectWrites()

	// The message's advice can be followed without deleting the switch.
	w.remove(team)
	right := w.team("payments")
	right.Spec.TeamID = w.terdut.addTeam("payments")
	w.apply(right)
	w.awaitReady(watchdog)
	w.terdut.expectWrites("POST /api/teams/2/deadman/switches")
}

func TestRenamingATeamKeepsItsIDAndWhatItHolds(t *testing.T) {
	t.Parallel()
	for name, profile := range map[string]faketerdut.Profile{"with creation times": faketerdut.Full, "without": faketerdut.NoCreatedAt} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withProfile(profile))
			team, watchdog := w.team("payments"), w.deadmanSwitch("payments", "watchdog")
			w.apply(team, watchdog)
			w.terdut.addTeam("taken")
			w.terdut.takeWrites()

			w.edit(team, func() { team.Spec.Name = " Платежи\n" })
			w.awaitReady(team)
			w.terdut.awaitReads(switchesRoute, 2)
			w.awaitReady(watchdog)
			equal(t, "status.teamID", team.Status.TeamID, w.terdut.team("Платежи").ID)
			w.terdut.expectWrites("PUT /api/teams/1")

			// A name that another team has is no reason to move there.
			w.edit(team, func() { team.Spec.Name = "taken" })
			w.await(team, "to stall", func() bool { return condition(team, v1alpha1.ConditionStalled).Status == "True" })
			equal(t, "status.teamID", team.Status.TeamID, 1)

			w.remove(watchdog)
			equal(t, "the switches", w.terdut.team("Платежи").Switches, nil)
		})
	}
}

func TestAnotherNamespaceNeedsTheTeamsLeaveButNoBinding(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	team := w.readyTeam("payments")
	guest := w.deadmanSwitch("payments", "watchdog")
	guest.Namespace, guest.Spec.TeamRef.Namespace = w.addNamespace("pay-eu"), w.namespace
	w.create(guest)
	w.awaitReason(guest, v1alpha1.ReasonNotAllowed, guest.Namespace)

	w.edit(team, func() { team.Spec.AllowedNamespaces = []string{w.namespace + "-pay-*"} })
	w.awaitReady(guest)
	equal(t, "the switch's name", w.terdut.team("payments").Switches[0].Name, guest.Namespace+"/watchdog")
	w.terdut.expectWrites("POST /api/teams/1/deadman/switches")

	w.edit(team, func() { team.Spec.AllowedNamespaces = nil })
	w.awaitReason(guest, v1alpha1.ReasonNotAllowed)
	w.edit(guest, func() { guest.Spec.Timeout = "1w" })
	w.awaitReason(guest, v1alpha1.ReasonNotAllowed)
	w.terdut.expectWrites()
}

func TestAMissingMemberStopsNoSwitch(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	team := w.team("payments")
	team.Spec.Members = []v1alpha1.Member{{Username: "bob"}}
	w.create(team)

	w.apply(w.deadmanSwitch("payments", "watchdog"))
	w.awaitReason(team, v1alpha1.ReasonMissingUsers, "bob")
}
