package alertsource

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// uidPart is how much of the source's UID goes into the name of its integration.
const uidPart = 8

// webhook is a source's Secret, and the team's integrations grouped by how they relate to the source.
type webhook struct {
	scope    converge.Scope
	obj      *v1alpha1.TerdutAlertSource
	secret   child.Owned[*corev1.Secret]
	resource converge.Resource[terdut.Integration]

	current   v1alpha1.Identity // the one whose key the Secret holds; zero if none
	key       string
	replaced  []v1alpha1.RetiringIntegration // their keys may still be in Alertmanager
	keyless   []v1alpha1.Identity            // ours, but their keys never reached a Secret
	namesakes []string                       // named like ours, for another UID
}

func readWebhook(ctx context.Context, scope converge.Scope, reader *converge.Reader, obj *v1alpha1.TerdutAlertSource, secret child.Owned[*corev1.Secret]) (*webhook, error) {
	prefix := converge.Qualify(scope.ClusterName, obj.Namespace, obj.Name) + "-"
	name := fmt.Sprintf("%s%.*s", prefix, uidPart, obj.UID)
	w := &webhook{scope: scope, obj: obj, secret: secret, resource: resourceOf(scope, name)}
	recorded := scope.Recorded()
	if scope.Status.Remote == nil || obj.Status.LastApplied == nil {
		obj.Status.LastApplied = &v1alpha1.AppliedAlertSource{}
	}
	retiring := obj.Status.LastApplied.Retiring
	if obj.Spec.ExistingURLSecretRef != nil && recorded.Name == "" && len(retiring) == 0 && !secret.Exists() {
		return w, nil // The server may lack the integration routes, and nothing of ours is there.
	}

	listed, err := w.resource.Read(ctx, reader)
	if err != nil {
		return nil, err
	}
	inSecret, key := readSecret(secret.Current)
	creating := recorded.ID == 0 && recorded.Name != ""
	trusted := func(seen v1alpha1.Identity) bool {
		if inSecret.CreatedAt != "" && seen.CreatedAt != "" {
			return true
		}
		// Without creation times, a different integration can have the id and name in the Secret: one on another server,
		// or one created after a database reset whose key never reached the Secret.
		return !creating && isFrom(scope.Client, secret.Current)
	}

	hasPrefix := func(other, start string) bool {
		return strings.HasPrefix(other, start) && len(other)-len(start) == len(name)-len(prefix)
	}
	for _, integration := range listed.All() {
		seen := listed.Identity(integration)
		// Whoever can edit the Secret must not be able to point it at another source's integration.
		// An integration cannot be renamed, so one from before the server had a clusterName keeps its name.
		related := hasPrefix(seen.Name, prefix)
		named := (related || hasPrefix(seen.Name, converge.Qualify("", obj.Namespace, obj.Name)+"-")) && converge.Same(inSecret, seen)
		retired := slices.IndexFunc(retiring, func(r v1alpha1.RetiringIntegration) bool { return converge.Same(r.Identity, seen) })
		// An integration that is newer than the current one, or comes from an unfinished create, never had its key in a
		// Secret. Any other may have had, for example if the endpoint pointed to another server for a while.
		neverStored := !named && !converge.Same(recorded, seen) && (creating || w.current.ID != 0)
		switch {
		case named && key != "" && trusted(seen) && obj.Spec.ExistingURLSecretRef == nil:
			w.current, w.key = seen, key
		case retired >= 0:
			w.replaced = append(w.replaced, retiring[retired])
		case seen.Name == name && neverStored:
			w.keyless = append(w.keyless, seen)
		case seen.Name == name, named, converge.Same(recorded, seen):
			w.replaced = append(w.replaced, v1alpha1.RetiringIntegration{Identity: seen, DeleteAt: w.afterReload()})
		case related:
			w.namesakes = append(w.namesakes, seen.Name)
		}
	}
	for _, old := range retiring {
		_, shown := listed.ByID(old.ID)
		if !shown && !w.resource.WasDeleted(old.Identity) {
			w.replaced = append(w.replaced, old) // The list may be incomplete, so the key is still revoked by its id.
		}
	}
	return w, nil
}

func (w *webhook) afterReload() metav1.Time {
	return metav1.NewTime(w.scope.Now.Add(deadman.ReloadTime).Truncate(time.Second))
}

// plan gives the steps for the integrations and the Secret. InPlace says that the Secret needs no write.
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

// creation creates an integration and stores its key. If the key is not stored, the next plan deletes the integration.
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
		// Dry-run the Secret, or a quota or a terminating namespace would waste a key on every attempt.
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
			return nil // The read-back finds no Secret, and reports it.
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

// isGone tries the integration's key. One whose key is lost is as good as gone.
func (w *webhook) isGone(ctx context.Context, integration v1alpha1.Identity) bool {
	inSecret, key := readSecret(w.secret.Current)
	return key == "" || inSecret.ID != integration.ID || w.scope.Client.RefusesWebhookKey(ctx, key)
}

// restartReloadTime lets the old keys work for the whole reload time, counted from when the new one is in the Secret.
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

// warnOfNamesakes reports integrations made for another object of this name, as a restore without the Secret leaves
// behind. They are not deleted, because they could be another cluster's, whose alerts would then stop.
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
