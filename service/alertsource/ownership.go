package alertsource

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Transfer gives a deleted source's children to the source that replaces it. They go on carrying alerts until the
// replacement works. It may return child.ErrNoRight.
func (s *Service) Transfer(ctx context.Context, deleted, replacement *v1alpha1.TerdutAlertSource) error {
	from, to := Parent(deleted), Parent(replacement)
	// The Secret is last, since the replacement cannot start without it, and must then find all that it has to delete.
	if err := cmp.Or(s.switches.Transfer(ctx, from, to), s.rules.Transfer(ctx, from, to), s.routes.Transfer(ctx, from, to)); err != nil {
		return err
	}
	return s.secrets.Transfer(ctx, from, to)
}

// pruneInherited gives the steps that delete the children of the source's predecessors. Waiting is not nil until their
// switches have left Terdut.
func (s *Service) pruneInherited(
	ctx context.Context, obj *v1alpha1.TerdutAlertSource, live bool, editSwitch func(*v1alpha1.TerdutDeadmanSwitch),
) (steps []converge.Step, waiting, err error) {
	parent := Parent(obj)
	rules, rulesErr := s.rules.Inherited(ctx, parent, live)
	routes, routesErr := s.routes.Inherited(ctx, parent, live)
	secrets, secretsErr := s.secrets.Inherited(ctx, parent, live)
	switches, switchesErr := s.switches.Inherited(ctx, parent, live)
	for _, sw := range switches {
		waiting = cmp.Or(waiting, switchNotReady(sw.Current))
	}
	steps = slices.Concat(pruneAll(rules), pruneAll(routes), pruneAll(secrets), pruneAll(switches, editSwitch))
	return steps, waiting, cmp.Or(rulesErr, routesErr, secretsErr, switchesErr)
}

func pruneAll[T child.Object[T]](children []child.Owned[T], edits ...func(T)) (steps []converge.Step) {
	for _, c := range children {
		steps = append(steps, c.Prune(edits...)...)
	}
	return steps
}

// ChildrenWereOrphaned says whether the source was deleted with --cascade=orphan. The garbage collector then takes the
// owner references off the children, and keeps a finalizer on the source until it has done so.
func (s *Service) ChildrenWereOrphaned(ctx context.Context, obj *v1alpha1.TerdutAlertSource) (bool, error) {
	if slices.Contains(obj.Finalizers, metav1.FinalizerOrphanDependents) {
		return true, nil
	}
	for _, wereOrphaned := range []func(context.Context, child.Parent) (bool, error){
		s.secrets.WereOrphaned, s.routes.WereOrphaned, s.rules.WereOrphaned, s.switches.WereOrphaned,
	} {
		if orphaned, err := wereOrphaned(ctx, Parent(obj)); orphaned || err != nil && !errors.Is(err, child.ErrNoRight) {
			return orphaned, err
		}
	}
	return false, nil
}

// Orphan lets the generated objects outlive the source, so that alerts keep flowing. It may return child.ErrNoRight.
func (s *Service) Orphan(ctx context.Context, obj *v1alpha1.TerdutAlertSource) error {
	return s.disownChildren(ctx, obj, true, setOrphanPolicy)
}

// disownChildren takes the owner references off the children, and edits the switch in the same write.
func (s *Service) disownChildren(ctx context.Context, obj *v1alpha1.TerdutAlertSource, live bool, editSwitch func(*v1alpha1.TerdutDeadmanSwitch)) error {
	parent := Parent(obj)
	return cmp.Or(
		s.switches.Orphan(ctx, parent, live, editSwitch),
		s.secrets.Orphan(ctx, parent, live),
		s.routes.Orphan(ctx, parent, live),
		s.rules.Orphan(ctx, parent, live),
	)
}

// suspend suspends a source's switch, so that a suspended source causes no write to Terdut. A switch that is being
// deleted is not suspended, because it would then stay in Terdut without its heartbeat, and fire.
func suspend(sw *v1alpha1.TerdutDeadmanSwitch) {
	if sw.DeletionTimestamp == nil {
		sw.Spec.Suspend = true
	}
}

// setOrphanPolicy leaves the switch in Terdut when its object goes.
func setOrphanPolicy(sw *v1alpha1.TerdutDeadmanSwitch) {
	sw.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
}

// setDeletePolicy makes sure that the switch is deleted from Terdut too. Left without its heartbeat, it would fire.
func setDeletePolicy(sw *v1alpha1.TerdutDeadmanSwitch) {
	sw.Spec.Suspend, sw.Spec.DeletionPolicy = false, v1alpha1.DeletionPolicyDelete
}
