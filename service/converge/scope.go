package converge

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Service keeps the objects of one kind in line with Terdut.
type Service[T any] interface {
	// Ensure may change the object's status, which is saved even after an error, but no other part of it.
	Ensure(ctx context.Context, scope Scope, obj T) (Result, error)
	// Delete removes what the record names, whatever the spec says. It returns nil only when that is known to be gone.
	Delete(ctx context.Context, scope Scope, obj T, record v1alpha1.Record) error
}

// Clock is the operator's only source of time.
type Clock interface {
	Now() time.Time
	After(time.Duration) <-chan time.Time
}

// Scope is all that a service is given for one reconcile of one object.
type Scope struct {
	Target
	Clock Clock
	// Now is when the reconcile began, by Clock. Pauses, days and deadlines are computed from it, so that all the plans
	// of one reconcile agree.
	Now time.Time
	// DriftCheck is when the team's current drift check fell due, and ServerDriftCheck the server's.
	// A list that was read since then is recent enough to show that nothing needs doing.
	DriftCheck, ServerDriftCheck time.Time
	// Interval is the time between two drift checks.
	Interval time.Duration
	// Generation is the object's metadata.generation.
	Generation int64
	// Suspended makes Converge report the steps instead of taking them.
	Suspended bool

	// Status points into the object, so changes to it are saved with the object's status.
	Status *v1alpha1.ManagedStatus
	// State lasts from one reconcile to the next, but not over a restart.
	State  *ObjectState
	Events *EventRecorder
	// Save stores the status now, so that a crash cannot lose track of the write that follows.
	Save func(context.Context) error
	// Yield lets another object have this one's worker, since the reconcile is about to wait.
	Yield func()
	// OwnedByOther says whether another object manages this resource in Terdut.
	OwnedByOther func(v1alpha1.Identity) bool
}

// Edited says that the status does not describe the present spec yet, so a write is likely.
func (s Scope) Edited() bool { return s.Status.ObservedGeneration != s.Generation }

// Target is the server and team in Terdut that an object is authorised to act on.
type Target struct {
	Server           string
	ServerGeneration int64
	ControllerName   string
	ClusterName      string
	// Team is zero for what belongs to the server itself. It holds nothing but the id when the
	// server cannot list its teams.
	Team      v1alpha1.Identity
	Client    *terdut.Client
	Inventory *inventory.Inventory
}

// Lists gives the lists of the target's team.
func (t Target) Lists() *inventory.Team { return t.Inventory.Team(t.Team.ID) }

// Qualify prefixes an object's name with its namespace and any cluster name, so that it is unique in Terdut.
func Qualify(clusterName, namespace, name string) string {
	if clusterName == "" {
		return namespace + "/" + name
	}
	return clusterName + "/" + namespace + "/" + name
}
