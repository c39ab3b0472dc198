package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestObjectsRestoredFromABackupAdoptWhatTheyHad(t *testing.T) {
	all := newTroupe(t)
	all.applyAll()
	secrets := func() (objects []client.Object, data []map[string][]byte) {
		objects = all.list(t.Context(), &corev1.SecretList{}, all.namespace)
		for _, secret := range objects {
			secret.SetOwnerReferences(nil) // As backup tools do, since the owners get new UIDs.
			data = append(data, secret.(*corev1.Secret).Data)
		}
		return objects, data
	}
	backedUp, keys := secrets()
	everything := slices.Concat(backedUp, all.objects(), all.terdut.connection())

	all.stopOperator()
	all.lose(everything...)
	all.create(everything...)
	all.startOperator()

	all.awaitApplied()
	all.terdut.awaitChecks(2)
	all.terdut.expectWrites()
	_, keysNow := secrets()
	equal(t, "the generated Secrets", keysNow, keys)
}

func TestEverythingIsMadeAgainInAnEmptiedDatabase(t *testing.T) {
	all := newTroupe(t)
	all.apply(all.user("ada"))
	all.applyAll()

	all.terdut.Reset()
	all.awaitApplied()
	equal(t, "the number of teams", len(all.terdut.Snapshot().Teams), 2)
}

func TestAnIDThatHasComeToMeanSomethingElseIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, profile := range map[string]faketerdut.Profile{"with creation times": faketerdut.Full, "without": faketerdut.NoCreatedAt} {
		t.Run(name, func(t *testing.T) {
			all := newTroupe(t, withProfile(profile))
			all.applyAll()

			strangers := all.replaceDatabase(func() {})
			all.awaitApplied()
			now := all.terdut.Snapshot()
			equal(t, "the strangers' teams", now.Teams[:len(strangers.Teams)], strangers.Teams)
			equal(t, "the strangers", now.Users[:len(strangers.Users)], strangers.Users)
			all.terdut.takeWrites()

			all.edit(all.payments, func() { all.payments.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete })
			strangers = all.replaceDatabase(func() { all.delete(all.objects()...) })
			all.awaitGone(all.objects()...)
			// The team may have been made again while it was still in use, but then it has been deleted too.
			now = all.terdut.Snapshot()
			equal(t, "the teams", now.Teams, strangers.Teams)
			equal(t, "the users", now.Users, strangers.Users)
		})
	}
}

// replaceDatabase takes Terdut down, calls meanwhile, and brings it back with every id given to a stranger.
func (all *troupe) replaceDatabase(meanwhile func()) faketerdut.State {
	all.t.Helper()
	old := all.terdut.Snapshot()
	comeBack := all.terdut.goDown()
	defer comeBack()
	all.awaitReason(all.terdut.server, v1alpha1.ReasonUnreachable)
	meanwhile()
	all.terdut.awaitChecks(2)

	all.terdut.Reset()
	stranger := func(id int64) string { return fmt.Sprintf("%s-%d", byHand, id) }
	all.terdut.Edit(func(s *faketerdut.State) {
		for _, user := range old.Users {
			s.Users = append(s.Users, faketerdut.User{ID: user.ID, Username: stranger(user.ID), NtfyTopic: byHand})
		}
		user := s.Users[0].ID
		for _, was := range old.Teams {
			team := faketerdut.Team{ID: was.ID, Name: stranger(was.ID)}
			furnish(&team, user, day(1))
			team.Escalation.Levels = []faketerdut.Level{{TimeoutSeconds: 300, Targets: []faketerdut.Target{{Kind: "user", UserID: user}}}}
			if was.Name == "payments" { // It even has the same names under the same ids.
				team.Switches[0].ID, team.Switches[0].Name = was.Switches[0].ID, was.Switches[0].Name
				team.Integrations[0].ID, team.Integrations[0].Name = was.Integrations[0].ID, was.Integrations[0].Name
			}
			s.Teams = append(s.Teams, team)
		}
	})
	all.terdut.addUsers("ada")
	return all.terdut.Snapshot()
}

