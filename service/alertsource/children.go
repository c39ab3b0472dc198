package alertsource

import (
	"cmp"
	"context"
	"slices"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// New makes the service.
func New(stores child.Stores) *Service {
	type (
		deadmanSwitch = v1alpha1.TerdutDeadmanSwitch
		route         = monitoringv1alpha1.AlertmanagerConfig
		rule          = monitoringv1.PrometheusRule
	)
	return &Service{
		secrets:  child.NewKind(stores.Secrets, &corev1.Secret{}, func(to, from *corev1.Secret) { to.Data = from.Data }),
		switches: child.NewKind(stores.Switches, &deadmanSwitch{}, func(to, from *deadmanSwitch) { to.Spec = from.Spec }),
		routes:   child.NewKind(stores.Routes, &route{}, func(to, from *route) { to.Spec = from.Spec }),
		rules:    child.NewKind(stores.Rules, &rule{}, func(to, from *rule) { to.Spec = from.Spec }),
		sources:  stores.Sources,
	}
}

// Parent gives the source as the parent of its generated objects.
func Parent(obj *v1alpha1.TerdutAlertSource) child.Parent {
	parent := child.Parent{
		Object: obj, Kind: "TerdutAlertSource", ExtraLabels: map[string]string{},
		Orphans: obj.Spec.Suspend || obj.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan,
	}
	for key, value := range obj.Spec.ChildLabels {
		parent.ExtraLabels[key] = string(value)
	}
	return parent
}

// names is the names of a source's children, with "" for a child that the spec does not ask for.
type names struct {
	secret, route, heartbeat string
}

func namesOf(obj *v1alpha1.TerdutAlertSource) (n names) {
	parent := Parent(obj)
	if obj.Spec.ExistingURLSecretRef == nil {
		n.secret = cmp.Or(obj.Spec.SecretName, parent.ChildName("-webhook"))
	}
	if obj.Spec.Route != nil {
		n.route = obj.Name
	}
	if obj.Spec.Heartbeat != nil {
		n.heartbeat = parent.ChildName("-heartbeat")
	}
	return n
}

// SecretName gives the name of the Secret that a source generates, or "".
func SecretName(obj *v1alpha1.TerdutAlertSource) string { return namesOf(obj).secret }

// ChildKeys gives the keys in childstore.Cluster.Changed that concern this source: its own parent key, and the namespace/name
// of each child that it asks for, since another source's child may have that name for now.
func ChildKeys(obj *v1alpha1.TerdutAlertSource) []string {
	keys, n := []string{Parent(obj).Key()}, namesOf(obj)
	for _, name := range []string{n.secret, n.route, n.heartbeat} {
		if name != "" {
			keys = append(keys, cache.NewObjectName(obj.Namespace, name).String())
		}
	}
	return keys
}

// wiring is the children other than the Secret: the two routes, and the heartbeat's rule and switch.
type wiring struct {
	route, heartbeatRoute child.Owned[*monitoringv1alpha1.AlertmanagerConfig]
	rule                  child.Owned[*monitoringv1.PrometheusRule]
	deadman               child.Owned[*v1alpha1.TerdutDeadmanSwitch]
}

// ensureHeartbeat creates the switch before the rule, and pruneHeartbeat deletes it after the rule, since a heartbeat
// that no switch expects would open an incident.
func (w wiring) ensureHeartbeat(beat heartbeat, matcher string) (steps []converge.Step, waiting error) {
	desired := beat.deadmanSwitch(matcher)
	steps = slices.Concat(
		w.deadman.EditIfReplaceable(desired, setOrphanPolicy), // Its replacement then adopts the switch, which stays armed.
		w.deadman.Ensure(desired),
		w.heartbeatRoute.Ensure(beat.route()),
	)
	if w.rule.Exists() || w.deadman.Exists() && w.deadman.Current.Status.SwitchID != 0 {
		steps = append(steps, w.rule.Ensure(beat.prometheusRule())...)
	}
	return steps, switchNotReady(w.deadman.Current)
}

// checkNotDeleted is for a source whose switch is being deleted. A deletion in the foreground takes both, and the cache may
// show the switch's first. The switch would then be kept for a replacement that never comes, and fire.
func (s *Service) checkNotDeleted(ctx context.Context, obj *v1alpha1.TerdutAlertSource, sw *v1alpha1.TerdutDeadmanSwitch) error {
	if sw == nil || sw.DeletionTimestamp == nil {
		return nil
	}
	live, err := s.sources.Get(ctx, Parent(obj), obj.Name)
	if live != nil && live.DeletionTimestamp != nil {
		return converge.ErrRetry
	}
	return err
}

func (w wiring) pruneHeartbeat(editSwitch func(*v1alpha1.TerdutDeadmanSwitch)) (steps []converge.Step, waiting error) {
	if w.rule.Exists() {
		return w.rule.Prune(), converge.Await(v1alpha1.ReasonChildNotReady, time.Time{}, "waiting for PrometheusRule %q to be deleted", w.rule.Current.Name)
	}
	return slices.Concat(w.heartbeatRoute.Prune(), w.deadman.Prune(editSwitch)), switchNotReady(w.deadman.Current)
}

func (s *Service) findWiring(ctx context.Context, parent child.Parent, n names, live bool) (w wiring, err error) {
	w.route, err = s.routes.Find(ctx, parent.Role("alerts"), n.route, live)
	if err == nil {
		w.heartbeatRoute, err = s.routes.Find(ctx, parent.Role("heartbeat"), n.heartbeat, live)
	}
	if err == nil {
		w.rule, err = s.rules.Find(ctx, parent, n.heartbeat, live)
	}
	if err == nil {
		w.deadman, err = s.switches.Find(ctx, parent, n.heartbeat, live)
	}
	return w, err
}
