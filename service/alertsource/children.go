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

// ChildKeys gives the keys of the changes to children that should wake this source. One is its own parent key. The
// others are the namespace/name of each child that it wants, since another source's child may hold that name for now.
func ChildKeys(obj *v1alpha1.TerdutAlertSource) []string {
	keys, n := []string{Parent(obj).Key()}, namesOf(obj)
	for _, name := range []string{n.secret, n.route, n.heartbeat} {
		if name != "" {
			keys = append(keys, cache.NewObjectName(obj.Namespace, name).String())
		}
	}
	return keys
}

// children is the objects that a source generates besides its Secret: the two routes, and the heartbeat's rule and
// switch.
type children struct {
	route, heartbeatRoute child.Owned[*monitoringv1alpha1.AlertmanagerConfig]
	rule                  child.Owned[*monitoringv1.PrometheusRule]
	deadman               child.Owned[*v1alpha1.TerdutDeadmanSwitch]
}

// ensureHeartbeat creates the switch before the rule, because a heartbeat that no switch expects opens an incident.
func (c children) ensureHeartbeat(beat heartbeat, matcher string) (steps []converge.Step, waiting error) {
	desired := beat.deadmanSwitch(matcher)
	steps = slices.Concat(
		// If the switch's object is being deleted, the switch stays armed in Terdut, and the new object adopts it.
		c.deadman.EditIfReplaceable(desired, setOrphanPolicy),
		c.deadman.Ensure(desired),
		c.heartbeatRoute.Ensure(beat.route()),
	)
	if c.rule.Exists() || c.deadman.Exists() && c.deadman.Current.Status.SwitchID != 0 {
		steps = append(steps, c.rule.Ensure(beat.prometheusRule())...)
	}
	return steps, switchNotReady(c.deadman.Current)
}

// checkNotDeleted asks the API server whether the source is being deleted. The caches may show what its deletion does to
// the children before they show the deletion, and the source must not undo that.
func (s *Service) checkNotDeleted(ctx context.Context, obj *v1alpha1.TerdutAlertSource) error {
	live, err := s.sources.Get(ctx, Parent(obj), obj.Name)
	if live != nil && live.DeletionTimestamp != nil {
		return converge.ErrRetry
	}
	return err
}

// pruneHeartbeat deletes the rule before the switch, for the reason given at ensureHeartbeat.
func (c children) pruneHeartbeat(editSwitch func(*v1alpha1.TerdutDeadmanSwitch)) (steps []converge.Step, waiting error) {
	if c.rule.Exists() {
		return c.rule.Prune(), converge.Await(v1alpha1.ReasonChildNotReady, time.Time{}, "waiting for PrometheusRule %q to be deleted", c.rule.Current.Name)
	}
	return slices.Concat(c.heartbeatRoute.Prune(), c.deadman.Prune(editSwitch)), switchNotReady(c.deadman.Current)
}

func (s *Service) findChildren(ctx context.Context, parent child.Parent, n names, live bool) (c children, err error) {
	c.route, err = s.routes.Find(ctx, parent.Role("alerts"), n.route, live)
	if err == nil {
		c.heartbeatRoute, err = s.routes.Find(ctx, parent.Role("heartbeat"), n.heartbeat, live)
	}
	if err == nil {
		c.rule, err = s.rules.Find(ctx, parent, n.heartbeat, live)
	}
	if err == nil {
		c.deadman, err = s.switches.Find(ctx, parent, n.heartbeat, live)
	}
	return c, err
}
