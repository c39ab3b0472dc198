// Package election holds a Lease, and lets its caller lead for as long as it does. Unlike kooper's
// election, it tells the leader when the Lease is lost, and releases the Lease on a stop.
package election

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// A standby checks the Lease every 1 to 2.2 retry periods, so it takes over within 20 s if the leader is killed.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = time.Second
	releaseTime   = 2 * time.Second
)

var errLeaseLost = errors.New("lost the lease, and stopped so that the new leader is the only one to write")

// Config names the Lease.
type Config struct {
	Client          coordinationv1.LeasesGetter
	Namespace, Name string
	Log             *logrus.Logger
}

// Run waits for the Lease, calls lead, and releases the Lease once lead has returned. The leader
// should finish its work when ctx ends, and must stop writing at once when leaderCtx ends.
func Run(ctx context.Context, config Config, lead func(ctx, leaderCtx context.Context) error) error {
	host, _ := os.Hostname() // The name is only for people to read.
	leaderCtx, lose := context.WithCancel(context.WithoutCancel(ctx))
	defer lose()
	lock := &guardedLock{lose: lose, Interface: &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: config.Namespace, Name: config.Name},
		Client:     config.Client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
	}}

	elected := make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) { close(elected) }, OnStoppedLeading: lose},
	})
	if err != nil {
		return err
	}
	campaign, resign := context.WithCancel(leaderCtx)
	resigned := make(chan struct{})
	go func() {
		defer close(resigned)
		elector.Run(campaign)
	}()
	defer func() {
		resign()
		select {
		case <-resigned:
		case <-time.After(releaseTime):
		}
	}()

	config.Log.WithField("lease", lock.Describe()).Info("Waiting for the lease")
	select {
	case <-ctx.Done():
		return nil
	case <-elected:
	}
	if err := lead(ctx, leaderCtx); err != nil || leaderCtx.Err() == nil {
		return err
	}
	return errLeaseLost
}

// guardedLock ends leaderCtx as soon as the lease shows another holder, or has gone
// unrenewed for too long. client-go alone would keep trying, and then release, for up to 20 s.
// Only the elector's goroutine calls it.
type guardedLock struct {
	resourcelock.Interface
	lose     func()
	watchdog *time.Timer // nil until the lease is ours
}

func (l *guardedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err == nil && l.watchdog != nil && record.HolderIdentity != l.Identity() {
		l.lose()
	}
	return record, raw, err
}

func (l *guardedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renewed(record, l.Interface.Create(ctx, record))
}

func (l *guardedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renewed(record, l.Interface.Update(ctx, record))
}

func (l *guardedLock) renewed(record resourcelock.LeaderElectionRecord, err error) error {
	if err != nil {
		return err
	}
	if l.watchdog != nil {
		l.watchdog.Stop()
	}
	l.watchdog = time.AfterFunc(time.Until(record.RenewTime.Add(renewDeadline)), l.lose)
	return nil
}