func TestOfTwoObjectsForOneThingOneOwnsItAndHandsItOver(t *testing.T) {
	forKinds(t, adoptable, func(t *testing.T, p *play) {
		p.applySubject()
		rival := p.manifest(p.world, "rival")
		rival.change()

		p.create(rival.object)
		p.awaitReason(rival.object, v1alpha1.ReasonConflict, p.object.GetName())
		p.await(rival.object, "to be Stalled", func() bool {
			return condition(rival.object, v1alpha1.ConditionStalled).Status == "True"
		})
		owner := p.object.GetResourceVersion()
		p.expectStill(p.applied)
		p.remove(rival.object)
		p.expect(p.applied)
		p.refresh(p.object)
		equal(t, "the owner's resource version", p.object.GetResourceVersion(), owner)

		// Moving a manifest is a rival's arrival, and then the owner's deletion.
		p.create(rival.object)
		p.awaitReason(rival.object, v1alpha1.ReasonConflict)
		p.remove(p.object)
		p.awaitReady(rival.object)
		p.expect(p.update.changed, p.update.writes)
	})
}

func TestATransferMakesNoDuplicateWhileTheOldOwnerLingers(t *testing.T) {
	forKinds(t, adoptable, func(_ *testing.T, p *play) {
		p.object.SetFinalizers([]string{"example.com/audit"})
		p.applySubject()
		heir := p.manifest(p.world, "heir").object
		p.create(heir)
		p.awaitReason(heir, v1alpha1.ReasonConflict)

		p.delete(p.object)
		p.awaitReady(heir)
		p.expect(p.applied)
	})
}

func TestWhereNobodyHoldsAThingYetTheOldestObjectGetsIt(t *testing.T) {
	all := newTroupe(t, withoutOperator)
	all.create(all.objects()...)
	// Creation times are whole seconds.
	last := all.subjects[len(all.subjects)-1].GetCreationTimestamp()
	all.eventually("the next second", func() bool { return time.Since(last.Time) > time.Second })
	var younger []client.Object
	for _, k := range kinds {
		if adoptable(k) {
			rival := k.manifest(all.world, "a-younger-"+k.name)
			rival.change()
			younger = append(younger, rival.object)
		}
	}
	all.create(younger...)

	all.startOperator()
	all.awaitApplied()
	for _, rival := range younger {
		all.awaitReason(rival, v1alpha1.ReasonConflict)
	}
}

func TestAFightWithAnotherClusterIsCalledOff(t *testing.T) {
	forKinds(t, updatable, func(t *testing.T, p *play) {
		p.applySubject()

		// The other cluster strikes after each read, so a repair is read back as good and then undone.
		makePeace := p.terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: p.update.read, Hook: func() { p.terdut.Edit(p.update.tamper) }})
		p.awaitReason(p.object, v1alpha1.ReasonConflict, "cluster")
		p.terdut.takeWrites()
		p.terdut.awaitReads(p.update.read, 3)
		p.terdut.expectWrites()

		makePeace()
		p.awaitReady(p.object)
		equal(t, "what Terdut holds", p.holds(), p.applied)
	})
}

func TestANamespaceThatMayNotUseATeamNeitherHarmsNorBlocksIt(t *testing.T) {
	all := newTroupe(t)
	outside := all.addNamespace("outside")
	var intruders []client.Object
	for _, k := range kinds {
		if inATeam(k) {
			intruder := k.manifest(all.world, k.name)
			intruder.object.SetNamespace(outside)
			k.teamRef(intruder).Namespace = all.namespace
			intruders = append(intruders, intruder.object)
		}
	}

	// They come first, and so would be the oldest claimants.
	all.apply(all.payments)
	all.create(intruders...)
	for _, intruder := range intruders {
		all.awaitReason(intruder, v1alpha1.ReasonNotAllowed, "allowedNamespaces")
	}
	all.create(all.subjects...)
	all.awaitApplied()
	all.terdut.takeWrites()

	all.remove(intruders...)
	all.terdut.expectWrites()

	// Nobody hands over to them, and the team does not wait for them.
	all.create(intruders...)
	for _, intruder := range intruders {
		all.awaitReason(intruder, v1alpha1.ReasonNotAllowed)
	}
	all.remove(all.objects()...)
	all.expectDeleted(anyKind)
}
