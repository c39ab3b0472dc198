package operator

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

var (
	managedResources = prometheus.NewDesc(metricPrefix+"managed_resources",
		"Objects that carry this instance's finalizer.", []string{"kind"}, nil)
	notReady = prometheus.NewDesc(metricPrefix+"not_ready",
		"1 for each object whose Ready condition is false.", []string{"kind", "namespace", "name", "reason"}, nil)
	notActive = prometheus.NewDesc(metricPrefix+"not_active",
		"1 for each object whose Active condition is false.", []string{"kind", "namespace", "name"}, nil)
	scheduleDaysLeft = prometheus.NewDesc(metricPrefix+"schedule_days_left",
		"Days until a schedule's filled days run out, counting today.", []string{"namespace", "name"}, nil)
	onCall = prometheus.NewDesc(metricPrefix+"on_call",
		"1 for the person who holds today in a schedule.", []string{"namespace", "name", "username"}, nil)
	pauseEnd = prometheus.NewDesc(metricPrefix+"pause_end_timestamp_seconds",
		"When the pause ends, for each switch that is paused.", []string{"namespace", "name"}, nil)
)

// stateCollector reads the gauges off the caches at each scrape, so that they are right after a restart
// and no series outlives its object.
func stateCollector(graph *refs.Graph, controllerName string) prometheus.CollectorFunc {
	return func(out chan<- prometheus.Metric) {
		gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
		}
		for _, k := range v1alpha1.Kinds {
			kind := k.Name
			managed := 0.0
			for _, obj := range graph.All(kind) {
				if _, shard := graph.ShardOf(obj); shard != controllerName {
					continue
				}
				if obj.HasFinalizer() {
					managed++
				}
				if ready := obj.Ready(); ready.Status == metav1.ConditionFalse {
					gauge(notReady, 1, kind, obj.GetNamespace(), obj.GetName(), ready.Reason)
				}
				if obj.Condition(v1alpha1.ConditionActive).Status == metav1.ConditionFalse {
					gauge(notActive, 1, kind, obj.GetNamespace(), obj.GetName())
				}
				gaugesOfKind(obj, gauge)
			}
			gauge(managedResources, managed, kind)
		}
	}
}

// gaugesOfKind reports what only one kind has.
func gaugesOfKind(obj refs.Object, gauge func(desc *prometheus.Desc, value float64, labels ...string)) {
	switch typed := obj.Object.(type) {
	case *v1alpha1.TerdutSchedule:
		gauge(scheduleDaysLeft, daysLeft(typed, time.Now()), obj.GetNamespace(), obj.GetName())
		if typed.Status.OnCall != "" {
			gauge(onCall, 1, obj.GetNamespace(), obj.GetName(), typed.Status.OnCall)
		}
	case *v1alpha1.TerdutDeadmanSwitch:
		if end := pausedUntil(typed); !end.IsZero() {
			gauge(pauseEnd, float64(end.Unix()), obj.GetNamespace(), obj.GetName())
		}
	}
}

// daysLeft goes by the date in the status, so it keeps falling while the schedule cannot be applied.
func daysLeft(schedule *v1alpha1.TerdutSchedule, now time.Time) float64 {
	const day = 24 * time.Hour
	last, err := v1alpha1.Date(schedule.Status.FilledUntil).Parse()
	if err != nil {
		return 0
	}
	return max(0, float64(last.Sub(now.Truncate(day))/day+1))
}
