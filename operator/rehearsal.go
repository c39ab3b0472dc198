package operator

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

const (
	// RehearsalNamespace is where a Rehearsal looks for the operator's Secrets. No real namespace can have this name.
	RehearsalNamespace = "operator.plan"
	// LongestSettle is the most by which one Settle moves the clock. It covers the wait before a replaced key is revoked.
	LongestSettle = deadman.ReloadTime + 2*time.Minute
	// never is the interval of a Rehearsal's drift checks, which only Settle starts.
	never = 10 * 365 * 24 * time.Hour
)

// Rehearsal is the operator on a cluster in memory, for `terdut-operator plan`. It has the wiring of Run, and no
// workers: nothing happens outside Settle. It is not offered to other programs.
type Rehearsal struct {
	stepper *controller.Stepper
	graph   *refs.Graph
}

// Rehearse sets the operator up on an empty cluster, whose clock it takes over. It needs ctx for as long as it is used.
func Rehearse(ctx context.Context, cluster *memcluster.Cluster, terdut http.RoundTripper, start time.Time) (*Rehearsal, error) {
	caches := cluster.Feed()
	stepper := &controller.Stepper{
		Now: start, Sync: caches.Sync,
		Order: []string{
			refs.KindServer, refs.KindBinding, refs.KindUser, refs.KindTeam,
			"TerdutSchedule", "TerdutEscalationRule", kindAlertSource, "TerdutDeadmanSwitch",
		},
		// The other timers are for midnight and for pauses, which come whatever is applied.
		Awaited: func(obj refs.Object) bool {
			return obj.Deleting() || len(obj.Previous()) > 0 || obj.Kind == kindAlertSource
		},
	}
	cluster.Now = func() time.Time { return stepper.Now }

	config := Config{
		Cluster: cluster.Config(), Transport: terdut, Namespace: RehearsalNamespace, ResyncInterval: never,
		Log: &logrus.Logger{Level: logrus.PanicLevel}, stepper: stepper, feed: caches,
	}
	httpClient := &http.Client{Transport: cluster}
	clientset, clientsetErr := versioned.NewForConfigAndClient(config.Cluster, httpClient)
	core, coreErr := corev1client.NewForConfigAndClient(config.Cluster, httpClient)
	if err := cmp.Or(clientsetErr, coreErr); err != nil {
		return nil, err
	}
	w, err := wire(ctx, config, httpClient, clientset, core, prometheus.NewRegistry())
	if err != nil {
		return nil, err
	}
	caches.Take(&corev1.Secret{}, w.secrets.informer)
	return &Rehearsal{stepper: stepper, graph: w.graph}, nil
}

// Settle reconciles until all is at rest, and skips the waits.
func (r *Rehearsal) Settle(ctx context.Context) error {
	deadline := r.stepper.Now.Add(LongestSettle)
	// What is made through one TerdutServer, another for the same Terdut sees only at a drift check. An object may wait
	// for a team, and that for a user.
	for range 3 {
		if err := r.stepper.Settle(ctx, deadline); err != nil {
			return err
		}
		for _, obj := range r.Objects() {
			if obj.Ready().Status != metav1.ConditionTrue {
				r.stepper.Recheck(obj)
			}
		}
	}
	return nil
}

// Objects gives every object of the operator's kinds as the last Settle left it, in no order. They must not be changed.
func (r *Rehearsal) Objects() (objects []refs.Object) {
	for _, kind := range r.stepper.Order {
		objects = append(objects, r.graph.All(kind)...)
	}
	return objects
}
