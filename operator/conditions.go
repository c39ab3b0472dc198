package operator

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// longestMessage is well within what the API server takes, so that no message can block a status.
const longestMessage = 8192

// verdict is what a pass has to say of an object.
type verdict struct {
	ready           bool
	reason, message string
	activity        *service.Activity
}

// write sets the conditions as kstatus reads them, which is how Flux and kubectl judge health.
func (v verdict) write(o outline) {
	set := func(conditionType string, status metav1.ConditionStatus, reason, message string) {
		if len(message) > longestMessage {
			message = strings.ToValidUTF8(message[:longestMessage], "")
		}
		meta.SetStatusCondition(&o.status.Conditions, metav1.Condition{
			Type: conditionType, Status: status, Reason: reason, Message: message, ObservedGeneration: o.GetGeneration(),
		})
	}
	setWhile := func(conditionType string, holds bool) {
		if holds {
			set(conditionType, metav1.ConditionTrue, v.reason, v.message)
		} else {
			meta.RemoveStatusCondition(&o.status.Conditions, conditionType)
		}
	}
	o.status.ObservedGeneration = o.GetGeneration()

	readiness := metav1.ConditionFalse
	if v.ready {
		readiness = metav1.ConditionTrue
	}
	set(v1alpha1.ConditionReady, readiness, v.reason, v.message)
	if o.readyAlias != "" {
		set(o.readyAlias, readiness, v.reason, v.message)
	}
	stalled := service.ClassOf(v.reason) == service.Stalled
	setWhile(v1alpha1.ConditionStalled, !v.ready && stalled)
	setWhile(v1alpha1.ConditionReconciling, !v.ready && !stalled)

	switch {
	case !o.hasActivity:
		meta.RemoveStatusCondition(&o.status.Conditions, v1alpha1.ConditionActive)
	case v.activity == nil:
		set(v1alpha1.ConditionActive, metav1.ConditionUnknown, v.reason, "Cannot tell; see the Ready condition")
	case v.activity.Reason == v1alpha1.ReasonActive:
		set(v1alpha1.ConditionActive, metav1.ConditionTrue, v.activity.Reason, v.activity.Message)
	case v.activity.Reason == v1alpha1.ReasonInactive:
		set(v1alpha1.ConditionActive, metav1.ConditionFalse, v.activity.Reason, v.activity.Message)
	default:
		set(v1alpha1.ConditionActive, metav1.ConditionUnknown, v.activity.Reason, v.activity.Message)
	}
}
