package chaos

import (
	"reflect"
	"slices"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// list gives our own objects, and those that alert sources generate.
func (w *world) list() (objects []client.Object, err error) {
	for _, list := range []client.ObjectList{
		&v1alpha1.TerdutServerList{}, &v1alpha1.TerdutServerBindingList{}, &v1alpha1.TerdutUserList{}, &v1alpha1.TerdutTeamList{},
		&v1alpha1.TerdutDeadmanSwitchList{}, &v1alpha1.TerdutEscalationRuleList{}, &v1alpha1.TerdutScheduleList{}, &v1alpha1.TerdutAlertSourceList{},
		&corev1.SecretList{}, &monitoringv1alpha1.AlertmanagerConfigList{}, &monitoringv1.PrometheusRuleList{},
	} {
		if err := w.kube.List(w.t.Context(), list); err != nil {
			return nil, err
		}
		require.NoError(w.t, meta.EachListItem(list, func(item runtime.Object) error {
			objects = append(objects, item.(client.Object))
			return nil
		}))
	}
	return slices.DeleteFunc(objects, func(obj client.Object) bool { return obj.GetNamespace() == sandbox.Namespace }), nil
}

func (w *world) objects() []client.Object {
	objects, err := w.list()
	require.NoError(w.t, err)
	return objects
}

// live gives what the cluster holds under a manifest's name, or nil.
func (w *world) live(manifest client.Object) client.Object {
	obj := reflect.New(reflect.TypeOf(manifest).Elem()).Interface().(client.Object)
	err := w.kube.Get(w.t.Context(), client.ObjectKeyFromObject(manifest), obj)
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(w.t, err)
	return obj
}

func kindOf(obj client.Object) string { return reflect.TypeOf(obj).Elem().Name() }

// statusOf gives what the statuses of our kinds have in common, and false for another kind.
func statusOf(obj client.Object) (v1alpha1.ManagedStatus, bool) {
	switch obj := obj.(type) {
	case *v1alpha1.TerdutServer:
		return v1alpha1.ManagedStatus{Status: obj.Status}, true
	case *v1alpha1.TerdutServerBinding:
		return v1alpha1.ManagedStatus{Status: obj.Status}, true
	case *v1alpha1.TerdutUser:
		return obj.Status.ManagedStatus, true
	case *v1alpha1.TerdutTeam:
		return obj.Status.ManagedStatus, true
	case *v1alpha1.TerdutDeadmanSwitch:
		return obj.Status.ManagedStatus, true
	case *v1alpha1.TerdutEscalationRule:
		return obj.Status.ManagedStatus, true
	case *v1alpha1.TerdutSchedule:
		return obj.Status.ManagedStatus, true
	case *v1alpha1.TerdutAlertSource:
		return obj.Status.ManagedStatus, true
	}
	return v1alpha1.ManagedStatus{}, false
}

// Limit: a replaced integration stays for ten minutes. This moves its time forward, so that the model can demand
// exactly one, and one that the operator has lost track of still shows.
func (w *world) hastenRetirements() {
	var sources v1alpha1.TerdutAlertSourceList
	require.NoError(w.t, w.kube.List(w.t.Context(), &sources))
	for _, source := range sources.Items {
		applied := source.Status.LastApplied
		if applied == nil || !slices.ContainsFunc(applied.Retiring, func(r v1alpha1.RetiringIntegration) bool { return r.DeleteAt.After(time.Now()) }) {
			continue
		}
		for i := range applied.Retiring {
			applied.Retiring[i].DeleteAt = metav1.Now()
		}
		if err := w.kube.Status().Update(w.t.Context(), &source); !apierrors.IsConflict(err) {
			require.NoError(w.t, client.IgnoreNotFound(err))
		}
	}
}
