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
	if !errors.Is(err, errReleased) {
		problem, err = c.report(ctx, v, result, err)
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

// report stores the status with its conditions. It gives why the object is not ready, or else why
// it has to be tried again.
func (c *controller[T]) report(ctx context.Context, v *visit[T], result service.Result, err error) (problem *service.Error, retry error) {
	was := c.outline(v.stored)
	if errors.Is(err, service.ErrRetry) || errors.Is(err, errUnprobed) {
		retry = err
	} else {
		if err != nil {
			problem = service.Classify(err)
		}
		c.verdict(was, result, problem).write(v.outline())
	}

	err = v.save(ctx)
	if refusal, refused := errors.AsType[*service.Error](err); refused {
		// Fall back on what fits: the stored status, with where the object is applied and why it is stuck.
		problem, result, retry = refusal, service.Result{}, nil
		remote := v.outline().remote()
		if v.obj = v.stored.DeepCopy(); remote != nil {
			v.outline().managed.Remote = remote
		}
		c.verdict(was, result, problem).write(v.outline())
		err = v.store(ctx, metav1.FieldValidationIgnore)
	}
	if retry == nil {
		v.announce(was)
	}
	return problem, cmp.Or(err, retry)
}

func (c *controller[T]) verdict(o outline, result service.Result, problem *service.Error) verdict {
	if problem != nil {
		return verdict{reason: problem.Reason, message: fmt.Sprintf("%s: %s", o, problem.Message), activity: result.Activity}
	}
	return verdict{ready: true, reason: cmp.Or(c.readyReason, v1alpha1.ReasonApplied), message: fmt.Sprintf("%s: %s", o, result.Summary), activity: result.Activity}
}

// announce tells of a change in the conditions.
func (v *visit[T]) announce(was outline) {
	is := v.outline()
	ready := is.ready()
	switch {
	case was.ready().Reason == ready.Reason, onItsWay(is, ready.Reason):
	case ready.Status != metav1.ConditionTrue:
		v.events = append(v.events, service.Event{Reason: ready.Reason, Message: ready.Message, Warning: true})
	case len(v.events) == 0:
		v.log().Info("Ready")
	}
	wasActive, active := conditionOf(was.status, v1alpha1.ConditionActive), conditionOf(is.status, v1alpha1.ConditionActive)
	if wasActive.Status == metav1.ConditionTrue && active.Status == metav1.ConditionFalse && ready.Status == metav1.ConditionTrue {
		v.events = append(v.events, service.Event{Reason: active.Reason, Message: active.Message, Warning: true})
	}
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
