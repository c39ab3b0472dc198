// Package service is what the services of all kinds share: the target of a pass, its result, the
// classified error, and the one cycle of read, plan, write and read back. A kind's service, in a
// package below this one, supplies only the plan.
//
// Nothing here knows of kooper, finalizers or conditions. These packages are the binary's own:
// they are no API, and may change in any release.
package service

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Service keeps one kind in line with Terdut. It may change the object's status, which is saved
// even after an error, and nothing else of it.
type Service[T any] interface {
	Ensure(ctx context.Context, scope Scope, obj T) (Result, error)
	// Delete returns nil only when what the object stood for is known to be gone.
	Delete(ctx context.Context, scope Scope, obj T) error
}

// Target is the place in Terdut that an object has been allowed to act on.
type Target struct {
	Server         string
	ControllerName string
	ClusterName    string
	// Team is zero for a team, a user and the server-wide schedule. It has only an id when the
	// server cannot list its teams.
	Team      v1alpha1.Identity
	Client    *terdut.Client
	Inventory *inventory.Inventory
}

// Qualify gives a name that no object in another namespace or named cluster has.
func Qualify(clusterName, namespace, name string) string {
	if clusterName == "" {
		return namespace + "/" + name
	}
	return clusterName + "/" + namespace + "/" + name
}

// Result is what a pass found, beside any error.
type Result struct {
	// Summary says what is in place, for an object that is ready.
	Summary string
	// Activity is nil when the kind has none, or the pass did not get far enough to tell.
	Activity *Activity
	// RequeueAt, if set, is a moment at which the wanted state changes by itself.
	RequeueAt time.Time
}

// RequeueBy brings RequeueAt forward to the moment, unless that is zero or later.
func (r *Result) RequeueBy(moment time.Time) {
	if !moment.IsZero() && (r.RequeueAt.IsZero() || moment.Before(r.RequeueAt)) {
		r.RequeueAt = moment
	}
}

// Activity says whether a page, or a heartbeat, would arrive.
type Activity struct {
	// Reason is ReasonActive, ReasonInactive, or what keeps us from telling.
	Reason  string
	Message string
}

// Event is a change that is worth telling of.
type Event struct {
	Reason  string
	Message string
	Warning bool
}

// The reasons of events.
const (
	EventCreated       = "Created"
	EventAdopted       = "Adopted"
	EventUpdated       = "Updated"
	EventDriftRepaired = "DriftRepaired"
	EventDeleted       = "Deleted"
	EventOrphaned      = "Orphaned"
	EventDuplicate     = "Duplicate"
)
