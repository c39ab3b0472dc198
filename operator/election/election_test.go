package election

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typed "k8s.io/client-go/kubernetes/typed/coordination/v1"
)

// leases is an API server that holds one Lease.
type leases struct {
	typed.LeaseInterface

	mu    sync.Mutex
	lease *coordinationv1.Lease
	// hung leaves every request unanswered.
	hung bool
}

func (l *leases) Leases(string) typed.LeaseInterface { return l }

func (l *leases) serve(ctx context.Context, change func() error) (*coordinationv1.Lease, error) {
	l.mu.Lock()
	if l.hung {
		l.mu.Unlock()
		<-ctx.Done()
		return nil, ctx.Err()
	}
	defer l.mu.Unlock()
	err := change()
	return l.lease.DeepCopy(), err
}

func (l *leases) Get(ctx context.Context, name string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	return l.serve(ctx, func() error {
		if l.lease == nil {
			return apierrors.NewNotFound(coordinationv1.Resource("leases"), name)
		}
		return nil
	})
}

func (l *leases) Create(ctx context.Context, lease *coordinationv1.Lease, _ metav1.CreateOptions) (*coordinationv1.Lease, error) {
	return l.Update(ctx, lease, metav1.UpdateOptions{})
}

func (l *leases) Update(ctx context.Context, lease *coordinationv1.Lease, _ metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	return l.serve(ctx, func() error {
		if l.lease != nil && l.lease.ResourceVersion != lease.ResourceVersion {
			return apierrors.NewConflict(coordinationv1.Resource("leases"), lease.Name, errors.New("stale"))
		}
		l.lease = lease.DeepCopy()
		l.lease.ResourceVersion += "+"
		return nil
	})
}

func (l *leases) edit(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *leases) holder() (holder string) {
	l.edit(func() { holder = *l.lease.Spec.HolderIdentity })
	return holder
}

// candidate is one process. Once it is stopped, it needs drainTime to finish its work.
type candidate struct {
	stop    func()
	elected chan context.Context
	ended   chan error
}

const drainTime = 2 * leaseDuration

func start(t *testing.T, client *leases) candidate {
	ctx, stop := context.WithCancel(t.Context())
	c := candidate{stop: stop, elected: make(chan context.Context, 1), ended: make(chan error, 1)}
	log := logrus.New()
	log.SetOutput(io.Discard)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		c.ended <- Run(ctx, Config{Client: client, Namespace: "terdut", Name: "leader", Log: log}, func(ctx, leaderCtx context.Context) error {
			c.elected <- leaderCtx
			select {
			case <-leaderCtx.Done():
			case <-ctx.Done():
				time.Sleep(drainTime)
			}
			return nil
		})
	})
	synctest.Wait()
	return c
}

// pass lets time pass on the bubble's clock.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestAnotherHolderEndsTheLeadAtTheNextRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &leases{}
		leader := start(t, client)
		leaderCtx := <-leader.elected
		client.edit(func() {
			client.lease.Spec.HolderIdentity, client.lease.ResourceVersion = new("another"), "taken"
		})
		if pass(retryPeriod); leaderCtx.Err() == nil {
			t.Fatal("it still leads")
		}
		if err := <-leader.ended; !errors.Is(err, errLeaseLost) || client.holder() != "another" {
			t.Errorf("Run gave %v, and left the Lease to %q", err, client.holder())
		}
	})
}

func TestAMissedRenewalEndsTheLeadBeforeAnotherCanBegin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &leases{}
		leader := start(t, client)
		leaderCtx := <-leader.elected
		pass(time.Minute)
		client.edit(func() { client.hung = true })
		if pass(renewDeadline - retryPeriod); leaderCtx.Err() != nil {
			t.Fatal("it gave up before the deadline")
		}
		if pass(retryPeriod); leaderCtx.Err() == nil {
			t.Fatal("it still leads after the deadline")
		}
		if err := <-leader.ended; !errors.Is(err, errLeaseLost) {
			t.Errorf("Run gave %v", err)
		}
		pass(renewDeadline) // The release, which Run did not wait for, times out.
	})
}

func TestAStopReleasesTheLeaseOnceTheWorkIsFinished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &leases{}
		leader, standby := start(t, client), start(t, client)
		leaderCtx, holder := <-leader.elected, client.holder()
		leader.stop()
		if pass(drainTime - time.Second); leaderCtx.Err() != nil || client.holder() != holder || len(standby.elected) > 0 {
			t.Fatal("the lead ended while the leader was finishing its work")
		}
		if err := <-leader.ended; err != nil || client.holder() == holder {
			t.Fatalf("Run gave %v, and left the Lease to %q", err, client.holder())
		}
		if pass(3 * retryPeriod); len(standby.elected) == 0 {
			t.Error("the standby is waiting for the Lease to expire")
		}
	})
}

func TestAStoppedStandbyNeverLeadsAndLeavesTheLeaseAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &leases{}
		start(t, client)
		standby, holder := start(t, client), client.holder()
		pass(time.Minute)
		standby.stop()
		if err := <-standby.ended; err != nil || len(standby.elected) > 0 || client.holder() != holder {
			t.Errorf("Run gave %v after %d elections, and left the Lease to %q", err, len(standby.elected), client.holder())
		}
	})
}
