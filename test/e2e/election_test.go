package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// replica is an operator that stands for election, behind a proxy of its own.
type replica struct {
	*sandbox.Operator
	lease *coordinationv1.Lease
	// writes and looks count its writes to anything, and its reads of the Lease.
	writes, looks atomic.Int64
	// cutOff keeps it from the Lease, and from nothing else.
	cutOff atomic.Bool
}

var leaseInLog = regexp.MustCompile(sandbox.Namespace + `/(terdut-operator-[0-9a-f]+)`)

func (w *world) startReplica(flags ...string) *replica {
	w.t.Helper()
	r := &replica{}
	through := w.interceptKube(func(reply http.ResponseWriter, request *http.Request, apiServer http.Handler) {
		onLease := strings.Contains(request.URL.Path, "/leases")
		switch {
		case onLease && r.cutOff.Load():
			http.Error(reply, "cut off", http.StatusBadGateway)
			return
		case request.Method != http.MethodGet:
			r.writes.Add(1)
		case onLease:
			r.looks.Add(1)
		}
		apiServer.ServeHTTP(reply, request)
	})
	r.Operator = w.startOperator(append(append(through, "--leader-elect"), flags...)...)
	w.eventually("the operator to name its Lease", func() bool { return leaseInLog.MatchString(r.Log()) })
	r.lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: leaseInLog.FindStringSubmatch(r.Log())[1]}}
	return r
}

func (w *world) leads(r *replica) bool {
	w.t.Helper()
	return w.scrape(r.Operator)["leader"] == 1
}

func (w *world) awaitLeader(r *replica) {
	w.t.Helper()
	w.eventually("the operator to lead", func() bool { return w.leads(r) })
}

// watchLease gives a function that waits for the next holder, and returns the Lease just before and after the change.
func (w *world) watchLease(lease *coordinationv1.Lease) func() (before, after coordinationv1.LeaseSpec) {
	w.t.Helper()
	w.refresh(lease)
	watcher, err := client.NewWithWatch(cluster.Config, client.Options{Scheme: scheme})
	must(w.t, err)
	changes, err := watcher.Watch(w.t.Context(), &coordinationv1.LeaseList{}, client.InNamespace(lease.Namespace),
		client.MatchingFields{"metadata.name": lease.Name}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: lease.ResourceVersion}})
	must(w.t, err)
	w.t.Cleanup(changes.Stop)

	last := lease.DeepCopy().Spec
	return func() (before, after coordinationv1.LeaseSpec) {
		w.t.Helper()
		defer time.AfterFunc(patience, changes.Stop).Stop()
		for change := range changes.ResultChan() {
			if change.Type != watch.Modified {
				break
			}
			if before, last = last, change.Object.(*coordinationv1.Lease).Spec; *last.HolderIdentity != *before.HolderIdentity {
				return before, last
			}
		}
		w.t.Fatal("gave up waiting for the Lease to change hands")
		return before, after
	}
}

func (w *world) expectLeaseLost(r *replica) {
	w.t.Helper()
	expectExit(w.t, r.Process, 1, "lost the lease")
}

func TestAStandbyIsReadyWritesNothingAndTakesOverOnSIGTERMAndAfterAKill(t *testing.T) {
	w := newWorld(t, withoutOperator)
	first := w.startReplica()
	w.awaitLeader(first)
	second := w.startReplica() // It is started only once /readyz answers.
	nextHolder := w.watchLease(first.lease)

	w.readyTeam("payments")
	w.apply(w.deadmanSwitch("payments", "one"))
	w.terdut.expectRoutes(createSwitch)
	looks := second.looks.Load()
	w.eventually("the standby to look at the Lease twice more", func() bool { return second.looks.Load() >= looks+2 })
	must(t, second.AwaitURL(t.Context(), second.URL+"/healthz"))
	equal(t, "the standby leads", w.leads(second), false)
	equal(t, "the standby's writes to Kubernetes", second.writes.Load(), 0)
	equal(t, "the standby's requests to Terdut", w.scrape(second.Operator).named("api_requests_total"), nil)

	// The leader is stopped with a create in flight, and gives the Lease up so that nobody need wait for it to run out.
	two := w.deadmanSwitch("payments", "two")
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, DelayReply: 500 * time.Millisecond})
	w.create(two)
	w.terdut.awaitWrite()
	stopped := time.Now()
	code, err := first.Stop()
	must(t, err)
	equal(t, "the exit code", code, 0)
	_, released := nextHolder()
	equal(t, "the holder after SIGTERM", *released.HolderIdentity, "")
	_, taken := nextHolder()
	t.Logf("The standby had the Lease %s after SIGTERM.", taken.AcquireTime.Sub(stopped))
	w.awaitLeader(second)
	w.awaitReady(two)
	w.terdut.expectRoutes(createSwitch)

	third := w.startReplica()
	killed := time.Now()
	second.Kill()
	three := w.deadmanSwitch("payments", "three")
	w.create(three)
	abandoned, taken := nextHolder()
	t.Logf("The standby had the Lease %s after a kill.", taken.AcquireTime.Sub(killed))
	equal(t, "the seconds that the Lease lasts", *abandoned.LeaseDurationSeconds, 15)
	// A standby tells renewals apart by their second, and not within one.
	if waited := taken.AcquireTime.Sub(abandoned.RenewTime.Truncate(time.Second)); waited < 15*time.Second {
		t.Errorf("the Lease was taken only %s after its last renewal", waited)
	}
	w.awaitLeader(third)
	w.awaitReady(three)
	w.terdut.expectRoutes(createSwitch)
}

func TestALeaderWhoseLeaseIsTakenAbandonsItsWritesAndExits(t *testing.T) {
	w := newWorld(t, withoutOperator)
	leader := w.startReplica("--log-format", "json")
	w.readyTeam("payments")
	watchdog := w.deadmanSwitch("payments", "watchdog")
	release := w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Hang: true})
	defer release()
	w.create(watchdog)
	w.terdut.awaitWrite()
	w.refresh(watchdog)
	version := watchdog.ResourceVersion

	w.edit(leader.lease, func() { leader.lease.Spec.HolderIdentity = new("another") })
	w.expectLeaseLost(leader)

	w.terdut.expectRoutes(createSwitch)
	w.refresh(watchdog, leader.lease)
	equal(t, "the version of the switch", watchdog.ResourceVersion, version)
	equal(t, "the holder", *leader.lease.Spec.HolderIdentity, "another")
	// Its last words are the ones that someone will search for.
	entries := logEntries(t, leader.Log())
	equal(t, "the level of the last line", entries[len(entries)-1].Level, "error")
}

func TestALeaderThatCannotRenewStopsBeforeAnotherLeads(t *testing.T) {
	w := newWorld(t, withoutOperator)
	leader := w.startReplica()
	w.readyTeam("payments")
	standby := w.startReplica()
	nextHolder := w.watchLease(leader.lease)

	leader.cutOff.Store(true)
	nextHolder()
	says(t, "the old leader's log, by the time that the Lease changes hands,", leader.Log(), "msg=Stopped")
	w.expectLeaseLost(leader)

	w.awaitLeader(standby)
	w.apply(w.deadmanSwitch("payments", "watchdog"))
	w.terdut.expectRoutes(createSwitch)
}
