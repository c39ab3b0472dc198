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
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

const (
	// reloadTime is how long a replaced key keeps working, for Alertmanager to pick up the new one.
	reloadTime = 10 * time.Minute
	uidPart    = 8
)

// webhook is a source's Secret, and the team's integrations sorted by what they are to the source.
type webhook struct {
	pass   *service.Pass
	obj    *v1alpha1.TerdutAlertSource
	secret child.Slot[*corev1.Secret]
	list   *inventory.List[terdut.Integration]
	name   string

	current  v1alpha1.Identity // the one whose key the Secret holds; zero if none
	key      string
	replaced []v1alpha1.RetiringIntegration // their keys may still be in Alertmanager
	strays   []v1alpha1.Identity            // ours, but their keys never reached a Secret
	kin      []string                       // named like ours, for another UID
}

func readWebhook(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutAlertSource, secret child.Slot[*corev1.Secret]) (*webhook, error) {
	prefix := service.Qualify(p.ClusterName, obj.Namespace, obj.Name) + "-"
	w := &webhook{pass: p, obj: obj, secret: secret, list: p.Lists().Integrations, name: fmt.Sprintf("%s%.*s", prefix, uidPart, obj.UID)}
	recorded, here := p.Recorded()
	if !here || obj.Status.LastApplied == nil {
		obj.Status.LastApplied = &v1alpha1.AppliedAlertSource{}
	}
	retiring := obj.Status.LastApplied.Retiring
	if obj.Spec.ExistingURLSecretRef != nil && recorded.Name == "" && len(retiring) == 0 && !secret.Exists() {
		return w, nil // The server may lack the integration routes, and nothing of ours is there.
	}

	integrations, err := service.Read(ctx, p, &w.list.Shared)
	if err != nil {
		return nil, err
	}
	inSecret, key := readSecret(secret.Held)
	// After a reset, a create whose key was lost can have the very id and name that the Secret has.
	doubtful := inSecret.CreatedAt == "" && recorded.ID == 0 && recorded.Name != ""

	for _, integration := range integrations.All() {
		seen := integrations.Identity(integration)
		// Whoever can edit the Secret must not be able to point it at another source's integration.
		related := strings.HasPrefix(seen.Name, prefix) && len(seen.Name) == len(w.name)
		named := related && service.Same(inSecret, seen)
		retired := slices.IndexFunc(retiring, func(r v1alpha1.RetiringIntegration) bool { return service.Same(r.Identity, seen) })
		switch {
		case named && key != "" && !doubtful && obj.Spec.ExistingURLSecretRef == nil:
			w.current, w.key = seen, key
		case retired >= 0:
			w.replaced = append(w.replaced, retiring[retired])
		case named, service.Same(recorded, seen):
			w.replaced = append(w.replaced, v1alpha1.RetiringIntegration{Identity: seen, DeleteAt: w.afterReload()})
		case seen.Name == w.name:
			w.strays = append(w.strays, seen)
		case related:
			w.kin = append(w.kin, seen.Name)
		}
	}
	return w, nil
}

func (w *webhook) afterReload() metav1.Time {
	return metav1.NewTime(w.pass.Now.Add(reloadTime).Truncate(time.Second))
}

