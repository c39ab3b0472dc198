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
func (Service) Ensure(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutDeadmanSwitch) (service.Result, error) {
	want, err := desire(obj, p.ClusterName, p.Now)
	if err != nil {
		return service.Result{}, err
	}
	status := &obj.Status
	sent := false

	return p.Converge(ctx, func(ctx context.Context) (service.Plan, error) {
		plan := service.Plan{Result: service.Result{Recheck: want.pauseEnd}}
		thing, switches, err := read(ctx, p, obj)
		if err != nil {
			return plan, err
		}
		held, found := thing.Find(switches)
		status.SwitchID = held.ID
		want := want.keeping(held.TimeoutSeconds)

		send := func() terdut.SwitchSettings {
			sent = true
			return want.SwitchSettings
		}
		if !found {
			plan.Steps = []service.Step{thing.Creation(func(ctx context.Context) (terdut.Switch, error) {
				return p.Client.CreateSwitch(ctx, p.Team.ID, send())
			})}
			return plan, nil
		}

		if sent && respells(held.Matcher, want.Matcher) {
			want.storedMatcher = held.Matcher
		}
		if differences := want.compare(held.SwitchSettings); len(differences) > 0 {
			plan.Steps = []service.Step{{
				Verb: service.Update, Subject: thing.Subject(), Detail: differences.String(),
				Repair: want.isApplied(status),
				Do: func(ctx context.Context) error {
					defer thing.List.Invalidate()
					return p.Client.UpdateSwitch(ctx, p.Team.ID, held.ID, send())
				},
			}}
			return plan, nil
		}

		status.LastApplied = want.applied()
		plan.Summary = fmt.Sprintf("%s is in team %d%s", thing.Subject(), p.Team.ID, want.pauseNote())
		return plan, nil
	})
}

// Delete removes the switch.
func (Service) Delete(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutDeadmanSwitch) error {
	want, invalid := desire(obj, p.ClusterName, p.Now)
	exact := func(held terdut.Switch) bool { return invalid == nil && want.couldHaveMade(held.SwitchSettings) }

	return p.Remove(ctx, func(ctx context.Context) (service.Plan, error) {
		thing, switches, err := read(ctx, p, obj)
		if err != nil {
			return service.Plan{}, err
		}
		return thing.Removal(switches, exact, func(ctx context.Context, id int64) error {
			return p.Client.DeleteSwitch(ctx, p.Team.ID, id)
		}), nil
	})
}

func read(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutDeadmanSwitch) (service.Thing[terdut.Switch], *inventory.Index[terdut.Switch], error) {
	thing := service.Thing[terdut.Switch]{Pass: p, List: p.Lists().Switches, Noun: "switch", Name: Name(obj, p.ClusterName)}
	switches, err := service.Read(ctx, p, &thing.List.Shared)
	if err != nil {
		return thing, nil, err
	}
	// Terdut's own operator leaves a bare id, and may have let the server choose the name.
	if obj.Status.Remote == nil && obj.Status.LastApplied == nil {
		held, ok := switches.ByID(obj.Status.SwitchID)
		if ok && respells(held.Matcher, obj.Spec.Matcher) && !p.Held(switches.Identity(held)) {
			thing.Adopt(held)
		}
	}
	return thing, switches, nil
}
