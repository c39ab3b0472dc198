// Package alertsource keeps a TerdutAlertSource's integration in Terdut, and the objects that
// lead an Alertmanager to it. The heartbeat's switch is a TerdutDeadmanSwitch like any other, so
// this package never touches a switch in Terdut.
package alertsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// secretPoll is how often the Secret in existingURLSecretRef is looked for while it is missing. The operator watches
// only the Secrets that it generates.
const secretPoll = 10 * time.Second

var errOwnURL = errors.New("holds the URL that this source generated, and a source revokes its own key once it is " +
	"given another; use the URL of an integration that was made in Terdut, or remove the field")

// Service is the service of TerdutAlertSource.
type Service struct {
	// Borrowers, if set, names the sources whose existingURLSecretRef is this Secret.
	Borrowers func(namespace, secret string) []string
	// LenderInOtherTeam, if set, names the source that generates this Secret for another team, or gives "".
	LenderInOtherTeam func(target converge.Target, namespace, secret string) string

	secrets  *child.Kind[*corev1.Secret]
	switches *child.Kind[*v1alpha1.TerdutDeadmanSwitch]
	routes   *child.Kind[*monitoringv1alpha1.AlertmanagerConfig]
	rules    *child.Kind[*monitoringv1.PrometheusRule]
	// sources is read to see whether a source is being deleted. Nothing is written to it.
	sources child.Store[*v1alpha1.TerdutAlertSource]
}

// Ensure creates the integration and its Secret first, and then the routes and the heartbeat that send to it.
func (s *Service) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutAlertSource) (converge.Result, error) {
	if scope.Suspended {
		err := s.disownChildren(ctx, obj, scope.Edited(), suspend)
		if err != nil && !errors.Is(err, child.ErrNoRight) { // The plan reports a missing right.
			return converge.Result{}, err
		}
	}
	if err := validate(obj.Spec); err != nil {
		return converge.Result{}, err
	}

	result, err := scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		plan, inPlace, err := s.planWebhook(ctx, scope, reader, obj)
		if inPlace {
			plan, err = s.planChildren(ctx, scope, reader, obj, plan)
		}
		if err == nil && len(plan.Steps) > 0 {
			// Restoring the owner references would hide that the source was deleted with --cascade=orphan.
			if orphaned, _ := s.ChildrenWereOrphaned(ctx, obj); orphaned { // The plan has reported any error.
				err = s.checkNotDeleted(ctx, obj)
			}
		}
		return plan, err
	})
	if obj.Spec.Heartbeat != nil {
		deadmanSwitch, _ := s.switches.Find(ctx, Parent(obj), "", false) // Converge has reported any error.
		result.Active = heartbeatOf(obj, scope.ClusterName).activeCondition(ctx, scope, deadmanSwitch.Current)
	}
	return result, err
}

// planWebhook plans the integration and its Secret. inPlace says that the Secret is ready, so routes may refer to it.
func (s *Service) planWebhook(ctx context.Context, scope converge.Scope, reader *converge.Reader, obj *v1alpha1.TerdutAlertSource) (plan converge.Plan, inPlace bool, err error) {
	secret, err := s.secrets.Find(ctx, Parent(obj), namesOf(obj).secret, reader.Fresh)
	if err != nil {
		return plan, false, err
	}
	if ref := obj.Spec.ExistingURLSecretRef; ref != nil {
		if secret.Exists() && secret.Current.Name == ref.Name {
			return plan, false, converge.Invalid("spec.existingURLSecretRef", errors.New("names the Secret that this source generates; use secretName for that"))
		}
		given, err := s.secrets.Get(ctx, Parent(obj), ref.Name)
		if err != nil {
			return plan, false, err
		}
		if unfit := cmp.Or(checkGivenURL(obj, given), s.checkLender(scope, obj)); unfit != nil {
			return converge.Plan{Result: converge.Result{RequeueAt: scope.Now.Add(secretPoll)}, NotReady: unfit}, false, nil //nolint:nilerr // The plan carries it, as NotReady.
		}
		if _, key := readSecret(secret.Current); key != "" && strings.Contains(string(given.Data[ref.Key]), key) {
			return plan, false, converge.Invalid("spec.existingURLSecretRef", errOwnURL)
		}
	}
	if inUse := s.checkNotBorrowed(obj, secret.Current); inUse != nil {
		return converge.Plan{Result: converge.Result{RequeueAt: scope.Now.Add(secretPoll)}, NotReady: inUse}, false, nil //nolint:nilerr // The plan carries it, as NotReady.
	}
	hook, err := readWebhook(ctx, scope, reader, obj, secret)
	if err != nil {
		return plan, false, err
	}
	plan, inPlace = hook.plan()
	return plan, inPlace, nil
}

// checkNotBorrowed holds up an edit that would rename or delete the source's Secret, while other sources read it.
func (s *Service) checkNotBorrowed(obj *v1alpha1.TerdutAlertSource, secret *corev1.Secret) error {
	if secret == nil || secret.Name == namesOf(obj).secret || s.Borrowers == nil {
		return nil
	}
	borrowers := s.Borrowers(secret.Namespace, secret.Name)
	if len(borrowers) == 0 {
		return nil
	}
	return converge.Errorf(v1alpha1.ReasonInUse,
		"this edit would remove Secret %q, which is still used by %s; change existingURLSecretRef there, or undo the edit",
		secret.Name, converge.Enumerate(borrowers))
}

