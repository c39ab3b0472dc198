// Package service holds what the services of all kinds share: the scope of a reconcile, its result, the classified error,
// and the cycle of read, plan, write and read back. Each kind's package below it supplies only the plan.
//
// These packages do not use kooper, and write no finalizers or conditions. They may change in any release.
package service

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Service keeps the objects of one kind in line with Terdut. It may change an object's status, which is saved even after
// an error, but no other part of the object.
type Service[T any] interface {
	Ensure(ctx context.Context, scope Scope, obj T) (Result, error)
	// Delete returns nil only when the object's resource is known to be gone from Terdut.
	Delete(ctx context.Context, scope Scope, obj T) error
}

// Target is the server and team in Terdut that an object is authorised to act on.
type Target struct {
	Server           string
	ServerGeneration int64
	ControllerName   string
	ClusterName      string
	// Team is zero for a TerdutTeam, a TerdutUser and the server-wide schedule. It holds nothing but the id when the
	// server cannot list its teams.
	Team      v1alpha1.Identity
	Client    *terdut.Client
	Inventory *inventory.Inventory
}

// Qualify prefixes an object's name with its namespace and any cluster name, so that it is unique in Terdut.
func Qualify(clusterName, namespace, name string) string {
	if clusterName == "" {
		return namespace + "/" + name
	}
	return clusterName + "/" + namespace + "/" + name
}

// Result is what a reconcile found. It may be filled in even when there is an error.
type Result struct {
	// Summary says what is in place, for an object that is ready.
	Summary string
	// Activity is nil when the kind has no Active condition, or the reconcile ended before it could tell.
	Activity *Activity
	// RequeueAt, if set, is when the desired state changes without an edit, such as at the end of a pause.
	RequeueAt time.Time
}

// RequeueBy brings RequeueAt forward to the moment, unless that is zero or later.
func (r *Result) RequeueBy(moment time.Time) {
	if !moment.IsZero() && (r.RequeueAt.IsZero() || moment.Before(r.RequeueAt)) {
		r.RequeueAt = moment
	}
}

// Event is a Kubernetes event to be recorded on the object.
type Event struct {
	Reason  string
	Message string
	Warning bool
}

// The reasons of events.
const (
	EventCreated        = "Created"
	EventAdopted        = "Adopted"
	EventUpdated        = "Updated"
	EventDriftRepaired  = "DriftRepaired"
	EventDeleted        = "Deleted"
	EventOrphaned       = "Orphaned"
	EventDuplicate      = "Duplicate"
	EventShiftsMoved    = "ShiftsMoved"
	EventSeveralSenders = "SeveralSenders"
)
