// Package deadman keeps a TerdutDeadmanSwitch in line with a switch in Terdut.
package deadman

import (
	"cmp"
	"context"
	"fmt"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Service is the service of TerdutDeadmanSwitch.
type Service struct{}

// Name gives the switch's name in Terdut.
func Name(obj *v1alpha1.TerdutDeadmanSwitch, clusterName string) string {
	return cmp.Or(obj.Spec.Name.String(), service.Qualify(clusterName, obj.Namespace, obj.Name))
}

// Ensure creates, adopts or corrects the switch.
func (Service) Ensure(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutDeadmanSwitch) (service.Result, error) {
	desired, err := desire(obj, scope.ClusterName, scope.Now)
	if err != nil {
		return service.Result{}, err
	}
	status := &obj.Status
	sent := false
	var seen *terdut.Switch

	result, err := scope.Converge(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		plan := service.Plan{Result: service.Result{RequeueAt: desired.changesAt}}
		resource, switches, err := read(ctx, scope, reader, obj)
		if err != nil {
			return plan, err
		}
		observed, found := resource.Find(switches)
		status.SwitchID, seen = observed.ID, &observed
		desired := desired.keepingPause(observed.TimeoutSeconds)

		send := func() terdut.SwitchSettings {
			sent = true
			return desired.SwitchSettings
		}
		if !found {
			plan.Steps = []service.Step{resource.Creation(func(ctx context.Context) (terdut.Switch, error) {
				return scope.Client.CreateSwitch(ctx, scope.Team.ID, send())
			})}
			return plan, nil
		}

		if sent && sameMatcher(observed.Matcher, desired.Matcher) {
			desired.storedMatcher = observed.Matcher
		}
		if differences := desired.compare(observed.SwitchSettings); len(differences) > 0 {
			plan.Steps = []service.Step{{
				Verb: service.Update, Key: resource.Noun, Subject: resource.Subject(), Detail: differences.String(),
				Repair: desired.isApplied(status),
				Do: func(ctx context.Context) error {
					defer resource.List.Invalidate()
					return scope.Client.UpdateSwitch(ctx, scope.Team.ID, observed.ID, send())
				},
			}}
			return plan, nil
		}

		status.LastApplied = desired.applied()
		plan.Summary = fmt.Sprintf("%s is in team %d%s", resource.Subject(), scope.Team.ID, desired.pauseNote())
		return plan, nil
	})
	if seen != nil {
		result.Activity = activity(ctx, scope, *seen, obj)
	}
	return result, err
}

// Delete removes the switch.
func (Service) Delete(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutDeadmanSwitch) error {
	desired, invalid := desire(obj, scope.ClusterName, scope.Now)
	exact := func(observed terdut.Switch) bool {
		return invalid == nil && desired.couldHaveMade(observed.SwitchSettings)
	}

	return scope.Remove(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		resource, switches, err := read(ctx, scope, reader, obj)
		if err != nil {
			return service.Plan{}, err
		}
		return resource.Removal(switches, exact, func(ctx context.Context, id int64) error {
			return scope.Client.DeleteSwitch(ctx, scope.Team.ID, id)
		}), nil
	})
}

func read(ctx context.Context, scope service.Scope, reader *service.Reader, obj *v1alpha1.TerdutDeadmanSwitch) (service.ExternalResource[terdut.Switch], *inventory.Index[terdut.Switch], error) {
	resource := service.ExternalResource[terdut.Switch]{Scope: scope, List: scope.Lists().Switches, Noun: "switch", Name: Name(obj, scope.ClusterName)}
	switches, err := service.Read(ctx, reader, &resource.List.Shared)
	if err != nil {
		return resource, nil, err
	}
	// Terdut's own operator leaves only status.switchID, and may have let the server choose the name, so adopt by id.
	if obj.Status.Remote == nil && obj.Status.LastApplied == nil {
		observed, ok := switches.ByID(obj.Status.SwitchID)
		if ok && sameMatcher(observed.Matcher, obj.Spec.Matcher) && !scope.OwnedByOther(switches.Identity(observed)) {
			resource.Adopt(observed)
		}
	}
	return resource, switches, nil
}
