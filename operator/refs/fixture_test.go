package refs

import (
	"cmp"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

const (
	kindSwitch = "TerdutDeadmanSwitch"
	kindLadder = "TerdutEscalationRule"
	finalizer  = "test"
	// paymentsID is the id in Terdut of the fixture's team.
	paymentsID = 7
)

// fixture is a graph with the server main, which the namespace pay is bound to, and the team
// pay/payments, which has been applied and allows the namespace shop.
type fixture struct {
	*testing.T
	*Graph
	main, binding, payments Object

	pending  map[string]bool
	enqueued map[string]time.Duration
	created  time.Time
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, Graph: &Graph{}, pending: map[string]bool{}, enqueued: map[string]time.Duration{}}
	for _, kind := range []string{KindServer, KindBinding, KindTeam, KindUser, kindSwitch, kindLadder} {
		if err := Register(f.Graph, kind, cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{}), describe, queue{f, kind}); err != nil {
			t.Fatal(err)
		}
	}
	f.main, f.binding = f.server("main", "https://terdut.example.com"), f.bind("pay", "main")
	f.payments = f.team("pay/payments", "main", holding(paymentsID, "payments"))
	return f
}

type queue struct {
	f    *fixture
	kind string
}

func (q queue) EnqueueAfter(key string, delay time.Duration) { q.f.enqueued[q.kind+" "+key] = delay }
func (q queue) StatusNotCached(obj Object) bool              { return q.f.pending[obj.Key()] }

// describe stands in for the describe functions of package operator, which imports this one.
func describe(item metav1.Object) (o Object) {
	named := func(name v1alpha1.Name) func(string) string { return func(string) string { return name.String() } }
	switch obj := item.(type) {
	case *v1alpha1.TerdutServer:
		o = Object{Status: &obj.Status, Server: obj.Name}
	case *v1alpha1.TerdutServerBinding:
		server := obj.Spec.ServerRef.Name
		o = Object{Status: &obj.Status, Server: server, IndexKeys: []IndexKey{ByBinding(obj.Namespace, server)}}
	case *v1alpha1.TerdutTeam:
		o = Object{Managed: &obj.Status.ManagedStatus, Policy: obj.Spec.DeletionPolicy, Server: obj.Spec.ServerRef.Name, Grant: &Grant{TeamID: obj.Spec.TeamID}}
		if obj.Spec.TeamID == 0 {
			o.Claim, o.Renames, o.Grant.TeamNames = named(v1alpha1.Name(obj.Name)), true, []string{obj.Name}
		}
	case *v1alpha1.TerdutUser:
		o = Object{
			Managed: &obj.Status.ManagedStatus, Policy: obj.Spec.DeletionPolicy, Server: obj.Spec.ServerRef.Name,
			Claim: named(obj.Spec.Username), Mentions: []string{obj.Spec.Username.String()},
		}
	case *v1alpha1.TerdutDeadmanSwitch:
		o = Object{Managed: &obj.Status.ManagedStatus, Team: &obj.Spec.TeamRef, Claim: named(obj.Spec.Name), Renames: true}
	case *v1alpha1.TerdutEscalationRule:
		o = Object{Managed: &obj.Status.ManagedStatus, Team: &obj.Spec.TeamRef, Claim: OnePerTeam, Users: obj.Status.LastApplied.Usernames}
	}
	if o.Managed != nil {
		o.Status = &o.Managed.Status
	}
	o.Object, o.Kind, o.Finalizer = item, reflect.TypeOf(item).Elem().Name(), finalizer
	o.Policy = cmp.Or(o.Policy, v1alpha1.DeletionPolicyDelete)
	return o
}

// add caches an object that is younger than all before it.
func (f *fixture) add(key string, item metav1.Object, edits ...edit) Object {
	name, _ := cache.ParseObjectName(key)
	f.created = f.created.Add(time.Minute)
	item.SetNamespace(name.Namespace)
	item.SetName(name.Name)
	item.SetCreationTimestamp(metav1.NewTime(f.created))
	item.SetUID(types.UID(f.created.String()))
	item.SetFinalizers([]string{finalizer})
	return f.update(describe(item), edits...)
}

