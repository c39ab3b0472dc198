package controller

import (
	"maps"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

var errUnavailable = apierrors.NewServiceUnavailable("etcd has no leader")

func TestAnUnchangedStatusIsNotWrittenAgain(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		for _, want := range []int{1, 0} {
			if f.handleAlice(); len(f.writes) != want {
				t.Errorf("%d writes, want %d", len(f.writes), want)
			}
			time.Sleep(resyncInterval)
		}
	})
}

func TestACacheThatLacksOurLastWriteIsNotActedOn(t *testing.T) {
	for name, endWait := range map[string]func(*fixture){
		"until it catches up":       func(f *fixture) { f.users.Lagging = false; f.edit(func(*user) {}) },
		"until cacheLag has passed": func(*fixture) { time.Sleep(cacheLag) },
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(t *testing.T, f *fixture) {
				cached := f.stored()
				f.work, f.users.Lagging = creating, true
				f.handleAlice()

				if delay := f.handleAlice(); len(f.seen) != 1 || len(f.writes) != 0 || delay != firstRetry {
					t.Errorf("%d reconciles, %d more writes, enqueued after %s; want 1, 0 and %s", len(f.seen), len(f.writes), delay, firstRetry)
				}
				if !f.StatusNotCached(cached) {
					t.Error("other objects are told that the cached copy is complete")
				}

				endWait(f)
				if f.handleAlice(); len(f.seen) != 2 {
					t.Errorf("%d reconciles after the wait, want 2", len(f.seen))
				}
			})
		})
	}
}

func TestALostStatusWriteIsStoredBeforeTheNextReconcile(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.work, f.refuse = creating, func(userWrite) error { return errUnavailable }
		if delay := f.handleAlice(); delay != firstRetry || !f.StatusNotCached(f.stored()) {
			t.Errorf("enqueued after %s, pending writes %t; want %s and true", delay, f.StatusNotCached(f.stored()), firstRetry)
		}
		if f.handleAlice(); len(f.seen) != 1 {
			t.Error("it was reconciled without what the last reconcile had learned")
		}

		labels, annotations := map[string]string{"tier": "gold"}, map[string]string{"note": "new"}
		f.edit(func(obj *user) { obj.Labels, obj.Annotations = labels, annotations })
		f.work, f.refuse = returning(nil), nil
		f.handleAlice()

		if sent := f.writes[0].Sent; !maps.Equal(sent.Labels, labels) || !maps.Equal(sent.Annotations, annotations) {
			t.Errorf("the status was sent with labels %v and annotations %v, which are not the newest", sent.Labels, sent.Annotations)
		}
		if len(f.seen) != 2 || !ptr.Equal(f.seen[1].Status.Remote, &created) {
			t.Errorf("the reconciler was given %+v, want a second object with status.remote", f.seen)
		}
		if !ptr.Equal(f.stored().Remote(), &created) || f.StatusNotCached(f.stored()) {
			t.Errorf("status.remote is %+v, pending writes %t; want %+v and false", f.stored().Remote(), f.StatusNotCached(f.stored()), created)
		}
	})
}

func TestALostStatusIsNotGivenToANewObjectOfTheSameName(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.work, f.refuse = creating, func(userWrite) error { return errUnavailable }
		f.handleAlice()

		f.edit(func(obj *user) { obj.UID = "second" })
		f.work, f.refuse = returning(nil), nil
		if f.handleAlice(); f.stored().Remote() != nil || !f.stored().Observed() {
			t.Errorf("the status is %+v, want a new one with no remote", f.stored().Managed)
		}
	})
}

func TestARefusedStatusIsReportedAndKeepsTheRemote(t *testing.T) {
	for name, c := range map[string]struct {
		size           int
		refusal        error
		reason, advice string
	}{
		"old CRDs lack a field":   {1, apierrors.NewBadRequest("strict decoding error"), v1alpha1.ReasonUnsupported, "CRDs are older"},
		"old CRDs refuse a value": {1, apierrors.NewInvalid(schema.GroupKind{}, alice, nil), v1alpha1.ReasonUnsupported, "CRDs are older"},
		"it is too large":         {2 << 20, apierrors.NewRequestEntityTooLargeError("limit is 3145728"), v1alpha1.ReasonInvalidSpec, "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(t *testing.T, f *fixture) {
				f.work = func(req *Request[*user]) (converge.Result, error) {
					req.Object.Status.GoneUsers = []string{strings.Repeat("x", c.size)}
					return creating(req)
				}
				f.refuse = func(write userWrite) error {
					if write.Sent.Status.GoneUsers != nil {
						return c.refusal
					}
					return nil
				}
				delay := f.handleAlice()

				if len(f.writes) != 2 || f.writes[0].Validation != metav1.FieldValidationStrict || f.writes[1].Validation != metav1.FieldValidationIgnore {
					t.Fatalf("%d writes, want a strict one and then a lenient one", len(f.writes))
				}
				if ready := f.stored().Ready(); ready.Reason != c.reason || !strings.Contains(ready.Message, c.advice) {
					t.Errorf("Ready is %+v, want %s with %q", ready, c.reason, c.advice)
				}
				if !ptr.Equal(f.stored().Remote(), &created) || delay != resyncInterval {
					t.Errorf("status.remote is %+v, enqueued after %s; want %+v and %s", f.stored().Remote(), delay, created, resyncInterval)
				}
			})
		})
	}
}
