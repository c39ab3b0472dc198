package converge

import (
	"context"
	"errors"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Verb is the kind of a step.
type Verb string

// The verbs.
const (
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
)

// Step is one write.
type Step struct {
	Verb Verb
	// Key identifies the written resource among all that the same object writes, such as "member/7".
	Key string
	// Subject names the written resource in messages, such as `switch "prometheus"`.
	Subject string
	// Detail says how the server differs. It reaches events and the status, so it holds no secret.
	Detail string
	// Repair says that the spec had been applied, and the server has drifted from it since.
	Repair bool
	// Fingerprint describes what Terdut will show after the write. If the reply is lost, Confirm compares it with what
	// Terdut does show. It holds no secret.
	Fingerprint string
	// Changes is what the write changes in Terdut's lists. It is nil for a write to Kubernetes, whose reply serves as
	// the read-back: Write then returns a ServerMismatch if the reply differs.
	Changes inventory.Part

	// The functions run in this order, and only Write is required.

	// Check can call the write off with an error.
	Check func(context.Context) error
	// Record notes the coming write in the status, which is then saved.
	Record func()
	// Write sends the request.
	Write func(context.Context) error
	// OnSuccess runs if the write succeeded.
	OnSuccess func(context.Context) error
}

// execute is the only way in which anything is written. It saves the record first, so that whatever happens next, a
// deletion knows what the object may have made.
func (s Scope) execute(ctx context.Context, step Step) error {
	if step.Check != nil {
		if err := step.Check(ctx); err != nil {
			return err
		}
	}

	undoRecord := s.record(step)
	if err := s.Save(ctx); err != nil {
		undoRecord()
		return err
	}

	err := step.Write(ctx)
	if !step.inKubernetes() {
		step.Changes.Invalidate()
		s.State.wroteAt = s.Clock.Now()
	}
	switch {
	case MayHaveApplied(err):
		s.State.MarkWriteInFlight(s.Clock.Now(), err)
		return err
	case err != nil:
		undoRecord()
		return err
	}

	markConfirmed(s.Status.Remote)
	if step.OnSuccess != nil {
		if err := step.OnSuccess(ctx); err != nil {
			return err
		}
	}
	s.Events.add(step.event())
	return nil
}

// record notes the step in the status. Call undo if the write is known not to have happened.
func (s Scope) record(step Step) (undo func()) {
	remote, unlisted := s.Status.Remote.DeepCopy(), slices.Clone(s.Status.Unlisted)
	if step.Record != nil {
		step.Record()
	}
	if s.Status.Remote != nil && !step.inKubernetes() {
		s.Status.Remote.Found = false
	}
	if intent := s.Status.Remote; intent != nil && intent.Unconfirmed && step.Fingerprint != "" {
		intent.Pending = Digest(step.Fingerprint)
	}
	return func() { s.Status.Remote, s.Status.Unlisted = remote, unlisted }
}

// MayHaveApplied says whether a write that failed may have been applied all the same.
func MayHaveApplied(err error) bool {
	failure, ok := errors.AsType[*terdut.Error](err)
	return ok && failure.MayHaveApplied
}

// attempts counts how often a step has been tried in this reconcile.
type attempts struct {
	count int
	// refusal is the error of the last attempt, if the server refused it.
	refusal error
}

// note counts the outcome of one attempt, and returns only an error that ends the reconcile.
func (a *attempts) note(step Step, err error) error {
	if err == nil {
		a.refusal = nil
		// Kubernetes has shown the write in its reply. If the step is needed again, someone has undone it.
		if !step.inKubernetes() {
			a.count++
		}
		return nil
	}

	problem := Classify(err)
	switch kind := terdut.KindOf(err); {
	case kind == terdut.NotFound, kind == terdut.Taken, NotThere(err) && step.Verb == Delete:
		// Someone else may have created or deleted the resource first. The next plan will show that.
		if kind == terdut.Taken && step.Verb == Create {
			problem.Message += ". If this very one exists there, it is not in the list: " + incompleteList
		}
		a.count, a.refusal = a.count+1, problem
	case problem.Reason == v1alpha1.ReasonRejected, kind == terdut.Forbidden:
		a.count, a.refusal = maxAttempts, problem
	case problem.Reason == v1alpha1.ReasonServerMismatch && step.inKubernetes():
		a.count++
	default:
		return err
	}
	return nil
}

func (s Step) inKubernetes() bool { return s.Changes == nil }

func (s Step) id() string { return string(s.Verb) + " " + s.Key }

func (s Step) what() string {
	if s.Detail == "" {
		return s.Subject
	}
	return s.Subject + " (" + s.Detail + ")"
}

func (s Step) event() Event {
	event := Event{Reason: map[Verb]string{Create: EventCreated, Update: EventUpdated, Delete: EventDeleted}[s.Verb]}
	event.Message = event.Reason + " " + s.what()
	if s.Repair {
		event.Reason = EventDriftRepaired
	}
	return event
}

func describe(steps []Step) string {
	changes := make([]string, len(steps))
	for i, step := range steps {
		changes[i] = string(step.Verb) + " " + step.what()
	}
	return Enumerate(changes)
}
