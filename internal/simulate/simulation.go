// Package simulate runs the operator on Kubernetes and Terdut in memory, one reconcile at a time and with no waiting.
// The controllers are the ones that run in a pod. Only their clock, their queues and their informers are replaced.
package simulate

import (
	"context"
	"net/http"
	"time"

	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/operator"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

const (
	// Namespace is where a Simulation looks for the operator's Secrets. No real namespace can have this name.
	Namespace = "operator.plan"
	// LongestRun is the most by which one RunUntilIdle moves the clock. It covers the wait before an old key is
	// revoked.
	LongestRun = deadman.ReloadTime + 2*time.Minute
	// never is the resync interval, since only RunUntilIdle starts a drift check.
	never = 10 * 365 * 24 * time.Hour
)

// Simulation is the operator on a cluster in memory. Nothing happens outside RunUntilIdle.
type Simulation struct {
	queue *SerialQueue
	graph *refs.Graph
}

// New sets the operator up on an empty cluster, whose clock it takes over. It needs ctx for as long as it is used.
func New(
	ctx context.Context, cluster *memcluster.Cluster, terdut http.RoundTripper, start time.Time,
) (*Simulation, error) {
	informers := cluster.Informers()
	queue := &SerialQueue{now: start, syncInformers: informers.Sync, byKind: map[string]*kindQueue{}}
	cluster.Now = queue.Now

	config := operator.Config{
		Cluster: cluster.Config(), Transport: terdut, Namespace: Namespace, ResyncInterval: never,
		Log: &logrus.Logger{Level: logrus.PanicLevel},
	}
	scheduling := controller.Scheduling{Clock: queue, DriftChecks: queue, NewQueue: queue.forKind}
	graph, err := operator.Build(ctx, config, scheduling, informers.Replace)
	return &Simulation{queue: queue, graph: graph}, err
}

// RunUntilIdle reconciles until nothing is left to do, and skips the waits.
func (s *Simulation) RunUntilIdle(ctx context.Context) error {
	deadline := s.queue.Now().Add(LongestRun)
	// The operator notices two things only at a drift check. One is that a borrowed Secret has gone. The other is what
	// a second TerdutServer has made in the same Terdut. It can take three checks for a user, then a team, and then the
	// team's objects to become Ready.
	for range 3 {
		if err := s.queue.runUntilIdle(ctx, deadline); err != nil {
			return err
		}
		for _, obj := range s.Objects() {
			if obj.Ready().Status != metav1.ConditionTrue || obj.BorrowsSecret != "" {
				s.graph.EnqueueAfter(obj.Kind, obj.Key(), 0)
			}
		}
	}
	return nil
}

// Objects gives every object of the operator's kinds, in no order. They must not be changed.
func (s *Simulation) Objects() (objects []refs.Object) {
	for _, kind := range v1alpha1.Kinds {
		objects = append(objects, s.graph.All(kind.Name)...)
	}
	return objects
}
