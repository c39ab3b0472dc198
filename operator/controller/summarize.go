package controller

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// summarize is the one exit of a reconcile. It turns what happened into conditions, events, metrics
// and the time of the next reconcile, and stores the status whatever the error.
func (r *Request[T]) summarize(ctx context.Context, result converge.Result, err error) {
	c, m := r.controller, r.controller.manager
	var problem *converge.Error
	if !errors.Is(err, ErrFinalized) {
		problem, err = r.report(ctx, result, err)
	}
	for _, event := range r.Events.Recorded {
		m.events.publish(r.log(), r.Object, event)
		if event.Reason == converge.EventDriftRepaired {
			m.driftRepairs.WithLabelValues(c.Name).Inc()
		}
	}

	outcome := "retry"
	switch {
	case errors.Is(err, ErrFinalized):
		outcome = "deleted"
	case errors.Is(err, converge.ErrUnprobed):
		c.EnqueueAfter(r.key, m.ResyncInterval) // The probe enqueues the object long before that.
	case err != nil:
		r.logRetry(err)
		c.EnqueueAfter(r.key, c.retries.When(r.key))
	default:
		outcome = "ready"
		if problem != nil {
			outcome = string(problem.Class())
		}
		c.retries.Forget(r.key)
		c.EnqueueAfter(r.key, r.requeueAt(result, problem).Sub(m.Clock.Now()))
	}
	m.reconciles.WithLabelValues(c.Name, outcome).Inc()
}

// report sets the conditions and stores the status. Problem is why the object is not ready, and retry is why the
// reconcile has to be repeated.
func (r *Request[T]) report(ctx context.Context, result converge.Result, err error) (problem *converge.Error, retry error) {
	was, episode := r.controller.describe(r.stored), r.state.notReady
	setProblem := func(result converge.Result, found *converge.Error) {
		episode = r.state.notReady
		problem = episode.observe(found, was.Ready(), r.Now, r.controller.manager.Patience)
		setConditions(r.Refs(), r.controller.kind.ReadyReason, result, problem)
	}
	switch {
	case errors.Is(err, converge.ErrRetry):
		retry = err
	case err != nil:
		setProblem(result, converge.Classify(err))
	default:
		setProblem(result, nil)
	}
	err = r.SaveStatus(ctx)
	if refusal, refused := errors.AsType[*converge.Error](err); refused {
		// Kubernetes has refused the status. Store the old one instead, with the new record and a condition that says so.
		remote := r.Refs().Remote()
		r.Object = r.stored.DeepCopy()
		if remote != nil && !remote.Unconfirmed { // An old CRD would store an intent as if it were confirmed.
			r.Refs().Managed.Remote = remote
		}
		setProblem(converge.Result{}, refusal)
		retry, err = nil, r.saveStatus(ctx, metav1.FieldValidationIgnore)
	}
	if retry == nil {
		r.state.notReady = episode
		r.recordTransitions(was, problem)
	}
	return problem, cmp.Or(err, retry)
}

// recordTransitions warns once of each reason for which the object is not ready, and when Active turns false.
func (r *Request[T]) recordTransitions(was refs.Object, problem *converge.Error) {
	is := r.Refs()
	ready := is.Ready()
	switch {
	case problem != nil && r.state.notReady.shouldWarn(problem):
		r.Events.Warning(ready.Reason, ready.Message)
	case problem == nil && was.Ready().Reason != ready.Reason && len(r.Events.Recorded) == 0:
		r.log().Info("Ready")
	}
	wasActive, active := was.Condition(v1alpha1.ConditionActive), is.Condition(v1alpha1.ConditionActive)
	if wasActive.Status == metav1.ConditionTrue && active.Status == metav1.ConditionFalse && ready.Status == metav1.ConditionTrue {
		r.Events.Warning(active.Reason, active.Message)
	}
}

// requeueAt gives the time of the next reconcile, unless a change enqueues the object sooner.
func (r *Request[T]) requeueAt(result converge.Result, problem *converge.Error) time.Time {
	result.RequeueBy(r.driftCheck.Add(r.controller.manager.ResyncInterval))
	if problem != nil {
		result.RequeueBy(problem.Until)
	}
	if problem == nil || problem.Class() != converge.Failing {
		r.controller.failures.Forget(r.key)
		return result.RequeueAt
	}
	result.RequeueBy(r.controller.manager.Clock.Now().Add(r.controller.failures.When(r.key)))
	if problem.NotBefore.After(result.RequeueAt) {
		return problem.NotBefore
	}
	return result.RequeueAt
}

// logRetry logs the retries that are part of normal work only at the debug level.
func (r *Request[T]) logRetry(err error) {
	routine := err == converge.ErrRetry || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) //nolint:errorlint // Only a bare ErrRetry has no cause worth a warning.
	if routine || errors.Is(err, context.Canceled) {
		r.log().WithError(err).Debug("Trying again")
	} else {
		r.log().WithError(err).Warn("A request to Kubernetes failed")
	}
}
