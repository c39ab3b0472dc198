// Package deadman keeps a TerdutDeadmanSwitch in line with a switch in Terdut.
package deadman

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Service is the service of TerdutDeadmanSwitch.
type Service struct{}

// Name gives the switch's name in Terdut.
func Name(obj *v1alpha1.TerdutDeadmanSwitch, clusterName string) string {
	return cmp.Or(obj.Spec.Name.String(), converge.Qualify(clusterName, obj.Namespace, obj.Name))
}

// Ensure creates, adopts or corrects the switch.
func (Service) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutDeadmanSwitch) (converge.Result, error) {
	desired, err := desire(obj, scope.ClusterName, scope.Now)
	if err != nil {
		return converge.Result{}, err
	}
	resource, status := resourceOf(scope, desired.Name), &obj.Status
	// There is no way to read one switch, so this writes what the switch should hold anyway.
	resource.IsGone = func(ctx context.Context, unlisted v1alpha1.Identity) bool {
		return terdut.KindOf(scope.Client.UpdateSwitch(ctx, scope.Team.ID, unlisted.ID, desired.SwitchSettings)) == terdut.NotFound
	}
	written := false
	var seen *terdut.Switch

	result, err := scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		plan := converge.Plan{Result: converge.Result{RequeueAt: desired.changesAt}}
		switches, err := resource.Read(ctx, reader)
		if err != nil {
			return plan, err
		}
		adoptByID(resource, switches, obj)
		observed, found := resource.Find(switches)
		status.SwitchID, seen = observed.ID, &observed
		desired := desired.keepingPause(observed.TimeoutSeconds, func(end time.Time) bool {
			return written || staysQuiet(ctx, scope, observed, end, status)
		})

		if !found {
			plan.Steps = []converge.Step{resource.Creation(fingerprint(desired.SwitchSettings), func(ctx context.Context) (terdut.Switch, error) {
				created, err := scope.Client.CreateSwitch(ctx, scope.Team.ID, desired.SwitchSettings)
				written = err == nil
				return created, err
			})}
			return plan, nil
		}

		if written && sameMatcher(observed.Matcher, desired.Matcher) {
			desired.storedMatcher = observed.Matcher
		}
		if differences := desired.compare(observed.SwitchSettings); len(differences) > 0 {
			plan.Steps = []converge.Step{{
				Verb: converge.Update, Key: resource.Noun, Subject: resource.Subject(), Detail: differences.String(),
				Repair: desired.isApplied(status), Fingerprint: fingerprint(desired.SwitchSettings), Changes: resource.Part(observed),
				Record: func() { status.LastApplied = cmp.Or(status.LastApplied, &v1alpha1.AppliedSwitch{}) }, // See Migrate.
				Write: func(ctx context.Context) error {
					err := scope.Client.UpdateSwitch(ctx, scope.Team.ID, observed.ID, desired.SwitchSettings)
					written = err == nil
					return err
				},
			}}
			return plan, nil
		}

		status.LastApplied = desired.applied()
		plan.Summary = fmt.Sprintf("%s is in team %d%s", resource.Subject(), scope.Team.ID, desired.pauseNote())
		return plan, nil
	})
	if seen != nil {
		result.Active = activity(ctx, scope, *seen, obj)
	}
	return result, err
}

// staysQuiet says whether a long timeout that the status does not explain keeps the switch from firing before the end.
func staysQuiet(ctx context.Context, scope converge.Scope, observed terdut.Switch, end time.Time, status *v1alpha1.TerdutDeadmanSwitchStatus) bool {
	latest, exact := lastHeartbeat(ctx, scope, observed)
	if exact {
		return latest.Unix()+observed.TimeoutSeconds >= end.Unix()
	}
	// No heartbeat is older than its switch. And an object that has a status finds its own write, whose reply was lost.
	return observed.CreatedAt.Unix()+observed.TimeoutSeconds >= end.Unix() || status.LastApplied != nil && !status.Remote.Unconfirmed
}

// Delete removes the recorded switch.
func (Service) Delete(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutDeadmanSwitch, record v1alpha1.Record) error {
	resource := resourceOf(scope, record.Name)
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		switches, err := resource.Read(ctx, reader)
		if err != nil {
			return converge.Plan{}, err
		}
		observed, listed := switches.ByID(record.ID)
		if listed && outlivesItsHeartbeat(obj) {
			if err := awaitSilence(ctx, scope, observed, record.DeleteAt.Time); err != nil {
				return converge.Plan{}, err
			}
		}
		return converge.Plan{Steps: resource.Deletions(resource.Remaining(switches, record), func(ctx context.Context, id int64) error {
			return scope.Client.DeleteSwitch(ctx, scope.Team.ID, id)
		})}, nil
	})
}

// Migrate turns a stored record into an intent if it comes from a release that had no status.remote.unconfirmed, and that
// found the switch and never applied the spec to it.
func Migrate(obj *v1alpha1.TerdutDeadmanSwitch) {
	if remote := obj.Status.Remote; remote != nil && remote.ID != 0 && remote.MadeAt == "" && obj.Status.LastApplied == nil {
		remote.Unconfirmed = true
	}
}

// OrphanWarning says what is amiss with the switch if it is left in Terdut as it is now, or is "".
func OrphanWarning(obj *v1alpha1.TerdutDeadmanSwitch) string {
	applied := obj.Status.LastApplied
	if applied == nil || applied.Pause.Until == "" {
		return ""
	}
	return fmt.Sprintf("The switch is left in the middle of a pause, so its timeout in Terdut stays at %s, and not %s, until someone changes it",
		time.Duration(applied.TimeoutSeconds)*time.Second, time.Duration(applied.TimeoutSeconds-applied.Pause.Seconds)*time.Second)
}

func resourceOf(scope converge.Scope, name string) converge.Resource[terdut.Switch] {
	return converge.Resource[terdut.Switch]{
		Scope: scope, List: scope.Lists().Switches, Noun: "switch", Name: name,
		Fingerprints: func(observed terdut.Switch) []string { return []string{fingerprint(observed.SwitchSettings)} },
	}
}

// adoptByID is for an object that comes from Terdut's own operator. That leaves only status.switchID, and may have let
// the server choose the name.
func adoptByID(resource converge.Resource[terdut.Switch], switches *inventory.Index[terdut.Switch], obj *v1alpha1.TerdutDeadmanSwitch) {
	if obj.Status.Remote != nil || obj.Status.LastApplied != nil {
		return
	}
	observed, listed := switches.ByID(obj.Status.SwitchID)
	if listed && sameMatcher(observed.Matcher, obj.Spec.Matcher) && !resource.Scope.OwnedByOther(switches.Identity(observed)) {
		resource.Adopt(observed)
	}
}
