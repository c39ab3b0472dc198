package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// The results of a pass, beside the classes of error, as the metrics name them.
const (
	resultReady   = "ready"
	resultDeleted = "deleted"
	resultRetry   = "retry"
)

// conclude is the one exit of a pass. It turns what happened into conditions, events, metrics and
// the next wake-up, and saves the status whatever the error.
func (c *controller[T]) conclude(ctx context.Context, v *visit[T], result service.Result, err error) {
	var problem *service.Error
	switch {
	case errors.Is(err, errReleased):
	case errors.Is(err, service.ErrRetry), errors.Is(err, errUnprobed):
		err = cmp.Or(v.save(ctx), err)
	default:
		if err != nil {
			problem = service.Classify(err)
		}
		c.report(v, result, problem)
		err = v.save(ctx)
	}
	for _, event := range v.events {
		c.events.tell(v.log(), v.obj, event)
		if event.Reason == service.EventDriftRepaired {
			c.metrics.driftRepairs.WithLabelValues(c.name).Inc()
		}
	}

	outcome := resultReady
	switch {
	case errors.Is(err, errReleased):
		outcome = resultDeleted
	case errors.Is(err, errUnprobed):
		outcome = resultRetry
		c.queue.AddAfter(v.key, c.ResyncInterval) // The probe wakes it long before.
	case err != nil:
		outcome = resultRetry
		v.logRetry(err)
		c.queue.AddAfter(v.key, retryBackOff.delay(v.state.retries))
		v.state.retries++
	default:
		if problem != nil {
			outcome = string(problem.Class())
		}
		c.queue.AddAfter(v.key, time.Until(v.next(result, problem)))
	}
	c.metrics.reconciles.WithLabelValues(c.name, outcome).Inc()
}

// report writes the conditions, and tells of a change in them.
func (c *controller[T]) report(v *visit[T], result service.Result, problem *service.Error) {
	o := v.outline()
	verdict := verdict{
		reason:   cmp.Or(c.readyReason, v1alpha1.ReasonApplied),
		message:  fmt.Sprintf("%s: %s", o, result.Summary),
		ready:    problem == nil,
		activity: result.Activity,
	}
	if problem != nil {
		verdict.reason, verdict.message = problem.Reason, fmt.Sprintf("%s: %s", o, problem.Message)
	}

	switch before := o.ready().Reason; {
	case before == verdict.reason:
	case onItsWay(o, verdict.reason):
	case problem != nil:
		v.events = append(v.events, service.Event{Reason: verdict.reason, Message: verdict.message, Warning: true})
	case len(v.events) == 0:
		v.log().Info("Ready")
	}
	wasActive := conditionOf(o.status, v1alpha1.ConditionActive).Status == metav1.ConditionTrue
	if activity := result.Activity; wasActive && problem == nil && activity != nil && activity.Reason == v1alpha1.ReasonInactive {
		v.events = append(v.events, service.Event{Reason: activity.Reason, Message: activity.Message, Warning: true})
	}
	verdict.write(o)
}

// onItsWay tells the waits that a correct `kubectl apply` goes through, which are worth no warning.
// If one lasts, the object that is waited for has its own.
func onItsWay(o outline, reason string) bool {
	return reason == v1alpha1.ReasonChildNotReady || reason == v1alpha1.ReasonTeamNotReady && o.remote() == nil
}

// next is when the object is looked at again, unless something wakes it sooner.
func (v *visit[T]) next(result service.Result, problem *service.Error) time.Time {
	next := v.check.Add(v.c.ResyncInterval)
	sooner := func(moment time.Time) {
		if !moment.IsZero() && moment.Before(next) {
			next = moment
		}
	}
	sooner(result.Recheck)

	v.state.retries = 0
	if problem == nil || problem.Class() != service.Failing {
		v.state.failures = 0
		return next
	}
	sooner(time.Now().Add(failureBackOff.delay(v.state.failures)))
	v.state.failures++
	if problem.NotBefore.After(next) {
		return problem.NotBefore
	}
	return next
}

// logRetry keeps quiet about the retries that are part of normal work.
func (v *visit[T]) logRetry(err error) {
	routine := err == service.ErrRetry || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) //nolint:errorlint // Bare, it has no cause.
	if routine || errors.Is(err, context.Canceled) {
		v.log().WithError(err).Debug("Trying again")
	} else {
		v.log().WithError(err).Warn("A request to Kubernetes failed")
	}
}
