package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// removeUser deletes a user by hand, and with them their places in the team payments.
func (b *backend) removeUser(name string) {
	b.Edit(func(s *faketerdut.State) {
		id, team := s.User(name).ID, payments(*s)
		s.Users = slices.DeleteFunc(s.Users, func(u faketerdut.User) bool { return u.ID == id })
		team.Members = slices.DeleteFunc(team.Members, func(m faketerdut.Member) bool { return m.UserID == id })
		team.Schedule = slices.DeleteFunc(team.Schedule, func(shift faketerdut.Shift) bool { return shift.UserID == id })
		for i, level := range team.Escalation.Levels {
			team.Escalation.Levels[i].Targets = slices.DeleteFunc(level.Targets, func(t faketerdut.Target) bool { return t.UserID == id })
		}
	})
}

func TestSomeoneWhoseNameDiffersOnlyInCaseNeverStandsInForARemovedUser(t *testing.T) {
	t.Parallel()
	for name, hasObject := range map[string]bool{"with a TerdutUser": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withUsers("ada", "Ada", "grace"))
			namesake := *w.terdut.Snapshot().User("Ada")
			if hasObject {
				w.apply(w.user("ada"))
			}
			w.apply(w.crew("payments", "ada", "grace").objects()...)
			expectUntouched := func() {
				t.Helper()
				w.terdut.awaitChecks(4)
				equal(t, "Ada", w.terdut.Snapshot().User("Ada"), &namesake)
				places := slices.Concat(w.terdut.members(), w.terdut.ladder(), w.terdut.rota(0, 6))
				equal(t, "Ada's places", slices.DeleteFunc(places, func(place string) bool { return !strings.Contains(place, "Ada") }), nil)
			}

			w.terdut.removeUser("ada")
			expectUntouched()
			w.restartOperator()
			expectUntouched()
		})
	}
}

func TestASourceHasAWorkingKeyAfterTheEndpointWentToAnotherServerAndBack(t *testing.T) {
	t.Parallel()
	for name, profile := range map[string]faketerdut.Profile{"with creation times": faketerdut.Full, "without": faketerdut.NoCreatedAt} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withProfile(profile))
			home, away, server := w.terdut, w.addBackend("away"), w.terdut.server
			f := familyOf(w.alertSource("payments", "prometheus"))
			w.create(away.secret)
			w.apply(w.team("payments"), f.source)
			first := home.webhookURLs()[0]

			for _, to := range []*backend{away, home} {
				w.edit(server, func() { server.Spec.Endpoint, server.Spec.APIKeySecretRef.Name = to.url, to.secret.Name })
				w.await(f.secret, "to hold a key of "+to.server.Name, func() bool { return slices.Contains(to.webhookURLs(), f.url()) })
				w.awaitReady(f.source)
			}

			home.awaitChecks(3)
			w.refresh(f.secret)
			sendWebhook(t, f.url(), map[string]string{"alertname": "New"})
			// Alertmanager may still hold the first key.
			sendWebhook(t, first, map[string]string{"alertname": "Old"})
		})
	}
}

func TestTheUserWhoOwnsTheAPIKeyIsNotDeleted(t *testing.T) {
	w := newWorld(t, withUsers("ada"))
	w.terdut.Edit(func(s *faketerdut.State) { s.User("ada").OwnsKey = true })
	ada := w.user("ada")
	ada.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
	w.apply(ada)

	w.delete(ada)
	w.awaitReason(ada, v1alpha1.ReasonDeleteFailed, "API key")
	w.terdut.expectWrites()

	w.edit(ada, func() { ada.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan })
	w.awaitGone(ada)
	w.terdut.expectWrites()
}
