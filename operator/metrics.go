package operator

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/sirupsen/logrus"
	kooperprometheus "github.com/spotahome/kooper/v2/metrics/prometheus"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const metricPrefix = "terdut_operator_"

// metrics is what is counted as it happens. What describes objects is in census.go.
type metrics struct {
	registry        *prometheus.Registry
	kooper          *kooperprometheus.Recorder
	reconciles      *prometheus.CounterVec
	driftRepairs    *prometheus.CounterVec
	requests        *prometheus.CounterVec
	requestDuration *prometheus.HistogramVec
	leader          prometheus.Gauge
}

func newMetrics(o *operator) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), census{o})
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: metricPrefix + name, Help: help}, labels)
	}
	return &metrics{
		registry:     registry,
		kooper:       kooperprometheus.New(kooperprometheus.Config{Registerer: registry}),
		reconciles:   counter("reconciles_total", "Passes over an object, by how they ended.", "kind", "result"),
		driftRepairs: counter("drift_repairs_total", "Passes that undid a change made behind the operator's back.", "kind"),
		requests:     counter("api_requests_total", "Requests to Terdut. The code is 0 when there was no reply.", "server", "method", "route", "code"),
		requestDuration: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: metricPrefix + "api_request_duration_seconds", Help: "How long requests to Terdut took.",
		}, []string{"server", "method", "route"}),
		leader: add.NewGauge(prometheus.GaugeOpts{Name: metricPrefix + "leader", Help: "1 while this instance is the one that writes."}),
	}
}

// observer counts and logs the requests to one server.
func (o *operator) observer(server string) func(terdut.Call) {
	return func(call terdut.Call) {
		o.metrics.requests.WithLabelValues(server, call.Method, call.Route, strconv.Itoa(call.Status)).Inc()
		o.metrics.requestDuration.WithLabelValues(server, call.Method, call.Route).Observe(call.Duration.Seconds())
		if o.Log.IsLevelEnabled(logrus.DebugLevel) {
			o.Log.WithFields(logrus.Fields{"server": server, "code": call.Status, "took": call.Duration.String()}).Debugf("%s %s", call.Method, call.Route)
		}
	}
}

func (m *metrics) forgetServer(server string) {
	m.requests.DeletePartialMatch(prometheus.Labels{"server": server})
	m.requestDuration.DeletePartialMatch(prometheus.Labels{"server": server})
}
