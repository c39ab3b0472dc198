package refs

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Object is an object of any kind, reduced to what references, claims and conditions need. Each
// kind has a describe function that fills in the fields which apply to it.
type Object struct {
	// The controller fills in Object, Kind and Finalizer.
	metav1.Object
	Kind      string
	Finalizer string

	// A server and a binding give Status. The kinds that write to Terdut give Managed.
	Status  *v1alpha1.Status
	Managed *v1alpha1.ManagedStatus
	Suspend bool
	Policy  v1alpha1.DeletionPolicy

	// An object refers either to a server or to a team.
	Server string
	Team   *v1alpha1.TeamReference
	// OwnTeamID is set on a TerdutTeam, so that it shares the drift check of the team's objects.
	OwnTeamID int64
	// Grant is what a binding must allow in the object's namespace, if it needs a binding.
	Grant *Grant
	// Claim gives the name that only one object may have in its team, or on its server. It is nil
	// for a kind whose objects cannot collide.
	Claim func(clusterName string) string
	// Renames says that the claim can change, so the name in Terdut may not be the one in the spec.
	Renames bool

	// Secret is the Secret in the operator's namespace that the object reads.
	Secret string
	// MakesSecret and BorrowsSecret name a Secret with a webhook's URL, in the object's own namespace. The object that
	// makes such a Secret cannot be deleted while another borrows it.
	MakesSecret, BorrowsSecret string
	// Users are named by the spec or have been applied, and cannot be deleted while that lasts.
	// A change to a user in Mentions also enqueues the object, but holds up no deletion.
	Users, Mentions []string
	// IndexKeys are further keys under which the object is indexed, and so enqueued.
	IndexKeys []IndexKey

	// NoSuccessor says that no other object can come to want the resource, so its deletion need not wait for one.
	NoSuccessor bool

	// HasActive gives the object an Active condition.
	HasActive bool
	// ReadyAlias is a second condition that says the same as Ready.
	ReadyAlias string
}

// OnePerTeam is the Claim of a kind that has no name in Terdut, because a team has only one.
func OnePerTeam(string) string { return "" }

// String names the object in a message.
func (o Object) String() string { return o.Kind + " " + o.Key() }

// Key is the object's key in its cache and its queue.
func (o Object) Key() string { return cache.MetaObjectToName(o.Object).String() }

// TeamKey gives the key of the TerdutTeam that a reference in an object leads to.
func TeamKey(from metav1.Object, ref v1alpha1.TeamReference) string {
	return cmp.Or(ref.Namespace, from.GetNamespace()) + "/" + ref.Name
}

// teamKey is "" for an object that refers to a server.
func (o Object) teamKey() string {
	if o.Team == nil {
		return ""
	}
	return TeamKey(o.Object, *o.Team)
}

// Deleting says whether the object's deletion has been asked for.
func (o Object) Deleting() bool { return o.GetDeletionTimestamp() != nil }

// HasFinalizer says whether the object carries our finalizer.
func (o Object) HasFinalizer() bool { return slices.Contains(o.GetFinalizers(), o.Finalizer) }

// Observed says whether the status describes the present spec.
func (o Object) Observed() bool { return o.Status.ObservedGeneration == o.GetGeneration() }

// Orphans says whether deleting the object leaves Terdut as it is.
func (o Object) Orphans() bool { return o.Suspend || o.Policy != v1alpha1.DeletionPolicyDelete }

// Remote gives status.remote, or nil.
func (o Object) Remote() *v1alpha1.Remote {
	if o.Managed == nil {
		return nil
	}
	return o.Managed.Remote
}

// Previous gives status.previous.
func (o Object) Previous() []v1alpha1.Record {
	if o.Managed == nil {
		return nil
	}
	return o.Managed.Previous
}

// Places gives every place in Terdut that the object has a record of.
func (o Object) Places() (places []v1alpha1.Remote) {
	if remote := o.Remote(); remote != nil {
		places = append(places, *remote)
	}
	for _, previous := range o.Previous() {
		places = append(places, previous.Remote)
	}
	return places
}

// Ready gives the Ready condition, which is zero until it has been set.
func (o Object) Ready() metav1.Condition { return o.Condition(v1alpha1.ConditionReady) }

// Condition gives a condition, or a zero one.
func (o Object) Condition(conditionType string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(o.Status.Conditions, conditionType), &metav1.Condition{})
}
