package operator

import (
	"context"

	"github.com/sirupsen/logrus"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/scheme"
	"github.com/terdut-operator/terdut-operator/service"
)

// Events beyond these are only logged, so that they never slow a burst of real work.
const (
	eventBurst      = 50
	eventsPerSecond = 5
)

// events tells of changes, in the log and as Kubernetes events.
type events struct {
	recorder record.EventRecorder
	// A flood of good news must not crowd out a warning.
	normal, warnings *rate.Limiter
}

func newEvents(life context.Context, core corev1client.EventsGetter) *events {
	broadcaster := record.NewBroadcaster(record.WithContext(life))
	broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: core.Events("")})
	return &events{
		recorder: broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: fieldManager}),
		normal:   rate.NewLimiter(eventsPerSecond, eventBurst),
		warnings: rate.NewLimiter(eventsPerSecond, eventBurst),
	}
}

func (e *events) tell(log *logrus.Entry, obj runtime.Object, event service.Event) {
	level, eventType, limiter := logrus.InfoLevel, corev1.EventTypeNormal, e.normal
	if event.Warning {
		level, eventType, limiter = logrus.WarnLevel, corev1.EventTypeWarning, e.warnings
	}
	log.WithField("reason", event.Reason).Log(level, event.Message)
	if limiter.Allow() {
		e.recorder.Event(obj, eventType, event.Reason, event.Message)
	}
}
