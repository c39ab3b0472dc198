package converge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// cacheIntervals is for how many resync intervals Active keeps its value while Terdut does not answer. One failed read
// says nothing about whether a page would arrive.
const cacheIntervals = 3

// ActiveCondition is an object's Active condition: whether a page, or a heartbeat, would arrive.
type ActiveCondition struct {
	// Reason is ReasonActive, ReasonInactive, or the reason why the operator cannot tell.
	Reason  string
	Message string
}

// Active makes a true condition.
func Active(format string, args ...any) *ActiveCondition {
	return &ActiveCondition{Reason: v1alpha1.ReasonActive, Message: fmt.Sprintf(format, args...)}
}

// Inactive makes a false condition.
func Inactive(format string, args ...any) *ActiveCondition {
	return &ActiveCondition{Reason: v1alpha1.ReasonInactive, Message: fmt.Sprintf(format, args...)}
}

// CannotTell makes an unknown condition, for a question such as "who is on call".
func CannotTell(question string, cause error) *ActiveCondition {
	return &ActiveCondition{Reason: Classify(cause).Reason, Message: "Cannot tell " + question + ": " + cause.Error()}
}

// Worst gives the first of the parts that is false, or else unknown, or else true. It skips those that are nil.
func Worst(parts ...*ActiveCondition) (worst *ActiveCondition) {
	for _, part := range parts {
		switch {
		case part == nil:
		case part.Reason == v1alpha1.ReasonInactive:
			return part
		case worst == nil, worst.Reason == v1alpha1.ReasonActive && part.Reason != v1alpha1.ReasonActive:
			worst = part
		}
	}
	return worst
}

// CachedList reads a list for the Active condition, at most once for each drift check. If the read fails, it gives a
// recent list instead, so never decide a write on the result.
func CachedList[V any](ctx context.Context, scope Scope, list *inventory.Shared[V], check time.Time) (V, error) {
	value, err := list.Get(ctx, check)
	if err == nil {
		return value, nil
	}
	if last, ok := list.LastGood(check.Add(-cacheIntervals * scope.Interval)); ok {
		return last, nil
	}
	return value, err
}

// LastActive remembers an object's last Active condition, so that one failed read does not turn it Unknown.
type LastActive struct {
	activity   *ActiveCondition
	generation int64
	at         time.Time
}

// Update takes the outcome of a reconcile, and gives the Active condition to report. If a failed read ended the
// reconcile early and the spec has not changed, that is the remembered condition.
func (v *LastActive) Update(activity *ActiveCondition, err error, generation int64, now time.Time, interval time.Duration) *ActiveCondition {
	switch {
	case activity != nil:
		*v = LastActive{activity, generation, now}
	case errors.Is(err, ErrRetry):
	case !failedToRead(err), generation != v.generation, now.Sub(v.at) > cacheIntervals*interval:
		*v = LastActive{}
	}
	return v.activity
}

// failedToRead includes a server that is not ready, since one failed read of its users makes it so.
func failedToRead(err error) bool {
	failure, isRequest := errors.AsType[*terdut.Error](err)
	return isRequest && failure.Method == http.MethodGet || err != nil && Classify(err).Reason == v1alpha1.ReasonServerNotReady
}