func (w *webhook) plan() service.Plan {
	status := &w.obj.Status
	status.IntegrationID = w.current.ID
	var plan service.Plan
	for _, stray := range w.strays {
		plan.Steps = append(plan.Steps, w.deletion(stray))
	}

	switch ref := w.obj.Spec.ExistingURLSecretRef; {
	case ref != nil:
		status.SecretName = ref.Name
		plan.Steps = append(plan.Steps, w.secret.Prune()...)
	case w.current.ID == 0:
		plan.Steps = append(plan.Steps, w.creation())
		return plan
	default:
		if _, here := w.pass.Recorded(); !here {
			w.pass.Tell(service.Event{Reason: service.EventAdopted, Message: fmt.Sprintf("Adopted integration %q from its Secret", w.current.Name)})
		}
		status.SecretName = namesOf(w.obj).secret
		for _, step := range w.secret.Ensure(webhookSecret(w.pass.Client, w.current, w.key)) {
			step.Repair = status.LastApplied.Generation == w.obj.Generation
			plan.Steps = append(plan.Steps, step)
		}
	}

	w.pass.Record(w.current)
	status.LastApplied.Retiring = w.replaced
	for _, old := range w.replaced {
		if !old.DeleteAt.After(w.pass.Now) {
			plan.Steps = append(plan.Steps, w.deletion(old.Identity))
		} else if plan.Recheck.IsZero() || old.DeleteAt.Time.Before(plan.Recheck) {
			plan.Recheck = old.DeleteAt.Time
		}
	}
	return plan
}

// creation makes an integration and stores its key. If it stops halfway, the next plan finds a stray.
func (w *webhook) creation() service.Step {
	p, applied := w.pass, w.obj.Status.LastApplied
	recorded, _ := p.Recorded()
	return service.Step{
		Verb: service.Create, Subject: fmt.Sprintf("integration %q", w.name), Detail: "with its key in Secret " + namesOf(w.obj).secret,
		Repair: recorded.ID != 0,
		Do: func(ctx context.Context) error {
			// A namespace that is being deleted, or a quota, must not cost a key on every attempt.
			if err := w.secret.Rehearse(ctx, webhookSecret(p.Client, v1alpha1.Identity{}, "rehearsal")); err != nil {
				return err
			}
			applied.Retiring = w.replaced
			p.Record(v1alpha1.Identity{Name: w.name})
			if err := p.Save(ctx); err != nil {
				return err
			}

			var key string
			created, err := service.Post(p, w.list, func() (created terdut.Integration, err error) {
				created, key, err = p.Client.CreateIntegration(ctx, p.Team.ID, w.name)
				return created, err
			})
			if err != nil || key == "" {
				return err // Without a key, the read-back finds no Secret and reports it.
			}
			identity := w.list.Identity(created)
			identity.Name = cmp.Or(identity.Name, w.name)
			if err := w.secret.Write(ctx, webhookSecret(p.Client, identity, key)); err != nil {
				return err
			}

			p.Record(identity)
			for i := range applied.Retiring {
				applied.Retiring[i].DeleteAt = w.afterReload()
			}
			w.warnOfKin()
			return nil
		},
	}
}

// warnOfKin names what a restore without the Secret leaves behind. It could as well be another
// cluster's, whose alerts would stop if it were deleted.
func (w *webhook) warnOfKin() {
	if len(w.kin) > 0 {
		w.pass.Tell(service.Event{Reason: service.EventDuplicate, Warning: true, Message: fmt.Sprintf(
			"The team also has integration %s, made for another object of this name; delete it in Terdut unless another cluster uses it",
			service.Enumerate(w.kin))})
	}
}

// removal deletes every integration of the source, and last the Secret that could identify one.
func (w *webhook) removal() service.Plan {
	doomed := w.strays
	for _, old := range w.replaced {
		doomed = append(doomed, old.Identity)
	}
	if w.current.ID != 0 {
		doomed = append(doomed, w.current)
	}
	if len(doomed) == 0 {
		return service.Plan{Steps: w.secret.Prune()}
	}
	var plan service.Plan
	for _, integration := range doomed {
		plan.Steps = append(plan.Steps, w.deletion(integration))
	}
	return plan
}

func (w *webhook) deletion(integration v1alpha1.Identity) service.Step {
	return service.Step{
		Verb: service.Delete, Subject: fmt.Sprintf("integration %q, id %d", integration.Name, integration.ID),
		Do: func(ctx context.Context) error {
			defer w.list.Invalidate()
			return w.pass.Client.DeleteIntegration(ctx, w.pass.Team.ID, integration.ID)
		},
	}
}
