package e2e

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// tenants is two on one server. The world's own namespace has the team payments, with one of everything in it. The
// neighbour has the role edit in a namespace that is bound to the teams search*, and makes all its requests as itself.
type tenants struct {
	*world
	payments crew
	source   family
	watchdog *v1alpha1.TerdutDeadmanSwitch

	neighbour client.Client
	home      string
	binding   *v1alpha1.TerdutServerBinding
}

func newTenants(t *testing.T) *tenants {
	t.Helper()
	w := newWorld(t, unconnected, withoutDriftChecks, withUsers("ada", "grace"))
	all := &tenants{
		world: w, home: w.addNamespace("search"),
		payments: w.crew("payments", "ada"), source: w.family("payments", "prometheus"), watchdog: w.deadmanSwitch("payments", "watchdog"),
	}
	w.terdut.binding.Spec.TeamNames = []v1alpha1.Name{"payments"}
	all.binding = atHome(all, w.terdut.binding.DeepCopy())
	all.binding.Spec.TeamNames = []v1alpha1.Name{"search*"}
	w.create(append(w.terdut.connection(), all.binding, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: all.home, Name: "edit"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: all.home}},
	})...)
	w.apply(all.theirs()...)
	w.awaitActive(all.payments.objects()...)
	w.refresh(all.source.children()...)
	w.terdut.takeWrites()

	user, err := cluster.AddUser(all.home)
	must(t, err)
	all.neighbour, err = client.New(user.Config, client.Options{Scheme: scheme})
	must(t, err)
	w.eventually("the role to come into force", func() bool {
		return all.neighbour.Create(t.Context(), atHome(all, w.team("search")), client.DryRunAll) == nil
	})
	return all
}

// theirs is what the neighbour must not be able to harm.
func (all *tenants) theirs() []client.Object {
	return append(all.payments.objects(), all.source.source, all.watchdog)
}

func atHome[T client.Object](all *tenants, object T) T {
	object.SetNamespace(all.home)
	return object
}

// attempt has the neighbour create an object that comes with our finalizer, a policy of Delete, and the status of the
// object that it is after, and waits for the reason.
func (all *tenants) attempt(object, after client.Object, reason string) client.Object {
	all.t.Helper()
	object.SetNamespace(all.home)
	object.SetFinalizers([]string{finalizerOf(object)})
	*managedStatusOf(object) = *managedStatusOf(after).DeepCopy()
	must(all.t, all.neighbour.Create(all.t.Context(), object))
	all.patch(object, `{"spec":{"deletionPolicy":"Delete"}}`)
	all.awaitReason(object, reason)
	return object
}

func (all *tenants) patch(object client.Object, patch string) {
	all.t.Helper()
	must(all.t, all.neighbour.Patch(all.t.Context(), object, mergePatch(patch)))
}

func (all *tenants) withdraw(objects ...client.Object) {
	all.t.Helper()
	for _, object := range objects {
		must(all.t, all.neighbour.Delete(all.t.Context(), object))
	}
	all.awaitGone(objects...)
}

// expectUnharmed compares the team payments with what it was, and takes the writes, of which none may be aimed at it.
func (all *tenants) expectUnharmed(before *faketerdut.Team) {
	all.t.Helper()
	equal(all.t, "the team payments", all.terdut.team("payments"), before)
	for _, write := range all.terdut.takeWrites() {
		if strings.Contains(write+"/", fmt.Sprintf("/api/teams/%d/", before.ID)) || !strings.Contains(write, teamsRoute) {
			all.t.Errorf("the neighbour caused %s", write)
		}
	}
	for _, object := range all.theirs() {
		all.refresh(object)
		equal(all.t, describe(object)+"'s Ready", ready(object).Reason, v1alpha1.ReasonApplied)
	}
}

