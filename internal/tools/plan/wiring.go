package plan

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// reviewSources reports the edits that change what reaches Terdut, and nothing in it.
func (p *planner) reviewSources(before, after snapshot) {
	wiring := func(spec v1alpha1.TerdutAlertSourceSpec) v1alpha1.TerdutAlertSourceSpec {
		return v1alpha1.TerdutAlertSourceSpec{
			Route: spec.Route, ChildLabels: spec.ChildLabels, SecretName: spec.SecretName, ExistingURLSecretRef: spec.ExistingURLSecretRef,
			Heartbeat: &v1alpha1.Heartbeat{Expr: cmp.Or(spec.Heartbeat, &v1alpha1.Heartbeat{}).Expr},
		}
	}
	webhookDeleted := map[manifest.Key]bool{} // The plan shows that loss already.
	for id, manager := range before.managers {
		webhookDeleted[keyOf(manager)] = before.held[id].name != "" && after.held[id].name == ""
	}
	for key, was := range each[*v1alpha1.TerdutAlertSource](p.was) {
		is, exists := after.objects[key].Object.(*v1alpha1.TerdutAlertSource)
		if !exists {
			routeOrphaned := p.cluster.Get(memcluster.Key{Kind: "AlertmanagerConfig", Namespace: key.Namespace, Name: key.Name}) != nil
			if webhookDeleted[key] || routeOrphaned {
				continue
			}
			is = &v1alpha1.TerdutAlertSource{}
		}
		if was.Spec.Route != nil && is.Spec.Route == nil {
			p.warn(key, "spec", "%s loses its route, so Alertmanager sends it no alerts", key)
		}
		if !reflect.DeepEqual(wiring(was.Spec), wiring(is.Spec)) {
			p.report.unread(fmt.Sprintf("%s, what the edit of %s does in Prometheus and Alertmanager", p.at(key, ""), key))
		}
	}
}

// reviewServers reports an edit of how Terdut is reached, since a plan takes it to lead to the same one.
func (p *planner) reviewServers() {
	for key, is := range each[*v1alpha1.TerdutServer](p.is) {
		was, existed := p.was.objects[key].(*v1alpha1.TerdutServer)
		if !existed {
			continue
		}
		earlier := was.Spec
		earlier.ClusterName = is.Spec.ClusterName // Its effect is in the plan.
		if !reflect.DeepEqual(earlier, is.Spec) {
			p.report.unread(fmt.Sprintf("%s, that the edited %s still leads to the same Terdut", p.at(key, "spec"), key))
		}
	}
}
