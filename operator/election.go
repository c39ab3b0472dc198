package operator

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// A standby looks every 1 to 2.2 retry periods, so it leads within 20 s of a kill.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = time.Second
	releaseTime   = 2 * time.Second
)

var errLeaseLost = errors.New("lost the lease, and stopped so that the new leader is the only one to write")

func leaseName(controllerName string) string {
	if controllerName == v1alpha1.DefaultControllerName {
		return "terdut-operator"
	}
	return fmt.Sprintf("terdut-operator-%.5x", sha256.Sum256([]byte(controllerName)))
}

// elect waits for the lease, leads while it holds it, and releases it once lead has drained.
// kooper's own election does neither of the last two.
func (o *operator) elect(stop context.Context, lead func(stop, right context.Context) error) error {
	client, err := coordinationv1.NewForConfigAndClient(o.Cluster, o.http)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // Only for people to read.
	right, lose := context.WithCancel(context.WithoutCancel(stop))
	defer lose()
	lock := &guardedLock{lose: lose, Interface: &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: o.Namespace, Name: leaseName(o.ControllerName)},
		Client:     client,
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
	campaign, resign := context.WithCancel(right)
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

	o.Log.WithField("lease", lock.Describe()).Info("Waiting for the lease")
	select {
	case <-stop.Done():
		return nil
	case <-elected:
	}
	if err := lead(stop, right); err != nil || right.Err() == nil {
		return err
	}
	return errLeaseLost
}

// guardedLock ends the right to write as soon as the lease shows another holder, or has gone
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
