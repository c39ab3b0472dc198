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
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// ExtendRecord adds to the record the integrations that the source has replaced and not yet deleted.
func ExtendRecord(obj *v1alpha1.TerdutAlertSource, record *v1alpha1.Record) {
	for _, old := range cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedAlertSource{}).Retiring {
		record.Others = append(record.Others, old.Identity)
	}
}

// Delete revokes the recorded integrations, and any other integration with the recorded name. That name contains part
// of the source's UID, so no other source can have made one.
func (*Service) Delete(ctx context.Context, scope converge.Scope, _ *v1alpha1.TerdutAlertSource, record v1alpha1.Record) error {
	if record.Name == "" && len(record.Others) == 0 {
		return nil // The source has made no integration, and this server may have no route to list them.
	}
	resource := resourceOf(scope, record.Name)
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		listed, err := resource.Read(ctx, reader)
		if err != nil {
			return converge.Plan{}, err
		}
		found := record
		for _, integration := range listed.Named(record.Name) {
			if record.Name != "" {
				found.Others = append(slices.Clip(found.Others), listed.Identity(integration))
			}
		}
		return converge.Plan{Steps: deletions(resource, resource.Remaining(listed, found)...)}, nil
	})
}

// Prune deletes the generated objects, and returns an error until the switch is gone from Terdut. The garbage collector
// is not enough, because the children of a source that was suspended have no owner reference. keyRevoked says that the
// webhook's URL has stopped working.
func (s *Service) Prune(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutAlertSource, keyRevoked bool) error {
	editSwitch := func(sw *v1alpha1.TerdutDeadmanSwitch) {
		setDeletePolicy(sw)
		if keyRevoked && obj.Status.IntegrationID != 0 {
			metav1.SetMetaDataAnnotation(&sw.ObjectMeta, deadman.AnnotationKeyRevoked, "true")
		}
	}
	err := scope.Remove(ctx, func(ctx context.Context, _ *converge.Reader) (converge.Plan, error) {
		c, err := s.findChildren(ctx, Parent(obj), names{}, true)
		if err != nil {
			return converge.Plan{}, err
		}
		secret, err := s.secrets.Find(ctx, Parent(obj), "", true)
		steps, waiting := c.pruneHeartbeat(editSwitch)
		return converge.Plan{Steps: slices.Concat(steps, c.route.Prune(), secret.Prune()), NotReady: waiting}, err
	})
	if errors.Is(err, child.ErrNoRight) {
		return nil // The garbage collector deletes the children that the operator has no right to delete.
	}
	return err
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
