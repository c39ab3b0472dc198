package converge

import (
	"fmt"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Activity is an object's Active condition: whether a page, or a heartbeat, would arrive.
type Activity struct {
	// Reason is ReasonActive, ReasonInactive, or the reason why the operator cannot tell.
	Reason  string
	Message string
}

// Active makes a true condition.
func Active(format string, args ...any) *Activity {
	return &Activity{Reason: v1alpha1.ReasonActive, Message: fmt.Sprintf(format, args...)}
}

// Inactive makes a false condition.
func Inactive(format string, args ...any) *Activity {
	return &Activity{Reason: v1alpha1.ReasonInactive, Message: fmt.Sprintf(format, args...)}
}

// CannotTell makes an unknown condition, for a question such as "who is on call".
func CannotTell(question string, cause error) *Activity {
	return &Activity{Reason: Classify(cause).Reason, Message: "Cannot tell " + question + ": " + cause.Error()}
}
