package operator

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/sirupsen/logrus"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const metricPrefix = "terdut_operator_"

// requestMetrics counts, times and logs the requests to Terdut.
type requestMetrics struct {
	total    *prometheus.CounterVec
	duration *prometheus.HistogramVec
	log      *logrus.Logger
}

func newRequestMetrics(registry prometheus.Registerer, log *logrus.Logger) requestMetrics {
	return requestMetrics{
		log: log,
		total: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: metricPrefix + "api_requests_total", Help: "Requests to Terdut. The code is 0 when there was no reply.",
		}, []string{"server", "method", "route", "code"}),
		duration: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: metricPrefix + "api_request_duration_seconds", Help: "How long requests to Terdut took.",
		}, []string{"server", "method", "route"}),
	}
}

func (m requestMetrics) observe(server string, call terdut.Call) {
	m.total.WithLabelValues(server, call.Method, call.Route, strconv.Itoa(call.Status)).Inc()
	m.duration.WithLabelValues(server, call.Method, call.Route).Observe(call.Duration.Seconds())
	if m.log.IsLevelEnabled(logrus.DebugLevel) {
		m.log.WithFields(logrus.Fields{"server": server, "code": call.Status, "took": call.Duration.String()}).Debugf("%s %s", call.Method, call.Route)
	}
}

func (m requestMetrics) forget(server string) {
	m.total.DeletePartialMatch(prometheus.Labels{"server": server})
	m.duration.DeletePartialMatch(prometheus.Labels{"server": server})
}