// update changes an object in place. It leaves the cache meanwhile, so that its index keys follow.
func (f *fixture) update(obj Object, edits ...edit) Object {
	f.remove(obj)
	for _, edit := range edits {
		edit(obj)
	}
	if err := f.kinds[obj.Kind].indexer.Add(obj.Object); err != nil {
		f.Fatal(err)
	}
	return describe(obj.Object)
}

func (f *fixture) remove(obj Object) {
	if err := f.kinds[obj.Kind].indexer.Delete(obj.Object); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) server(name, endpoint string) Object {
	return f.add(name, &v1alpha1.TerdutServer{Spec: v1alpha1.TerdutServerSpec{Endpoint: endpoint}})
}

func (f *fixture) bind(namespace, server string, teams ...v1alpha1.Name) Object {
	return f.add(namespace+"/"+server, &v1alpha1.TerdutServerBinding{Spec: v1alpha1.TerdutServerBindingSpec{
		ServerRef: v1alpha1.ServerReference{Name: server}, TeamNames: teams,
	}})
}

func (f *fixture) team(key, server string, edits ...edit) Object {
	return f.add(key, &v1alpha1.TerdutTeam{Spec: v1alpha1.TerdutTeamSpec{
		ServerRef: v1alpha1.ServerReference{Name: server}, AllowedNamespaces: []string{"shop"},
	}}, edits...)
}

// ada adds an object for the user ada on the server main.
func (f *fixture) ada(key string, edits ...edit) Object {
	return f.add(key, &v1alpha1.TerdutUser{Spec: v1alpha1.TerdutUserSpec{ServerRef: v1alpha1.ServerReference{Name: "main"}, Username: "ada"}}, edits...)
}

// backup adds an object for the switch backup in pay/payments.
func (f *fixture) backup(key string, edits ...edit) Object {
	return f.add(key, &v1alpha1.TerdutDeadmanSwitch{Spec: v1alpha1.TerdutDeadmanSwitchSpec{
		TeamRef: v1alpha1.TeamReference{Namespace: "pay", Name: "payments"}, Name: "backup",
	}}, edits...)
}

// ladder adds a ladder of pay/payments that pages a user.
func (f *fixture) ladder(key, username string, edits ...edit) Object {
	obj := &v1alpha1.TerdutEscalationRule{Spec: v1alpha1.TerdutEscalationRuleSpec{TeamRef: v1alpha1.TeamReference{Namespace: "pay", Name: "payments"}}}
	obj.Status.LastApplied = &v1alpha1.AppliedEscalation{Usernames: []string{username}}
	return f.add(key, obj, edits...)
}

type edit func(Object)

// holding gives the object a status.remote on the server main.
func holding(id int64, name string) edit {
	return func(o Object) {
		o.Managed.Remote = &v1alpha1.Remote{Server: "main", Identity: v1alpha1.Identity{ID: id, Name: name}}
		if o.Team != nil {
			o.Managed.Remote.Team = v1alpha1.Identity{ID: paymentsID, Name: "payments"}
		}
	}
}

func appliedOn(server string) edit { return func(o Object) { o.Managed.Remote.Server = server } }
func inTeam(name string) edit      { return func(o Object) { o.Team.Name = name } }
func deleting(o Object)            { o.SetDeletionTimestamp(new(metav1.Now())) }
func finalized(o Object)           { deleting(o); o.SetFinalizers(nil) }

func reporting(reason string) edit {
	return func(o Object) {
		o.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}}
	}
}

func orphaning(o Object) {
	switch obj := o.Object.(type) {
	case *v1alpha1.TerdutTeam:
		obj.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
	case *v1alpha1.TerdutUser:
		obj.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
	}
}

func (f *fixture) acquire(obj Object) error { return f.Acquire(obj, f.Resolve(obj)) }

// expect checks how "Reason: message" begins. An empty want stands for no error, and "Retry" for converge.ErrRetry.
func (f *fixture) expect(err error, want string) {
	f.Helper()
	got := ""
	if errors.Is(err, converge.ErrRetry) {
		got = "Retry"
	} else if err != nil {
		got = converge.Classify(err).Reason + ": " + err.Error()
	}
	if !strings.HasPrefix(got, want) || want == "" && got != "" {
		f.Errorf("got %q, want %q", got, want)
	}
}
