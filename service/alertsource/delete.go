package alertsource

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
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
	hasOnlyGivenURL := obj.Spec.ExistingURLSecretRef != nil && obj.Status.IntegrationID == 0
	editSwitch := func(sw *v1alpha1.TerdutDeadmanSwitch) {
		setDeletePolicy(sw)
		if keyRevoked && !hasOnlyGivenURL {
			metav1.SetMetaDataAnnotation(&sw.ObjectMeta, deadman.AnnotationKeyRevoked, "true")
		}
	}
	err := scope.Remove(ctx, func(ctx context.Context, _ *converge.Reader) (converge.Plan, error) {
		c, err := s.findChildren(ctx, Parent(obj), names{}, true)
		if err != nil {
			return converge.Plan{}, err
		}
		secret, err := s.secrets.Find(ctx, Parent(obj), "", true)
		if err != nil {
			return converge.Plan{}, err
		}
		steps, waiting := c.pruneHeartbeat(editSwitch)
		inherited, waitingForInherited, err := s.pruneInherited(ctx, obj, true, editSwitch)
		// The source cannot revoke a URL from existingURLSecretRef, so heartbeats keep arriving for some minutes. The
		// switch's own finalizer waits for them to stop. The source does not wait with the switch, because Helm
		// might apply a reinstall to the source that is about to go.
		if hasOnlyGivenURL && !c.rule.Exists() && waitsToBeDeleted(c.deadman.Current) {
			waiting = nil
		}
		return converge.Plan{
			Steps:    slices.Concat(steps, c.route.Prune(), secret.Prune(), inherited),
			NotReady: cmp.Or(waiting, waitingForInherited),
		}, err
	})
	if errors.Is(err, child.ErrNoRight) {
		return nil // The garbage collector deletes the children that the operator has no right to delete.
	}
	return err
}

func waitsToBeDeleted(sw *v1alpha1.TerdutDeadmanSwitch) bool {
	if sw == nil || sw.Status.ObservedGeneration != sw.Generation {
		return false
	}
	ready := meta.FindStatusCondition(sw.Status.Conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == v1alpha1.ReasonDeleting
}
