package alertsource

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// webhook is a source's Secret, and the team's integrations that concern the source.
type webhook struct {
	scope    converge.Scope
	obj      *v1alpha1.TerdutAlertSource
	secret   child.Owned[*corev1.Secret]
	resource converge.Resource[terdut.Integration]

	// groupByRole fills these in. key is the current integration's. Both are zero if the Secret has no usable key.
	current   v1alpha1.Identity
	key       string
	replaced  []v1alpha1.RetiringIntegration
	keyless   []v1alpha1.Identity
	namesakes []string
}

func readWebhook(
	ctx context.Context, scope converge.Scope, reader *converge.Reader,
	obj *v1alpha1.TerdutAlertSource, secret child.Owned[*corev1.Secret],
) (*webhook, error) {
	w := &webhook{scope: scope, obj: obj, secret: secret}
	w.resource = resourceOf(scope, integrationName(obj, scope.ClusterName))
	if scope.Status.Remote == nil || obj.Status.LastApplied == nil {
		obj.Status.LastApplied = &v1alpha1.AppliedAlertSource{}
	}
	hasMadeNothing := scope.Recorded().Name == "" && len(obj.Status.LastApplied.Retiring) == 0 && !secret.Exists()
	if obj.Spec.ExistingURLSecretRef != nil && hasMadeNothing {
		return w, nil // There is no need to list the integrations, and this server may have no route for that.
	}

	listed, err := w.resource.Read(ctx, reader)
	if err != nil {
		return nil, err
	}
	w.groupByRole(listed)
	return w, nil
}

func (w *webhook) afterReload() metav1.Time {
	return metav1.NewTime(w.scope.Now.Add(deadman.ReloadTime).Truncate(time.Second))
}

// plan gives the steps for the integrations and the Secret. inPlace says that the Secret needs no write.
func (w *webhook) plan() (plan converge.Plan, inPlace bool) {
	status := &w.obj.Status
	status.IntegrationID = w.current.ID
	plan.Steps = deletions(w.resource, w.keyless...)

	var writes []converge.Step
	switch {
	case w.obj.Spec.ExistingURLSecretRef != nil:
		status.SecretName, writes = w.obj.Spec.ExistingURLSecretRef.Name, w.secret.Prune()
	case w.current.ID == 0:
		plan.Steps = append(plan.Steps, w.creation())
		return plan, false
	default:
		if status.Remote == nil {
			w.scope.Events.Event(converge.EventAdopted, fmt.Sprintf("Adopted integration %q from its Secret", w.current.Name))
		}
		w.resource.ForgetUnlisted(w.current)
		status.SecretName = namesOf(w.obj).secret
		for _, step := range w.secret.Ensure(webhookSecret(w.scope.Client, w.secret.Current, w.current, w.key)) {
			step.Repair = status.LastApplied.Generation == w.obj.Generation
			writes = append(writes, step)
		}
	}
	plan.Steps = append(plan.Steps, writes...)

	w.scope.Own(w.current)
	status.LastApplied.Retiring = w.replaced
	for _, old := range w.replaced {
		if old.DeleteAt.After(w.scope.Now) {
			plan.RequeueBy(old.DeleteAt.Time)
		} else {
			plan.Steps = append(plan.Steps, deletions(w.resource, old.Identity)...)
		}
	}
	return plan, len(writes) == 0
}

// creation gives the step that creates an integration and stores its key in the Secret. Terdut shows a key only once,
// so if the key cannot be stored, the next plan deletes the integration.
func (w *webhook) creation() converge.Step {
	scope, status := w.scope, &w.obj.Status
	var integration terdut.Integration
	var key string
	w.resource.IsGone = w.isGone
	create := w.resource.Creation(w.resource.Name, func(ctx context.Context) (_ terdut.Integration, err error) {
		integration, key, err = scope.Client.CreateIntegration(ctx, scope.Team.ID, w.resource.Name)
		return integration, err
	})

	step := create
	step.Detail = "with its key in Secret " + namesOf(w.obj).secret
	step.Check = func(ctx context.Context) error {
		// Try the Secret as a dry run first. Otherwise a quota or a terminating namespace would cost one integration
		// for every attempt.
		if err := w.secret.DryRun(ctx, webhookSecret(scope.Client, w.secret.Current, v1alpha1.Identity{}, "dry-run")); err != nil {
			return err
		}
		return create.Check(ctx)
	}
	step.Record = func() {
		create.Record()
		status.LastApplied.Retiring = w.replaced
	}
	step.OnSuccess = func(ctx context.Context) error {
		if key == "" {
			return nil // Terdut sent no key. The next plan finds no Secret, and reports that.
		}
		identity := w.resource.List.Identity(integration)
		identity.Name = cmp.Or(identity.Name, w.resource.Name)
		if err := w.secret.Write(ctx, webhookSecret(scope.Client, w.secret.Current, identity, key)); err != nil {
			return err
		}
		w.restartReloadTime()
		w.warnOfNamesakes()
		return create.OnSuccess(ctx)
	}
	return step
}

// isGone asks Terdut about an integration that its list lacks, by trying the integration's key. If the key is lost, the
// integration is of no use and counts as gone.
func (w *webhook) isGone(ctx context.Context, integration v1alpha1.Identity) bool {
	inSecret, key := readSecret(w.secret.Current)
	return key == "" || inSecret.ID != integration.ID || w.scope.Client.RefusesWebhookKey(ctx, key)
}

// restartReloadTime gives Alertmanager the whole reload time to pick up the new key before the old keys are revoked.
func (w *webhook) restartReloadTime() {
	status := &w.obj.Status
	for i := range status.LastApplied.Retiring {
		status.LastApplied.Retiring[i].DeleteAt = w.afterReload()
	}
	for i, previous := range status.Previous {
		if !previous.DeleteAt.IsZero() {
			status.Previous[i].DeleteAt = w.afterReload()
		}
	}
}

// warnOfNamesakes reports integrations that were made for another object of the same name. A restore without the Secret
// leaves one behind. The operator does not delete them, because one could belong to another cluster, whose alerts would
// then stop.
func (w *webhook) warnOfNamesakes() {
	if len(w.namesakes) > 0 {
		w.scope.Events.Warning(converge.EventDuplicate, fmt.Sprintf(
			"The team also has integration %s, made for another object of this name; delete it in Terdut unless another cluster uses it",
			converge.Enumerate(w.namesakes)))
	}
}

func resourceOf(scope converge.Scope, name string) converge.Resource[terdut.Integration] {
	return converge.Resource[terdut.Integration]{
		Scope: scope, List: scope.Lists().Integrations, Noun: "integration", Name: name,
		Fingerprints: func(observed terdut.Integration) []string { return []string{observed.Name} },
	}
}

func deletions(resource converge.Resource[terdut.Integration], integrations ...v1alpha1.Identity) []converge.Step {
	return resource.Deletions(integrations, func(ctx context.Context, id int64) error {
		return resource.Scope.Client.DeleteIntegration(ctx, resource.Scope.Team.ID, id)
	})
}
