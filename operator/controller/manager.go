// Package controller runs each kind on kooper, and makes all of the operator's writes to its own
// objects: the finalizer, the status and events. What to do with an object is up to the kind's
// Reconciler; this package never talks to Terdut.
package controller

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/sirupsen/logrus"
	kooperprometheus "github.com/spotahome/kooper/v2/metrics/prometheus"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"

	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// On a stop, reconciles get drainTime to finish, and then saveTime to store their status. Together
// with the lease's retry period, that lets a standby take over within 5 seconds.
const (
	drainTime = 2 * time.Second
	saveTime  = 500 * time.Millisecond
)

// Options is what all controllers have in common.
type Options struct {
	ControllerName string
	ResyncInterval time.Duration
	// Workers is how many objects of one kind are reconciled at once for one server.
	Workers int
	// Patience replaces the constant of that name, if it is not zero.
	Patience time.Duration
	Log      *logrus.Logger
	Graph    *refs.Graph
	Recorder record.EventRecorder
	Metrics  prometheus.Registerer
	Scheduling
}

// Manager runs the controllers, and owns what they have to share.
type Manager struct {
	Options
	controllers []func(context.Context, drainContexts) error
	queues      []*workQueue
	events      eventSink
	// Each reconcile holds one unit of draining. A stop acquires all units, and so waits for the reconciles and starts no
	// more. A sync.RWMutex would do the same, but would stop the clock of testing/synctest.
	draining *semaphore.Weighted

	kooperMetrics            *kooperprometheus.Recorder
	reconciles, driftRepairs *prometheus.CounterVec
	leader                   prometheus.Gauge
}

// NewManager makes a manager with no controllers.
func NewManager(options Options) *Manager {
	options.Patience = cmp.Or(options.Patience, Patience)
	if options.Clock == nil {
		options.Clock = clock.RealClock{}
	}
	if options.DriftChecks == nil {
		options.DriftChecks = resyncSchedule{epoch: options.Clock.Now(), interval: options.ResyncInterval}
	}
	metrics := promauto.With(options.Metrics)
	return &Manager{
		Options:       options,
		draining:      semaphore.NewWeighted(math.MaxInt64),
		events:        newEventSink(options.Recorder),
		kooperMetrics: kooperprometheus.New(kooperprometheus.Config{Registerer: options.Metrics}),
		reconciles: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "terdut_operator_reconciles_total", Help: "Reconciles of an object, by how they ended.",
		}, []string{"kind", "result"}),
		driftRepairs: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "terdut_operator_drift_repairs_total", Help: "Reconciles that undid a change made behind the operator's back.",
		}, []string{"kind"}),
		leader: metrics.NewGauge(prometheus.GaugeOpts{Name: "terdut_operator_leader", Help: "1 while this instance is the one that writes."}),
	}
}

// Close ends the goroutines of a manager that has never run.
func (m *Manager) Close() {
	for _, queue := range m.queues {
		queue.ShutDown()
	}
}

// drainContexts replace the context that kooper gives a handler, which never ends. The save context ends a little after
// work, so that a request which was cancelled is still recorded in the status.
type drainContexts struct {
	work, save context.Context
}

// Run runs the controllers until ctx ends, and then drains them. Once leaderCtx ends, they write no more.
func (m *Manager) Run(ctx, leaderCtx context.Context) error {
	save, endSaves := context.WithCancel(leaderCtx)
	defer endSaves()
	work, endWork := context.WithCancel(save)
	defer endWork()
	m.leader.Set(1)
	defer m.leader.Set(0)

	controllers, running := errgroup.WithContext(ctx)
	running, halt := context.WithCancel(running)
	defer halt()
	context.AfterFunc(leaderCtx, halt)
	for _, run := range m.controllers {
		controllers.Go(func() error {
			if err := run(running, drainContexts{work: work, save: save}); running.Err() == nil {
				return err
			}
			return nil
		})
	}
	err := controllers.Wait()

	defer time.AfterFunc(drainTime, endWork).Stop()
	defer time.AfterFunc(drainTime+saveTime, endSaves).Stop()
	_ = m.draining.Acquire(context.WithoutCancel(ctx), math.MaxInt64) // It is never released, since a manager runs only once.
	return err
}
