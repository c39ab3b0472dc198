package prove

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	"k8s.io/client-go/rest"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/operator"
)

// side is one of the two servers that the operator talks to.
type side string

const (
	kubernetes side = "Kubernetes"
	terdut     side = "Terdut"
	// process is no server, but it too can be down until it is brought up.
	process side = "the operator"
)

// write is a request of the operator's that changes something.
type write struct {
	side         side
	method, path string
}

func (w write) String() string {
	_, path, _ := strings.Cut(w.path, "/v1alpha1")
	if path == "" {
		path = w.path
	}
	return fmt.Sprintf("%s %s in %s", w.method, path, w.side)
}

// fault is what happens to one write. The zero fault lets it through.
type fault string

const (
	// The operator is back a second after killedBefore. After killedAfter it stays down, as a side does in an outage.
	killedBefore fault = "killed before"
	killedAfter  fault = "killed after"
	fails        fault = "fails"
	replyLost    fault = "reply lost"
	outage       fault = "outage"
	// landsLate takes effect 5 s after its failure was reported, and ignored is answered with success and has no effect.
	landsLate fault = "lands late"
	ignored   fault = "ignored"
)

// world is an operator between a Kubernetes and a fake Terdut, with every request in the test's hands.
type world struct {
	t      *testing.T
	config operator.Config
	terdut *faketerdut.Server
	began  time.Time
	// faultAt decides about each write before it is sent, and landed is told of each that took effect. They take turns.
	faultAt func(write) fault
	landed  func(w write, reply []byte)

	turn      sync.Mutex
	processes sync.WaitGroup
	// metrics belongs to the present process.
	metrics atomic.Pointer[prometheus.Registry]

	mu sync.Mutex
	// kill ends the present process.
	kill context.CancelFunc
	// down has a channel for each side that is down, which is closed when it is back.
	down    map[side]chan struct{}
	journal bytes.Buffer
}

func newWorld(t *testing.T, cluster *rest.Config, name string, resync time.Duration) *world {
	w := &world{t: t, terdut: faketerdut.New(faketerdut.Options{APIKey: "key"}), began: time.Now(), down: map[side]chan struct{}{}}
	log := logrus.New()
	log.Out, log.Formatter = w, &logrus.TextFormatter{DisableTimestamp: true}
	w.config = operator.Config{Cluster: cluster, Log: log, Namespace: name, ControllerName: v1alpha1.DefaultControllerName, ResyncInterval: resync, Workers: 2}
	t.Cleanup(w.processes.Wait)
	return w
}

// inMemory runs a test under a clock that moves only while all its goroutines wait. A sleep there takes no time.
func inMemory(t *testing.T, test func(*testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Minute) }) // The clock stops with the test, and the informers need it in order to end.
		test(t)
	})
}

// server gives the objects that lead to the fake Terdut. The world's name is also that of its server and of its own namespace.
func (w *world) server() []*memcluster.Object {
	name := w.config.Namespace
	return []*memcluster.Object{
		parse(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: terdut}, stringData: {api-key: key}}", name)),
		object("TerdutServer", "", name, fmt.Sprintf("endpoint: 'http://%s.invalid', apiKeySecretRef: {name: terdut}, controllerName: %s", name, w.config.ControllerName)),
	}
}

// Write adds a line to the journal, which a failure prints.
func (w *world) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(&w.journal, "%12s  %s", time.Since(w.began).Round(time.Millisecond), line)
	return len(line), nil
}

func (w *world) note(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }

// takeJournal gives all that has happened since it was last called.
func (w *world) takeJournal() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.journal.Reset()
	return w.journal.String()
}

// start runs an operator after a delay, until it is killed or the test ends.
func (w *world) start(delay time.Duration) {
	ctx, kill := context.WithCancel(w.t.Context())
	w.mu.Lock()
	w.kill = kill
	w.mu.Unlock()

	config := w.config
	config.Cluster = rest.CopyConfig(config.Cluster)
	config.Cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return &line{w, ctx, kubernetes, next} })
	config.Transport = &line{w, ctx, terdut, handler{w.terdut}}
	w.processes.Go(func() {
		w.awaitUp(ctx, process)
		for time.Sleep(delay); ctx.Err() == nil; time.Sleep(time.Second) { // As a kubelet does, while a CRD is missing.
			config.Registry = prometheus.NewRegistry()
			w.metrics.Store(config.Registry)
			if err := operator.Run(ctx, config); err != nil {
				w.note("the operator ended: %v", err)
			}
		}
	})
}

