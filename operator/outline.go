package operator

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// outline is an object of any kind, as far as references, claims and wake-ups care. A kind fills
// in what it has, in describe.go.
type outline struct {
	// The controller fills in these three.
	metav1.Object
	kind      anyKind
	finalizer string

	// A server and a binding give status; the kinds that write to Terdut give managed.
	status  *v1alpha1.Status
	managed *v1alpha1.ManagedStatus
	suspend bool
	policy  v1alpha1.DeletionPolicy

	// An object hangs off either a server or a team.
	server string
	team   *v1alpha1.TeamReference
	// ownTeamID is set on a team, whose drift check falls with those of its objects.
	ownTeamID int64
	// grant is what its namespace needs a binding for, if anything.
	grant *grant

	// claim gives the name that only one object may have in its team, or on its server. It is
	// nil for a kind that needs no owner.
	claim func(clusterName string) string
	// renames says that the claim can change, so that what the object holds may not be what it wants.
	renames bool

	// secret is the Secret of the operator's namespace that it reads.
	secret string
	// people are the users that it names or has applied, and bystanders those whom it only reports on.
	people, bystanders []string
	// more are further topics that wake it.
	more []topic

	hasActivity bool
	// readyAlias is a second condition that says the same as Ready.
	readyAlias string
}

// String names the object in a message.
func (o outline) String() string { return o.kind.kindName() + " " + o.key() }

func (o outline) key() string { return cache.MetaObjectToName(o.Object).String() }

func (o outline) teamKey() string { return teamKey(o, *o.team) }

func teamKey(from metav1.Object, ref v1alpha1.TeamReference) string {
	return cmp.Or(ref.Namespace, from.GetNamespace()) + "/" + ref.Name
}

func (o outline) deleting() bool { return o.GetDeletionTimestamp() != nil }

func (o outline) finalized() bool { return slices.Contains(o.GetFinalizers(), o.finalizer) }

// observed says whether the status speaks of the present spec.
func (o outline) observed() bool { return o.status.ObservedGeneration == o.GetGeneration() }

// orphans says whether deleting the object leaves Terdut as it is.
func (o outline) orphans() bool { return o.suspend || o.policy != v1alpha1.DeletionPolicyDelete }

func (o outline) remote() *v1alpha1.Remote {
	if o.managed == nil {
		return nil
	}
	return o.managed.Remote
}

func (o outline) ready() metav1.Condition { return conditionOf(o.status, v1alpha1.ConditionReady) }

func conditionOf(status *v1alpha1.Status, conditionType string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(status.Conditions, conditionType), &metav1.Condition{})
}
