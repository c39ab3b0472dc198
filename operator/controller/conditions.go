package controller

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// longestMessage is well within what the API server takes, so that no message can block a status.
const longestMessage = 8192

// setConditions follows the conventions of kstatus, by which Flux and kubectl judge health.
func setConditions(obj refs.Object, readyReason string, result converge.Result, problem *converge.Error) {
	ready, reason, message := metav1.ConditionTrue, cmp.Or(readyReason, v1alpha1.ReasonApplied), result.Summary
	if problem != nil {
		ready, reason, message = metav1.ConditionFalse, problem.Reason, problem.Message
	}
	message = obj.String() + ": " + message

	set := func(conditionType string, status metav1.ConditionStatus, reason, message string) {
		if len(message) > longestMessage {
			message = strings.ToValidUTF8(message[:longestMessage], "")
		}
		meta.SetStatusCondition(&obj.Status.Conditions, metav1.Condition{
			Type: conditionType, Status: status, Reason: reason, Message: message, ObservedGeneration: obj.GetGeneration(),
		})
	}
	setWhile := func(conditionType string, holds bool) {
		if holds {
			set(conditionType, metav1.ConditionTrue, reason, message)
		} else {
			meta.RemoveStatusCondition(&obj.Status.Conditions, conditionType)
		}
	}

	obj.Status.ObservedGeneration = obj.GetGeneration()
	set(v1alpha1.ConditionReady, ready, reason, message)
	if obj.ReadyAlias != "" {
		set(obj.ReadyAlias, ready, reason, message)
	}
	setWhile(v1alpha1.ConditionStalled, problem != nil && problem.Class() == converge.Stalled)
	setWhile(v1alpha1.ConditionReconciling, problem != nil && problem.Class() != converge.Stalled)

	switch activity := result.Active; {
	case !obj.HasActive:
		meta.RemoveStatusCondition(&obj.Status.Conditions, v1alpha1.ConditionActive)
	case activity == nil:
		set(v1alpha1.ConditionActive, metav1.ConditionUnknown, reason, "Cannot tell; see the Ready condition")
	case activity.Reason == v1alpha1.ReasonActive:
		set(v1alpha1.ConditionActive, metav1.ConditionTrue, activity.Reason, activity.Message)
	case activity.Reason == v1alpha1.ReasonInactive:
		set(v1alpha1.ConditionActive, metav1.ConditionFalse, activity.Reason, activity.Message)
	default:
		set(v1alpha1.ConditionActive, metav1.ConditionUnknown, activity.Reason, activity.Message)
	}
}