// stop kills the operator, which can send nothing more.
func (w *world) stop() {
	w.note("the operator is killed")
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kill()
}

func (w *world) restart(delay time.Duration) {
	w.stop()
	w.start(delay)
}

func (w *world) takeDown(s side) {
	w.note("%s goes down", s)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.down[s] == nil {
		w.down[s] = make(chan struct{})
	}
}

func (w *world) bringUp(sides ...side) {
	for _, s := range sides {
		if back := w.outage(s); back != nil {
			w.note("%s is back", s)
			w.mu.Lock()
			delete(w.down, s)
			w.mu.Unlock()
			close(back)
		}
	}
}

func (w *world) awaitUp(ctx context.Context, s side) {
	if back := w.outage(s); back != nil {
		select {
		case <-back:
		case <-ctx.Done():
		}
	}
}

func (w *world) outage(s side) chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.down[s]
}

// handler is a transport that calls a handler.
type handler struct{ http.Handler }

func (h handler) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, served := httptest.NewRecorder(), r.Clone(context.WithoutCancel(r.Context()))
	if served.Body == nil {
		served.Body = http.NoBody
	}
	h.ServeHTTP(reply, served)
	return reply.Result(), nil
}

// line carries the requests of one process to one side.
type line struct {
	world *world
	alive context.Context //nolint:containedctx // It is the process's life, and no request's.
	side  side
	next  http.RoundTripper
}

var (
	errRefused = &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	errLost    = errors.New("the reply was lost")
)

// latency differs from one request to another, and is the same in every run. So the clock, and not Go's scheduler,
// puts the requests in order. Only reconciles that wake at the same instant may still go in either.
func latency(r *http.Request) time.Duration {
	return time.Millisecond + time.Duration(crc32.ChecksumIEEE([]byte(r.Method+r.URL.Path))%uint32(time.Millisecond))
}

func (l *line) RoundTrip(r *http.Request) (*http.Response, error) {
	time.Sleep(latency(r))
	defer time.Sleep(latency(r))
	switch query := r.URL.Query(); {
	case l.alive.Err() != nil, l.world.outage(l.side) != nil:
		return nil, errRefused
	case query.Has("watch"):
		reply, err := l.next.RoundTrip(r)
		if err == nil {
			reply.Body = struct {
				io.Reader
				io.Closer
			}{bufio.NewReaderSize(&laggingWatch{l, reply.Body, 2 * latency(r)}, 1<<14), reply.Body}
		}
		return reply, err
	case r.Method == http.MethodGet, query.Has("dryRun"), strings.Contains(r.URL.Path, "/events"):
		return l.next.RoundTrip(r)
	default:
		return l.write(r)
	}
}

func (l *line) write(r *http.Request) (*http.Response, error) {
	w, sent := l.world, write{l.side, r.Method, r.URL.Path}
	w.turn.Lock()
	defer w.turn.Unlock()
	fault := w.faultAt(sent)
	if fault != "" {
		w.note("FAULT: %s: %s", sent, fault)
	}
	switch fault {
	case killedBefore:
		w.restart(time.Second)
		return nil, errRefused
	case outage:
		w.takeDown(l.side)
		return nil, errRefused
	case fails:
		return &http.Response{StatusCode: http.StatusInternalServerError, Body: http.NoBody}, nil
	case ignored:
		return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
	case landsLate:
		time.AfterFunc(5*time.Second, func() {
			w.turn.Lock()
			defer w.turn.Unlock()
			_, _ = l.send(r, sent) //nolint:bodyclose // It is in memory.
		})
		return nil, errLost
	case killedAfter:
		w.takeDown(process)
		defer w.restart(time.Second)
	case replyLost:
	default:
		return l.send(r, sent)
	}
	_, _ = l.send(r, sent)
	return nil, errLost
}

func (l *line) send(r *http.Request, sent write) (*http.Response, error) {
	reply, err := l.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(reply.Body)
	err = errors.Join(err, reply.Body.Close())
	reply.Body = io.NopCloser(bytes.NewReader(body))
	l.world.note("%s: %d", sent, reply.StatusCode)
	if err == nil && reply.StatusCode < http.StatusMultipleChoices {
		l.world.landed(sent, body)
	}
	return reply, err
}

// laggingWatch keeps the operator's caches behind its own writes, and still while Kubernetes is down.
type laggingWatch struct {
	*line
	events io.Reader
	lag    time.Duration
}

func (l *laggingWatch) Read(into []byte) (int, error) {
	n, err := l.events.Read(into)
	time.Sleep(l.lag)
	l.world.awaitUp(l.alive, kubernetes)
	return n, err
}
