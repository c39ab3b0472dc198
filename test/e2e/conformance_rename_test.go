package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// teamFiles gives a TerdutTeam for the team payments and one object of each adoptable kind, all with the suffix.
func (w *world) teamFiles(namespace, suffix string, policy v1alpha1.DeletionPolicy) []client.Object {
	team := w.team("payments" + suffix)
	team.Namespace, team.Spec.Name, team.Spec.DeletionPolicy = namespace, "payments", policy
	objects := []client.Object{team}
	for _, k := range kinds {
		if !adoptable(k) {
			continue
		}
		s := k.manifest(w, k.name+suffix)
		if s.object.GetNamespace() != "" {
			s.object.SetNamespace(namespace)
		}
		if inATeam(k) {
			k.teamRef(s).Name = team.Name
		}
		objects = append(objects, s.object)
	}
	return objects
}

func TestARenameOrAMoveWritesNothingWhicheverComesFirst(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		move, pruneFirst bool
		policy           v1alpha1.DeletionPolicy
	}{
		"renamed, pruned first":  {false, true, v1alpha1.DeletionPolicyOrphan},
		"renamed, applied first": {false, false, v1alpha1.DeletionPolicyDelete},
		"moved, pruned first":    {true, true, v1alpha1.DeletionPolicyDelete},
		"moved, applied first":   {true, false, v1alpha1.DeletionPolicyOrphan},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, waitingForSuccessors(never), withoutDriftChecks, withUsers("ada", "grace"))
			namespace := w.namespace
			if c.move {
				namespace = w.addNamespace("new")
				w.apply(&v1alpha1.TerdutServerBinding{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "all"}, Spec: w.terdut.binding.Spec})
			}
			old, renamed := w.teamFiles(w.namespace, "", c.policy), w.teamFiles(namespace, "-2", c.policy)
			w.apply(old...)
			w.terdut.takeWrites()

			if c.pruneFirst {
				w.delete(old...)
				w.awaitReason(old[len(old)-1], v1alpha1.ReasonDeleting, "another object")
				w.create(renamed...)
			} else {
				w.create(renamed...)
				w.awaitReason(renamed[0], v1alpha1.ReasonConflict)
				w.remove(old[1:]...) // Their successors' TerdutTeam has yet to take over.
				w.delete(old[0])
			}
			w.awaitGone(old...)
			w.awaitReady(renamed...)
			w.terdut.expectWrites()
		})
	}
}

func TestAnEditOfTeamRefDeletesOnlyOnceTheNewTeamHasTheResource(t *testing.T) {
	forKinds(t, inATeam, func(t *testing.T, p *play) {
		alias, search := p.team("alias"), p.team("search")
		alias.Spec.TeamID = p.payments.Status.TeamID
		other := p.addBackend("other")
		abroad := p.team("abroad")
		abroad.Spec.ServerRef = other.ref()
		p.create(other.connection()...)
		p.apply(alias, search, abroad)
		p.terdut.takeWrites()
		other.takeWrites()
		p.applySubject()
		referTo := func(name string) { p.edit(p.object, func() { p.teamRef(p.subject).Name = name }) }

		referTo("alias")
		p.awaitReady(p.object)
		referTo("paymnets")
		p.awaitReason(p.object, v1alpha1.ReasonTeamNotFound, "paymnets")
		referTo("abroad")
		p.awaitReason(p.object, v1alpha1.ReasonInvalidSpec, other.server.Name)
		p.expect(p.applied)
		other.expectWrites()

		relent := p.terdut.Inject(onWrite(p.creates, faketerdut.Fault{Status: http.StatusBadRequest}))
		referTo("search")
		p.awaitReason(p.object, v1alpha1.ReasonRejected)
		equal(t, "what payments holds", p.holds(), p.applied)
		relent()
		p.awaitReady(p.object)
		equal(t, "what search holds", p.heldBy("search"), p.applied)
		p.awaitOldTeamCleared()
	})
}

// heldBy is holds for another team than payments.
func (p *play) heldBy(team string) []string {
	state := p.terdut.Snapshot()
	state.Teams = []faketerdut.Team{*state.Team(team)}
	state.Teams[0].Name = "payments"
	return p.held(state)
}

func (p *play) awaitOldTeamCleared() {
	p.t.Helper()
	if source, ok := p.object.(*v1alpha1.TerdutAlertSource); ok {
		equal(p.t, "the old key", p.holds(), p.applied)
		p.skipReloadTime(source)
	}
	p.await(p.object, "to have left the old team", func() bool { return len(managedStatusOf(p.object).Previous) == 0 })
	equal(p.t, "what payments holds", p.holds(), nil)
}

// skipReloadTime checks that a source's previous key has nearly ten minutes left, and makes it due.
func (w *world) skipReloadTime(source *v1alpha1.TerdutAlertSource) {
	w.t.Helper()
	w.editStatus(source, func() {
		if left := time.Until(source.Status.Previous[0].DeleteAt.Time); left < 9*time.Minute {
			w.t.Errorf("the old key has only %s left", left)
		}
		source.Status.Previous[0].DeleteAt = metav1.Now()
	})
}

func TestASourceRestoredIntoAnotherNamespaceTakesItsChildrenBack(t *testing.T) {
	w := newWorld(t)
	f, elsewhere := w.readyFamily(), w.addNamespace("restored")
	team := w.team("payments")
	w.edit(team, func() { team.Spec.AllowedNamespaces = []string{elsewhere} })

	f.source.Spec.TeamRef.Namespace, f.deadman.Spec.TeamRef.Namespace = w.namespace, w.namespace
	for _, object := range slices.Concat(f.children(), []client.Object{f.source}) {
		object.SetNamespace(elsewhere)
		object.SetOwnerReferences(nil)
		w.create(object)
	}
	w.awaitReady(f.source)
	w.refresh(f.secret)
	equal(t, "the URL in its Secret", f.url(), w.terdut.webhookURLs()[1])
}
