package e2e

import (
	"cmp"
	"fmt"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// The intervals between drift checks.
const (
	often = time.Second
	never = 24 * time.Hour
)

// world is one test's share of the cluster. Its methods end the test when they fail, so call them only from the test's
// own goroutine.
type world struct {
	t *testing.T
	// namespace is also the name of the world's server, and the prefix of all else that it has outside the namespace.
	namespace      string
	controllerName string
	terdut         *backend
	// operator is the one that was started last.
	operator *sandbox.Operator

	settings   settings
	namespaces []string
	backends   []*backend
	operators  []*sandbox.Operator
	listeners  []*httptest.Server
	created    []client.Object
	secrets    []string
}

type settings struct {
	resync        time.Duration
	profile       faketerdut.Profile
	clusterName   string
	flags         []string
	users         []string
	noOperator    bool
	notConnected  bool
	alone         bool
	successorWait time.Duration
}

type option func(*settings)

// withoutDriftChecks leaves wake-ups as the only reason for the operator to act.
func withoutDriftChecks(s *settings) { s.resync = never }

// withoutOperator leaves it to the test to call startOperator.
func withoutOperator(s *settings) { s.noOperator = true }

// unconnected leaves it to the test to create the key's Secret, the server and the binding.
func unconnected(s *settings) { s.notConnected = true }

// waitingForSuccessors has a deletion wait so long for another object to take over. Otherwise it does not wait.
func waitingForSuccessors(wait time.Duration) option {
	return func(s *settings) { s.successorWait = wait }
}

// alone runs the test while no other does, until it calls t.Parallel.
func alone(s *settings) { s.alone = true }

// withUsers has the users in Terdut before the operator first lists them.
func withUsers(names ...string) option { return func(s *settings) { s.users = names } }

func withProfile(profile faketerdut.Profile) option { return func(s *settings) { s.profile = profile } }
func withClusterName(name string) option            { return func(s *settings) { s.clusterName = name } }
func withFlags(flags ...string) option              { return func(s *settings) { s.flags = flags } }

var worlds atomic.Int64

// newWorld makes the test parallel, and gives it a bound namespace, a Ready server and a running operator.
func newWorld(t *testing.T, options ...option) *world {
	t.Helper()
	name := fmt.Sprintf("w%03d", worlds.Add(1))
	w := &world{t: t, namespace: name, controllerName: "e2e.example.com/" + name, settings: settings{resync: often}}
	for _, apply := range options {
		apply(&w.settings)
	}
	if !w.settings.alone {
		t.Parallel()
	}
	avoidMidnight()
	t.Cleanup(w.end)

	w.createNamespace(name)
	w.terdut = w.newBackend(name)
	w.terdut.addUsers(w.settings.users...)
	w.terdut.editedAt.Store(0) // No operator has read a list yet.
	if !w.settings.notConnected {
		w.create(w.terdut.connection()...)
	}
	if !w.settings.noOperator {
		w.startOperator()
		if !w.settings.notConnected {
			w.awaitReady(w.terdut.server)
		}
	}
	return w
}

// avoidMidnight holds back a test that would still be running at midnight UTC, when every schedule rolls forward.
func avoidMidnight() {
	const aDay, aLongTest = 24 * time.Hour, 2 * time.Minute
	if left := time.Until(time.Now().Truncate(aDay).Add(aDay)); left < aLongTest {
		<-time.After(left)
	}
}

// addNamespace creates a further namespace, with no binding, and returns its name.
func (w *world) addNamespace(suffix string) string {
	w.t.Helper()
	name := w.namespace + "-" + suffix
	w.createNamespace(name)
	return name
}

func (w *world) createNamespace(name string) {
	w.t.Helper()
	must(w.t, kube.Create(w.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	w.namespaces = append(w.namespaces, name)
}

// startOperator starts one more operator for this world. Its flags win over the world's.
func (w *world) startOperator(flags ...string) *sandbox.Operator {
	w.t.Helper()
	return w.startOperatorWith(sandbox.Command{Args: flags})
}

// startOperatorWith is startOperator with an environment of the test's choice.
func (w *world) startOperatorWith(command sandbox.Command) *sandbox.Operator {
	w.t.Helper()
	// At debug level every test also shows that no secret is logged.
	own := []string{"--controller-name", w.controllerName, "--resync-interval", w.settings.resync.String(), "--log-level", "debug"}
	command.Args = slices.Concat(own, w.settings.flags, command.Args)
	command.Env = append(command.Env, "SANDBOX_SUCCESSOR_WAIT="+cmp.Or(w.settings.successorWait, time.Nanosecond).String())
	operator, err := cluster.StartOperatorWith(w.t.Context(), command)
	must(w.t, err)
	w.operator, w.operators = operator, append(w.operators, operator)
	return operator
}

// stopOperator sends SIGTERM, and expects a clean end.
func (w *world) stopOperator() {
	w.t.Helper()
	code, err := w.operator.Stop()
	must(w.t, err)
	equal(w.t, "the operator's exit code", code, 0)
}

func (w *world) restartOperator() {
	w.t.Helper()
	w.stopOperator()
	w.startOperator()
}

// keep closes the listener only after the operators have ended, so that they do not report its loss.
func (w *world) keep(listener *httptest.Server) *httptest.Server {
	w.listeners = append(w.listeners, listener)
	return listener
}

// keepSecret fails the test if the value ever shows in a log, an event or a status. API keys and the keys of
// integrations that last until the test's end are covered without it.
func (w *world) keepSecret(value string) {
	w.secrets = append(w.secrets, value)
}
