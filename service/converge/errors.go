package converge

import (
	"errors"
	"fmt"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// ErrRetry ends a reconcile that has nothing to report, such as one that hit a resourceVersion conflict. The object is
// tried again shortly.
var ErrRetry = errors.New("to be tried again")

// ErrUnprobed is ErrRetry for an object whose server has not been probed yet. Reporting that in a
// condition would rewrite every status on every start.
var ErrUnprobed = fmt.Errorf("%w: the server has not been probed yet", ErrRetry)

// Class says what will get an object out of an error.
type Class string

// The classes.
const (
	// Waiting ends when something that the object depends on changes.
	Waiting Class = "waiting"
	// Failing may end by itself, so it is tried again with a back-off.
	Failing Class = "failing"
	// Stalled needs a person.
	Stalled Class = "stalled"
)

// Error is why an object is not ready. Its message names the cause and what to do, and stays the
// same while the cause does.
type Error struct {
	Reason  string
	Message string
	// NotBefore is when the server will take requests again, if it has said.
	NotBefore time.Time
	// Until is when a wait ends by itself, if it does.
	Until time.Time
	// Routine marks a wait that is part of normal work, and so deserves no warning.
	Routine bool
	// Cause is the failed request behind it, if there is one.
	Cause error
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// Class gives the class of the error's reason. A routine wait is Waiting, whatever its reason.
func (e *Error) Class() Class {
	if e.Routine {
		return Waiting
	}
	switch e.Reason {
	case v1alpha1.ReasonUnreachable, v1alpha1.ReasonUnauthorized, v1alpha1.ReasonServerError, v1alpha1.ReasonDeleteFailed:
		return Failing
	case v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonRejected, v1alpha1.ReasonConflict,
		v1alpha1.ReasonServerMismatch, v1alpha1.ReasonUnsupported, v1alpha1.ReasonNotListed:
		return Stalled
	default:
		return Waiting
	}
}

// Errorf makes an error of one of the reasons in v1alpha1.
func Errorf(reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Await makes the error of a routine wait, which ends at the given time at the latest if that is not zero.
func Await(reason string, until time.Time, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...), Until: until, Routine: true}
}

// Invalid makes an InvalidSpec error for the field at this path.
func Invalid(path string, cause error) *Error {
	return Errorf(v1alpha1.ReasonInvalidSpec, "%s: %v", path, cause)
}

// ErrBlank is the cause for a value that holds nothing but space.
var ErrBlank = errors.New("must not be blank")

// Classify turns any error into an Error. A failed request to Terdut gets a reason and advice for its kind.
func Classify(err error) *Error {
	if classified, ok := errors.AsType[*Error](err); ok {
		return classified
	}
	failure, ok := errors.AsType[*terdut.Error](err)
	if !ok {
		return &Error{Reason: v1alpha1.ReasonServerError, Message: err.Error(), Cause: err}
	}
	reason, advice := explain(failure)
	return &Error{Reason: reason, Message: fmt.Sprintf("%v; %s", failure, advice), NotBefore: failure.RetryAt, Cause: failure}
}

// incompleteList is the cause to name when something exists in Terdut and is not in its list.
const incompleteList = "Terdut may cut its lists short, or hide what the API key has no right to"

func explain(failure *terdut.Error) (reason, advice string) {
	switch failure.Kind {
	case terdut.Unreachable:
		return v1alpha1.ReasonUnreachable, "check the TerdutServer's endpoint, caPEM and certSecretRef, and that Terdut is up"
	case terdut.Unauthorized:
		if failure.FromProxy {
			return v1alpha1.ReasonUnauthorized, "a proxy in front of Terdut refused the request; let the operator through it, or give its credentials in the TerdutServer's headersSecretRef"
		}
		return v1alpha1.ReasonUnauthorized, "check the API key in the TerdutServer's Secret"
	case terdut.Forbidden:
		return v1alpha1.ReasonUnauthorized, "give the TerdutServer a key with more rights"
	case terdut.Absent:
		return v1alpha1.ReasonUnsupported, "the server lacks this route, or a proxy answered; `terdut-operator check` shows what works"
	case terdut.Rejected, terdut.Taken, terdut.NotFound:
		return v1alpha1.ReasonRejected, "change the spec to what Terdut accepts"
	case terdut.Malformed:
		return v1alpha1.ReasonServerError, "check that the TerdutServer's endpoint leads straight to Terdut"
	default:
		return v1alpha1.ReasonServerError, "the operator keeps trying; see Terdut's log if it lasts"
	}
}