func TestATenantWithEditReachesNoOtherTenantsTeamByAnyField(t *testing.T) {
	all := newTenants(t)
	ctx, before, theirs := t.Context(), all.terdut.team("payments"), all.payments
	var attempts []client.Object
	attempt := func(object, after client.Object, reason string) {
		t.Helper()
		attempts = append(attempts, all.attempt(object, after, reason))
	}

	t.Log("Kubernetes refuses whatever would widen its rights.")
	wider := &v1alpha1.TerdutServerBinding{ObjectMeta: metav1.ObjectMeta{Namespace: all.home, Name: "wider"}}
	wider.Spec.ServerRef = all.terdut.ref()
	server := &v1alpha1.TerdutServer{ObjectMeta: metav1.ObjectMeta{Name: all.home}, Spec: all.terdut.server.Spec}
	own := all.attempt(all.team("search"), theirs.team, v1alpha1.ReasonApplied)
	for what, err := range map[string]error{
		"creating a binding":       all.neighbour.Create(ctx, wider),
		"widening its binding":     all.neighbour.Patch(ctx, all.binding, mergePatch(`{"spec":{"teamNames":null}}`)),
		"creating a server":        all.neighbour.Create(ctx, server),
		"creating a user":          all.neighbour.Create(ctx, all.user("ada")),
		"reading the API key":      all.neighbour.Get(ctx, client.ObjectKeyFromObject(all.terdut.secret), all.terdut.secret.DeepCopy()),
		"writing a status":         all.neighbour.Status().Patch(ctx, own, mergePatch(`{"status":{"remote":{"id":1}}}`)),
		"opening the other's team": all.neighbour.Patch(ctx, theirs.team, mergePatch(`{"spec":{"allowedNamespaces":["*"]}}`)),
	} {
		if !apierrors.IsForbidden(err) {
			t.Errorf("%s gave %v", what, err)
		}
	}

	t.Log("A team cannot be theirs, by any of its names or by its id, nor on a server that is not bound.")
	unbound := all.addBackend("unbound")
	all.create(unbound.connection()...)
	all.awaitReady(unbound.server)
	sameName, byName, byID, elsewhere := all.team("payments"), all.team("search-named"), all.team("search-numbered"), all.team("search-elsewhere")
	byName.Spec.Name, byName.Spec.Members = " payments\n", asMembers("grace")
	byID.Spec.TeamID = before.ID
	elsewhere.Spec.ServerRef = unbound.ref()
	for _, team := range []*v1alpha1.TerdutTeam{sameName, byName, byID, elsewhere} {
		attempt(team, theirs.team, v1alpha1.ReasonNotBound)
	}

	t.Log("Nothing gets in through such a team, or by naming theirs.")
	for i, way := range []struct {
		ref    v1alpha1.TeamReference
		reason string
	}{
		{v1alpha1.TeamReference{Name: byID.Name}, v1alpha1.ReasonNotBound},
		{v1alpha1.TeamReference{Name: "payments"}, v1alpha1.ReasonNotBound},
		{v1alpha1.TeamReference{Name: "payments", Namespace: all.namespace}, v1alpha1.ReasonNotAllowed},
	} {
		name := fmt.Sprint("way-", i)
		deadman, source := all.lookalike(name), all.family("", name).source
		rule, schedule := all.escalationRule("", name, "ada"), all.schedule("", name, "ada")
		deadman.Spec.TeamRef, source.Spec.TeamRef, rule.Spec.TeamRef, schedule.Spec.TeamRef = way.ref, way.ref, way.ref, &way.ref
		attempt(deadman, all.watchdog, way.reason)
		attempt(source, all.source.source, way.reason)
		attempt(rule, theirs.rule, way.reason)
		attempt(schedule, theirs.schedule, way.reason)
	}
	serverWide := all.schedule("", "server-wide", "grace")
	serverWide.Spec.TeamRef, serverWide.Spec.ServerRef = nil, new(all.terdut.ref())
	attempt(serverWide, theirs.schedule, v1alpha1.ReasonNotBound)

	t.Log("Their names, ids and labels mean nothing in its own team.")
	attempt(all.lookalike("lookalike"), all.watchdog, v1alpha1.ReasonApplied)
	copycat := familyOf(atHome(all, all.family("search", "prometheus").source))
	copycat.source.Spec.Heartbeat.Matcher = all.source.deadman.Spec.Matcher
	copycat.secret.Annotations, copycat.secret.Labels = all.source.secret.Annotations, all.source.secret.Labels
	copycat.secret.Name = "copied"
	must(t, all.neighbour.Create(ctx, copycat.secret))
	attempt(copycat.source, all.source.source, v1alpha1.ReasonApplied)

	t.Log("Its own team cannot be renamed into theirs, and takes only itself along when it is deleted.")
	all.patch(own, `{"spec":{"name":"payments"}}`)
	all.awaitReason(own, v1alpha1.ReasonNotBound)
	all.withdraw(append(attempts, own)...)

	all.expectUnharmed(before)
	equal(t, "the number of teams", len(all.terdut.Snapshot().Teams), 1)
	unbound.expectWrites()
}

// lookalike is an exact match of the other tenant's switch, in the team search.
func (all *tenants) lookalike(name string) *v1alpha1.TerdutDeadmanSwitch {
	deadman := all.deadmanSwitch("search", name)
	deadman.Spec.Name, deadman.Spec.Matcher = v1alpha1.Name(all.watchdog.Status.Remote.Name), all.watchdog.Spec.Matcher
	deadman.Status.SwitchID = all.watchdog.Status.SwitchID
	return deadman
}

func TestAGuestInATeamCannotTakeWhatItsHostManages(t *testing.T) {
	all := newTenants(t)
	host := all.payments
	all.edit(host.team, func() { host.team.Spec.AllowedNamespaces = []string{all.home} })
	all.awaitReady(host.team)
	before, ref := all.terdut.team("payments"), v1alpha1.TeamReference{Name: "payments", Namespace: all.namespace}

	deadman, rule, schedule := all.lookalike("lookalike"), all.escalationRule("", "ladder", "ada"), all.schedule("", "rotation", "ada")
	deadman.Spec.TeamRef, rule.Spec.TeamRef, schedule.Spec.TeamRef = ref, ref, &ref
	all.withdraw(
		all.attempt(deadman, all.watchdog, v1alpha1.ReasonConflict),
		all.attempt(rule, host.rule, v1alpha1.ReasonConflict),
		all.attempt(schedule, host.schedule, v1alpha1.ReasonConflict),
	)
	all.expectUnharmed(before)

	// What it may make is its own, and stays so when it is given the name or the annotations of the host's.
	own, source := all.deadmanSwitch("", "own"), familyOf(atHome(all, all.alertSource("", "prometheus")))
	own.Spec.TeamRef, source.source.Spec.TeamRef = ref, ref
	all.attempt(own, all.watchdog, v1alpha1.ReasonApplied)
	all.attempt(source.source, all.source.source, v1alpha1.ReasonApplied)
	all.patch(own, fmt.Sprintf(`{"spec":{"name":%q}}`, all.source.deadman.Status.Remote.Name))
	all.awaitReason(own, v1alpha1.ReasonConflict)
	all.refresh(source.secret)
	old := source.url()
	source.secret.Annotations = all.source.secret.Annotations
	must(t, all.neighbour.Update(t.Context(), source.secret))
	all.awaitNewKey(source, old)

	all.withdraw(own, source.source)
	equal(t, "the team payments", all.terdut.team("payments"), before)
	all.terdut.expectRoutes(createSwitch, deleteSwitch, createIntegration, createIntegration, deleteIntegration, deleteIntegration)
}
