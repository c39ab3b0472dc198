package service

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Scope is all that a service is given for one reconcile of one object.
type Scope struct {
	Input
	State
	Events *EventRecorder
}

// Input is what the operator has decided before it calls a service. It is passed by value.
type Input struct {
	Target
	// Now is when the reconcile began. Pauses, days and deadlines are computed from it; only the age of a list or of a
	// write is measured with the wall clock.
	Now time.Time
	// DriftCheck is when the team's current drift check fell due, and ServerDriftCheck the server's.
	// A list that was read since then is recent enough to show that nothing needs doing.
	DriftCheck, ServerDriftCheck time.Time
	// StartFresh makes even the first plan use fresh lists. It is set when a write is likely.
	StartFresh bool
	// Suspended makes Converge report the steps instead of taking them.
	Suspended bool
	// ReportedMismatch is the Ready message, if it reports a ServerMismatch for the present spec.
	ReportedMismatch string
	// SaveBeforeCreate saves the status before an object's first create too, and not only before later ones.
	SaveBeforeCreate bool
}

// State is the part of a scope that a service changes.
type State struct {
	// Status points into the object, so changes to it are saved with the object's status.
	Status *v1alpha1.ManagedStatus
	// Memory lasts from one reconcile to the next, but not over a restart.
	Memory *Memory
	// Save stores the status now, so that a crash cannot lose track of the write that follows.
	Save func(context.Context) error
	// OwnedByOther says whether another object manages this resource in Terdut.
	OwnedByOther func(v1alpha1.Identity) bool
}

// Lists gives the lists of the target's team.
func (t Target) Lists() *inventory.Team { return t.Inventory.Team(t.Team.ID) }

// EventRecorder collects the events of one reconcile, with at most one for each reason.
type EventRecorder struct {
	Recorded []Event
}

// Event records a normal event.
func (r *EventRecorder) Event(reason, message string) { r.add(Event{Reason: reason, Message: message}) }

// Warning records a warning.
func (r *EventRecorder) Warning(reason, message string) {
	r.add(Event{Reason: reason, Message: message, Warning: true})
}

func (r *EventRecorder) add(event Event) {
	i := slices.IndexFunc(r.Recorded, func(earlier Event) bool { return earlier.Reason == event.Reason })
	if i < 0 {
		r.Recorded = append(r.Recorded, event)
	} else if !strings.Contains(r.Recorded[i].Message, event.Message) {
		r.Recorded[i].Message += "; " + event.Message
	}
}