// checkLender refuses an existingURLSecretRef whose URL is known to lead to another team.
func (s *Service) checkLender(scope converge.Scope, obj *v1alpha1.TerdutAlertSource) error {
	if s.LenderInOtherTeam == nil {
		return nil
	}
	secret := obj.Spec.ExistingURLSecretRef.Name
	lender := s.LenderInOtherTeam(scope.Target, obj.Namespace, secret)
	if lender == "" {
		return nil
	}
	return converge.Errorf(v1alpha1.ReasonConflict, "Secret %q belongs to %s, which sends alerts to another team; "+
		"give both sources the same teamRef, or remove existingURLSecretRef here", secret, lender)
}

func checkGivenURL(obj *v1alpha1.TerdutAlertSource, given *corev1.Secret) error {
	ref := obj.Spec.ExistingURLSecretRef
	if given == nil || len(given.Data[ref.Key]) == 0 {
		return converge.Errorf(v1alpha1.ReasonSecretNotFound,
			"Secret %s/%s does not exist, or has no key %q; put the webhook URL there", obj.Namespace, ref.Name, ref.Key)
	}
	url := string(given.Data[ref.Key])
	if obj.Spec.Route == nil && obj.Spec.Heartbeat == nil {
		url = strings.TrimSpace(url) // A plain Alertmanager does so with its url_file.
	}
	if err := validateURL(url); err != nil {
		return converge.Invalid("spec.existingURLSecretRef", fmt.Errorf(
			"the URL under %q in Secret %s/%s cannot be used: %w; store it with kubectl's --from-literal", ref.Key, obj.Namespace, ref.Name, err))
	}
	return nil
}

// planChildren adds the steps for the routes and the heartbeat to the plan for the webhook.
func (s *Service) planChildren(
	ctx context.Context, scope converge.Scope, reader *converge.Reader,
	obj *v1alpha1.TerdutAlertSource, plan converge.Plan,
) (converge.Plan, error) {
	applied := obj.Status.LastApplied
	c, err := s.findChildren(ctx, Parent(obj), namesOf(obj), reader.Fresh)
	if err != nil {
		return plan, err
	}
	var steps []converge.Step
	final := true
	if obj.Spec.Heartbeat == nil {
		steps, plan.NotReady = c.pruneHeartbeat(setDeletePolicy)
	} else {
		// ensureHeartbeat sets a terminating switch to Orphan, because it expects to create the switch's object again.
		// A foreground deletion of the source also makes the switch terminate, but then no new object follows. The
		// orphaned switch would stay in Terdut and fire. So check first that the source is not being deleted.
		if c.deadman.Exists() && c.deadman.Current.DeletionTimestamp != nil {
			if err := s.checkNotDeleted(ctx, obj); err != nil {
				return plan, err
			}
		}
		beat := heartbeatOf(obj, scope.ClusterName)
		matcher, changesAt := beat.matcher(c.deadman.Current, scope.Now)
		steps, plan.NotReady = c.ensureHeartbeat(beat, matcher)
		plan.RequeueBy(changesAt)
		final = changesAt.IsZero()
	}
	if obj.Spec.Route == nil {
		steps = append(steps, c.route.Prune()...)
	} else {
		steps = append(steps, c.route.Ensure(alertsRoute(obj, scope.ClusterName))...)
	}
	for _, step := range steps {
		step.Repair = applied.Generation == obj.Generation
		plan.Steps = append(plan.Steps, step)
	}

	if len(plan.Steps) == 0 && plan.NotReady == nil { // The source works, so its predecessor's children may go.
		if plan.Steps, _, err = s.pruneInherited(ctx, obj, reader.Fresh, setDeletePolicy); err != nil {
			return plan, err
		}
	}
	if len(plan.Steps) == 0 && plan.NotReady == nil && final {
		applied.Generation = obj.Generation
	}
	plan.Summary = fmt.Sprintf("the webhook URL of team %d is in Secret %q", scope.Team.ID, obj.Status.SecretName)
	// The summary says what the spec leaves out. A `heartbeat:` with nothing after it is null, and the API server drops
	// it without a warning.
	if obj.Spec.Route == nil {
		plan.Summary += "; no route for alerts"
	}
	if obj.Spec.Heartbeat == nil {
		plan.Summary += "; no heartbeat"
	}
	return plan, nil
}

// switchNotReady says why a generated switch keeps its source from being ready, or returns nil.
func switchNotReady(sw *v1alpha1.TerdutDeadmanSwitch) error {
	if sw == nil {
		return nil
	}
	ready := meta.FindStatusCondition(sw.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil, sw.Status.ObservedGeneration != sw.Generation, sw.DeletionTimestamp != nil && (ready.Status == metav1.ConditionTrue || ready.Reason == v1alpha1.ReasonDeleting):
		return converge.Await(v1alpha1.ReasonChildNotReady, time.Time{}, "waiting for TerdutDeadmanSwitch %q", sw.Name)
	case ready.Status == metav1.ConditionTrue:
		return nil
	default:
		return converge.Errorf(ready.Reason, "%s", ready.Message) // The source repeats the switch's condition.
	}
}
