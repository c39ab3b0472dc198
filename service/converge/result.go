package converge

import (
	"slices"
	"strings"
	"time"
)

// Result is what a reconcile found. It may be filled in even when there is an error.
type Result struct {
	// Summary says what is in place, for an object that is ready.
	Summary string
	// ActiveCondition is nil when the kind has no Active condition, or the reconcile ended before it could tell.
	Active *ActiveCondition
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

// The reasons of the events that every kind has.
const (
	EventCreated       = "Created"
	EventAdopted       = "Adopted"
	EventUpdated       = "Updated"
	EventDriftRepaired = "DriftRepaired"
	EventDeleted       = "Deleted"
	EventOrphaned      = "Orphaned"
	EventDuplicate     = "Duplicate"
)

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
