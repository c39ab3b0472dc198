package controller

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

const (
	firstBackOff = 500 * time.Millisecond
	firstRetry   = 10 * time.Millisecond
)

func because(reason string) *converge.Error { return converge.Errorf(reason, "something is wrong") }

func TestEachClassOfErrorHasItsConditionsAndItsRequeueTime(t *testing.T) {
	for name, c := range map[string]struct {
		err        error
		conditions string
		delay      time.Duration
		warnings   int
	}{
		"none":         {nil, "Ready=True/Applied", resyncInterval, 0},
		"waiting":      {because(v1alpha1.ReasonNotBound), "Ready=False/NotBound Reconciling=True/NotBound", Patience, 0},
		"failing":      {because(v1alpha1.ReasonUnreachable), "Ready=False/Unreachable Reconciling=True/Unreachable", firstBackOff, 1},
		"stalled":      {because(v1alpha1.ReasonRejected), "Ready=False/Rejected Stalled=True/Rejected", resyncInterval, 1},
		"unclassified": {errors.New("odd"), "Ready=False/ServerError Reconciling=True/ServerError", firstBackOff, 1},
		"a retry":      {converge.ErrRetry, "", firstRetry, 0},
		"unprobed":     {converge.ErrUnprobed, "", resyncInterval, 0},
		"finalized":    {ErrFinalized, "", never, 0},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(t *testing.T, f *fixture) {
				f.work = returning(c.err)
				if delay := f.handleAlice(); f.conditions() != c.conditions || delay != c.delay {
					t.Errorf("conditions %q, enqueued after %s; want %q and %s", f.conditions(), delay, c.conditions, c.delay)
				}
				if observed := f.stored().Observed(); observed != (c.conditions != "") {
					t.Errorf("observed is %t with the conditions %q", observed, f.conditions())
				}
				if f.handleAlice(); len(f.events.Events) != c.warnings {
					t.Errorf("%d events after two reconciles, want %d", len(f.events.Events), c.warnings)
				}

				f.work = returning(nil)
				if f.handleAlice(); f.conditions() != "Ready=True/Applied" {
					t.Errorf("once all is well, the conditions are %q", f.conditions())
				}
			})
		})
	}
}

func (f *fixture) conditions() string {
	var all []string
	for _, c := range f.stored().Status.Conditions {
		all = append(all, c.Type+"="+string(c.Status)+"/"+c.Reason)
	}
	return strings.Join(all, " ")
}

func TestTheBackOffDoublesUntilAReconcileSucceeds(t *testing.T) {
	for err, first := range map[error]time.Duration{because(v1alpha1.ReasonUnreachable): firstBackOff, converge.ErrRetry: firstRetry} {
		withFixture(t, func(t *testing.T, f *fixture) {
			var delays []time.Duration
			for _, outcome := range []error{err, err, err, nil, err} {
				f.work = returning(outcome)
				delays = append(delays, f.handleAlice())
			}
			if want := []time.Duration{first, 2 * first, 4 * first, resyncInterval, first}; !slices.Equal(delays, want) {
				t.Errorf("%v: enqueued after %v, want %v", err, delays, want)
			}
		})
	}
}

func TestAServiceMayBringTheNextReconcileForwardAndAServerMayPutItOff(t *testing.T) {
	for name, c := range map[string]struct{ requeueIn, retryAfter, want time.Duration }{
		"a change before the resync":        {requeueIn: time.Minute, want: time.Minute},
		"a change after the resync":         {requeueIn: time.Hour, want: resyncInterval},
		"a Retry-After beyond a change":     {requeueIn: time.Second, retryAfter: time.Minute, want: time.Minute},
		"a Retry-After within the back-off": {requeueIn: time.Hour, retryAfter: time.Millisecond, want: firstBackOff},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(t *testing.T, f *fixture) {
				f.work = func(req *Request[*user]) (_ converge.Result, err error) {
					if c.retryAfter != 0 {
						err = &converge.Error{Reason: v1alpha1.ReasonServerError, NotBefore: req.Now.Add(c.retryAfter)}
					}
					return converge.Result{RequeueAt: req.Now.Add(c.requeueIn)}, err
				}
				if delay := f.handleAlice(); delay != c.want {
					t.Errorf("enqueued after %s, want %s", delay, c.want)
				}
			})
		})
	}
}
