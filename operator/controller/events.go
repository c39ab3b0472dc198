package controller

import (
	"github.com/sirupsen/logrus"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"

	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Events beyond this rate are only logged, so that they never slow a burst of real work.
const (
	eventBurst      = 50
	eventsPerSecond = 5
)

// eventSink writes events to the log and to Kubernetes.
type eventSink struct {
	recorder record.EventRecorder
	// Each type has its own limit, so that a flood of normal events cannot crowd out a warning.
	normal, warnings *rate.Limiter
}

func newEventSink(recorder record.EventRecorder) eventSink {
	return eventSink{recorder: recorder, normal: rate.NewLimiter(eventsPerSecond, eventBurst), warnings: rate.NewLimiter(eventsPerSecond, eventBurst)}
}

func (e eventSink) publish(log *logrus.Entry, obj runtime.Object, event converge.Event) {
	level, eventType, limiter := logrus.InfoLevel, corev1.EventTypeNormal, e.normal
	if event.Warning {
		level, eventType, limiter = logrus.WarnLevel, corev1.EventTypeWarning, e.warnings
	}
	log.WithField("reason", event.Reason).Log(level, event.Message)
	if limiter.Allow() {
		e.recorder.Event(obj, eventType, event.Reason, event.Message)
	}
}
