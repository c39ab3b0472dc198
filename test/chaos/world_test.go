package chaos

import (
	"context"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	// Limit: after the same drift on three checks, as faults can make it, an object waits ten checks before it writes
	// again. At this interval that is well within patience.
	resync = time.Second
	// patience is far below the ten minutes for which a ServerMismatch stands, so a false one fails the test.
	patience = 4 * time.Minute
)

// world is a cluster, an operator, a fake Terdut, and the manifests that they should come to agree with. Call its methods
// only from the test's goroutine.
type world struct {
	t       *testing.T
	random  *rand.Rand
	cluster *sandbox.Cluster
	kube    client.Client
	terdut  *backend
	// operator is nil while it is down.
	operator *sandbox.Operator

	// manifests is what would be in Git, by object name. Only the test writes it, and never from what it reads.
	manifests map[string]client.Object
	// topics is what the Secret of ntfy topics holds.
	topics   map[string]string
	handMade faketerdut.State
	// pulses is by the name of the TerdutTeam.
	pulses map[string]pulse
	// holders are the objects that had their resource when all was last at rest.
	holders map[types.UID]bool

	removeFaults []func()
	secrets      *secrets
	journal      *journal
	figures      *figures
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), manifests: map[string]client.Object{}, topics: map[string]string{},
		secrets: newSecrets(), journal: &journal{}, figures: &figures{counts: map[string]int{}},
	}
	w.terdut = newBackend(t, w.secrets)
	w.plantHandMade()

	var err error
	w.cluster, err = sandbox.Start(t.Context(), sandbox.Options{WithMonitoringCRDs: true})
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			w.journal.save(t, w.terdut.Requests())
		}
		require.NoError(t, w.cluster.Stop())
	})

	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(corev1.AddToScheme, v1alpha1.AddToScheme, monitoringv1.AddToScheme, monitoringv1alpha1.AddToScheme)
	require.NoError(t, kinds.AddToScheme(scheme))
	w.kube, err = client.New(w.cluster.Config, client.Options{Scheme: scheme})
	require.NoError(t, err)

	for _, name := range namespaces {
		require.NoError(t, w.kube.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	w.watchForLeaks()
	w.startOperator()
	return w
}

func (w *world) startOperator() {
	var err error
	w.operator, err = w.cluster.StartOperatorWith(w.t.Context(), sandbox.Command{
		Args: []string{"--resync-interval", resync.String(), "--log-level", "debug"}, Output: w.journal,
	})
	require.NoError(w.t, err)
}

var crash = regexp.MustCompile(`(?m)^.*(DATA RACE|Recovered from a panic|panic:|fatal error:).*$`)

// bury takes what there is to learn from an operator that has ended.
func (w *world) bury() {
	log := w.operator.Log()
	w.operator = nil
	w.secrets.published("the operator's log", log)
	require.Empty(w.t, crash.FindAllString(log, 3), "the operator crashed")
}

func (w *world) stopOperator() {
	metrics, err := w.operator.Metrics(w.t.Context())
	require.NoError(w.t, err)
	w.secrets.published("the metrics", metrics)

	code, err := w.operator.Stop()
	require.NoError(w.t, err)
	w.bury()
	require.Zero(w.t, code, "the operator's exit code")
}

func (w *world) expectOperatorAlive() {
	select {
	case <-w.operator.Exited():
		w.bury()
		w.t.Fatal("The operator ended by itself")
	default:
	}
}

// await polls until there is no complaint, and gives the time that took.
func (w *world) await(what string, complaint func() string) time.Duration {
	w.t.Helper()
	for began := time.Now(); ; <-time.After(200 * time.Millisecond) {
		w.expectOperatorAlive()
		switch last := complaint(); {
		case last == "":
			return time.Since(began)
		case time.Since(began) > patience:
			w.t.Fatalf("Waited %s for %s:\n%s", patience, what, last)
		}
	}
}

func (w *world) until(what string, holds func() bool) {
	w.t.Helper()
	w.await("this: "+what, func() string {
		if holds() {
			return ""
		}
		return "it does not hold"
	})
}

func (w *world) awaitOperatorsEnd() {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	_, err := w.operator.Wait(ctx)
	require.NoError(w.t, err)
	w.bury()
}

func (w *world) awaitModel() time.Duration {
	w.t.Helper()
	return w.await("Terdut and the cluster to equal the manifests", func() string {
		w.expectHandMadeUntouched()
		w.hastenRetirements()
		w.feed()
		return w.differences()
	})
}

// settle waits until all is as the manifests say, and sees that it stays so without a write.
func (w *world) settle() time.Duration {
	w.t.Helper()
	day := today()
	took := w.awaitModel()

	// A write that brought the last difference to an end is in the log by now, since it is logged on arrival.
	before := len(w.terdut.Requests())
	since := func() []faketerdut.Request { return w.terdut.Requests()[before:] }
	w.await("three more drift checks", func() string {
		if probes := slices.DeleteFunc(since(), func(r faketerdut.Request) bool { return r.Route != "/healthz" }); len(probes) < 3 {
			return "the server is not being probed"
		}
		return ""
	})
	writes, differences := slices.DeleteFunc(since(), isRead), w.differences()
	if !today().Equal(day) {
		return w.settle() // Every schedule has just rolled forward.
	}
	require.Empty(w.t, writes, "writes at rest")
	require.Empty(w.t, differences, "differences at rest")
	w.noteHolders()
	w.journal.note("settled after %s", took)
	return took
}

func isRead(r faketerdut.Request) bool { return r.Method == http.MethodGet }

func today() time.Time { return time.Now().UTC().Truncate(24 * time.Hour) }

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func shuffled[T any](w *world, items []T) []T {
	items = slices.Clone(items)
	w.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
