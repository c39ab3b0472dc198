package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// end checks what must hold in every world, explains a failure, and clears the world away so that later operators have
// less to watch. The empty namespaces stay, since deleting one is a lot of work for the API server.
func (w *world) end() {
	ctx := context.WithoutCancel(w.t.Context())
	for _, operator := range w.operators {
		operator.Kill()
	}
	for _, listener := range w.listeners {
		listener.Close()
	}
	objects := w.terdutObjects(ctx)
	events := listIn(ctx, w, &corev1.EventList{})

	w.checkOutput(slices.Concat(objects, events))
	if w.t.Failed() {
		w.explain(objects)
	}
	generated := listIn(ctx, w, &corev1.SecretList{}, &monitoringv1.PrometheusRuleList{}, &monitoringv1alpha1.AlertmanagerConfigList{})
	for _, backend := range w.backends {
		generated = append(generated, backend.secret)
	}
	for _, object := range slices.Concat(objects, generated) {
		if err := erase(ctx, object); err != nil {
			w.t.Errorf("clearing away %s: %v", describe(object), err)
		}
	}
}

// terdutObjects lists dependents before what they depend on.
func (w *world) terdutObjects(ctx context.Context) []client.Object {
	objects := listIn(ctx, w,
		&v1alpha1.TerdutAlertSourceList{}, &v1alpha1.TerdutDeadmanSwitchList{}, &v1alpha1.TerdutEscalationRuleList{},
		&v1alpha1.TerdutScheduleList{}, &v1alpha1.TerdutTeamList{}, &v1alpha1.TerdutServerBindingList{},
	)
	clusterScoped := slices.Concat(w.list(ctx, &v1alpha1.TerdutUserList{}, ""), w.list(ctx, &v1alpha1.TerdutServerList{}, ""))
	for _, object := range clusterScoped {
		if w.owns(object) {
			objects = append(objects, object)
		}
	}
	return objects
}

// owns recognises cluster-scoped objects, also those that kubectl made.
func (w *world) owns(object client.Object) bool {
	if user, ok := object.(*v1alpha1.TerdutUser); ok && strings.HasPrefix(user.Spec.ServerRef.Name, w.namespace) {
		return true
	}
	return strings.HasPrefix(object.GetName(), w.namespace) ||
		slices.ContainsFunc(w.created, func(own client.Object) bool { return own.GetUID() == object.GetUID() })
}

func listIn(ctx context.Context, w *world, lists ...client.ObjectList) []client.Object {
	var objects []client.Object
	for _, list := range lists {
		for _, namespace := range w.namespaces {
			objects = append(objects, w.list(ctx, list, namespace)...)
		}
	}
	return objects
}

func (w *world) list(ctx context.Context, list client.ObjectList, namespace string) []client.Object {
	err := kube.List(ctx, list, client.InNamespace(namespace))
	if testing.Short() && meta.IsNoMatchError(err) { // The quick run has no CRDs of prometheus-operator.
		return nil
	}
	must(w.t, err)
	var objects []client.Object
	must(w.t, meta.EachListItem(list, func(item runtime.Object) error {
		objects = append(objects, item.DeepCopyObject().(client.Object))
		return nil
	}))
	return objects
}

// erase deletes first, because nobody can add a finalizer after that.
func erase(ctx context.Context, object client.Object) error {
	doomed := object.DeepCopyObject().(client.Object)
	if err := kube.Delete(ctx, doomed); err != nil {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(kube.Patch(ctx, doomed, mergePatch(`{"metadata":{"finalizers":null}}`)))
}

func (w *world) checkOutput(objects []client.Object) {
	for _, backend := range w.backends {
		for _, team := range backend.Snapshot().Teams {
			for _, integration := range team.Integrations {
				w.keepSecret(integration.Key)
			}
		}
	}
	for _, operator := range w.operators {
		if faults := faultsIn(operator.Log()); len(faults) > 0 {
			w.t.Errorf("the operator logged %q", faults)
		}
		w.checkSecrecy("the operator's log", operator.Log())
	}
	w.checkSecrecy("the default operator's log", defaultOperator.Log())
	for _, object := range objects {
		text, err := json.Marshal(object)
		must(w.t, err)
		w.checkSecrecy(describe(object), string(text))
	}
}

func (w *world) checkSecrecy(where, text string) {
	for _, secret := range w.secrets {
		if strings.Contains(text, secret) {
			w.t.Errorf("%s gives away the secret %s", where, secret)
		}
	}
}

var (
	crash = regexp.MustCompile(`panic|DATA RACE|fatal error`)
	fault = regexp.MustCompile(`(?m)^.*(` + crash.String() + `|is forbidden: User).*$`)
)

// faultsIn finds panics, also recovered ones, data races, and requests that the shipped RBAC refused.
func faultsIn(log string) []string {
	return fault.FindAllString(log, 5)
}

func (w *world) explain(objects []client.Object) {
	var report strings.Builder
	for _, object := range objects[max(0, len(objects)-30):] {
		status := statusOf(object)
		fmt.Fprintf(&report, "%s/%s: generation %d, observed %d, finalizers %v, deleted %t\n", object.GetNamespace(), describe(object),
			object.GetGeneration(), status.ObservedGeneration, object.GetFinalizers(), object.GetDeletionTimestamp() != nil)
		for _, c := range status.Conditions {
			fmt.Fprintf(&report, "    %s=%s %s: %s\n", c.Type, c.Status, c.Reason, c.Message)
		}
	}
	for _, backend := range w.backends {
		var writes strings.Builder
		for _, r := range backend.Requests() {
			if isWrite(r) {
				fmt.Fprintf(&writes, "    %s %s %s %.200s: %d\n", r.Time.Format("15:04:05.000"), r.Method, r.Path, r.Body, r.Status)
			}
		}
		fmt.Fprintf(&report, "writes to %s:\n%s\n", backend.server.Name, tail(writes.String()))
	}
	for _, operator := range w.operators {
		fmt.Fprintf(&report, "log of operator %d:\n%s\n", operator.PID(), tail(operator.Log()))
	}
	w.t.Log("\n" + report.String())
}

// tail keeps the end of a log, and the start of any crash before it.
func tail(log string) string {
	const keep = 40
	lines := strings.Split(strings.TrimRight(log, "\n"), "\n")
	start := max(0, len(lines)-keep)
	if first := slices.IndexFunc(lines, crash.MatchString); first >= 0 && first < start {
		return strings.Join(slices.Concat(lines[first:min(first+keep, start)], []string{"..."}, lines[start:]), "\n")
	}
	return strings.Join(lines[start:], "\n")
}
