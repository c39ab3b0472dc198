// Package deadman keeps a switch in Terdut in line with its TerdutDeadmanSwitch. It is the model for a new kind: start
// with Ensure and Delete in this file.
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
type Service struct {
	// SourceIsLeaving, if set, says whether an alert source has moved out of a team, and its old URL still works.
	SourceIsLeaving func(converge.Target) bool
}

// Name gives the switch's name in Terdut.
func Name(obj *v1alpha1.TerdutDeadmanSwitch, clusterName string) string {
	return cmp.Or(obj.Spec.Name.String(), converge.Qualify(clusterName, obj.Namespace, obj.Name))
}

// Ensure creates, adopts or corrects the switch.
func (Service) Ensure(
	ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutDeadmanSwitch,
) (converge.Result, error) {
	desired, err := desire(obj, scope.ClusterName, scope.Now)
	if err != nil {
		return converge.Result{}, err
	}
	p := &planner{scope: scope, obj: obj, fromSpec: desired, resource: resourceOf(scope, desired.Name)}
	p.resource.IsGone = p.isGone

	result, err := scope.Converge(ctx, p.plan)
	if p.observed != nil {
		result.Active = activeCondition(ctx, scope, *p.observed, obj)
	}
	return result, err
}

// planner plans one switch for one reconcile. Converge calls plan, executes the steps, and calls plan again until no step
// is left.
type planner struct {
	scope    converge.Scope
	obj      *v1alpha1.TerdutDeadmanSwitch
	fromSpec desiredSwitch
	resource converge.Resource[terdut.Switch]

	// observed is the switch that the latest plan found. It is nil until the list has been read, and has no id if the
	// list lacks the switch.
	observed *terdut.Switch
	// written says that Terdut has accepted the latest write of this reconcile.
	written bool
}

func (p *planner) plan(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
	plan := converge.Plan{Result: converge.Result{RequeueAt: p.fromSpec.changesAt}}
	switches, err := p.resource.Read(ctx, reader)
	if err != nil {
		return plan, err
	}
	p.adoptByID(switches)
	observed, found := p.resource.Find(switches)
	p.observed = &observed
	p.obj.Status.SwitchID = observed.ID

	desired := p.desiredFor(ctx, observed)
	differences := desired.compare(observed.SwitchSettings)
	switch {
	case !found:
		plan.Steps = []converge.Step{p.creation(desired)}
	case len(differences) > 0:
		plan.Steps = []converge.Step{p.update(observed, desired, differences)}
	default:
		p.obj.Status.LastApplied = desired.applied()
		plan.Summary = fmt.Sprintf("%s is in team %d%s", p.resource.Subject(), p.scope.Team.ID, desired.pauseNote())
	}
	return plan, nil
}

// desiredFor adds two things to the spec that only Terdut knows: a running pause that the status does not show, and
// how Terdut spells the matcher that it has just been sent.
func (p *planner) desiredFor(ctx context.Context, observed terdut.Switch) desiredSwitch {
	desired := p.fromSpec.keepingPause(observed.TimeoutSeconds, func(end time.Time) bool {
		return p.written || p.staysQuietUntil(ctx, observed, end)
	})
	if p.written && sameMatcher(observed.Matcher, desired.Matcher) {
		desired.storedMatcher = observed.Matcher
	}
	return desired
}

func (p *planner) creation(desired desiredSwitch) converge.Step {
	return p.resource.Creation(fingerprint(desired.SwitchSettings), func(ctx context.Context) (terdut.Switch, error) {
		created, err := p.scope.Client.CreateSwitch(ctx, p.scope.Team.ID, desired.SwitchSettings)
		p.written = err == nil
		return created, err
	})
}

func (p *planner) update(
	observed terdut.Switch, desired desiredSwitch, differences converge.Differences,
) converge.Step {
	status := &p.obj.Status
	return converge.Step{
		Verb:        converge.Update,
		Key:         p.resource.Noun,
		Subject:     p.resource.Subject(),
		Detail:      differences.String(),
		Repair:      desired.isApplied(status),
		Fingerprint: fingerprint(desired.SwitchSettings),
		Changes:     p.resource.Part(observed),
		// Without lastApplied, Migrate would conclude that the object has never written to the switch.
		Record: func() { status.LastApplied = cmp.Or(status.LastApplied, &v1alpha1.AppliedSwitch{}) },
		Write: func(ctx context.Context) error {
			err := p.scope.Client.UpdateSwitch(ctx, p.scope.Team.ID, observed.ID, desired.SwitchSettings)
			p.written = err == nil
			return err
		},
	}
}

// isGone asks Terdut about a switch that its list lacks. Terdut has no route that reads one switch, so the question is
// an update with the settings that the switch should have anyway.
func (p *planner) isGone(ctx context.Context, unlisted v1alpha1.Identity) bool {
	err := p.scope.Client.UpdateSwitch(ctx, p.scope.Team.ID, unlisted.ID, p.fromSpec.SwitchSettings)
	return terdut.KindOf(err) == terdut.NotFound
}

// adoptByID finds the switch of an object that Terdut's own operator used to manage. Such an object has only
// status.switchID, and Terdut may have chosen the switch's name.
func (p *planner) adoptByID(switches *inventory.Index[terdut.Switch]) {
	status := p.obj.Status
	if status.Remote != nil || status.LastApplied != nil {
		return
	}
	observed, listed := switches.ByID(status.SwitchID)
	if !listed || !sameMatcher(observed.Matcher, p.obj.Spec.Matcher) {
		return
	}
	if !p.scope.OwnedByOther(switches.Identity(observed)) {
		p.resource.Adopt(observed)
	}
}

// Delete removes the recorded switch.
func (s Service) Delete(
	ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutDeadmanSwitch, record v1alpha1.Record,
) error {
	resource := resourceOf(scope, record.Name)
	deleteSwitch := func(ctx context.Context, id int64) error {
		return scope.Client.DeleteSwitch(ctx, scope.Team.ID, id)
	}
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		switches, err := resource.Read(ctx, reader)
		if err != nil {
			return converge.Plan{}, err
		}
		if observed, listed := switches.ByID(record.ID); listed {
			if err := s.awaitSilence(ctx, scope, obj, observed, record.DeleteAt.Time); err != nil {
				return converge.Plan{}, err
			}
		}
		return converge.Plan{Steps: resource.Deletions(resource.Remaining(switches, record), deleteSwitch)}, nil
	})
}

// Migrate updates a status that was stored before status.remote.unconfirmed existed. If the object only found its
// switch and never wrote to it, the record becomes an intent, so that deleting the object leaves the switch alone.
func Migrate(obj *v1alpha1.TerdutDeadmanSwitch) {
	remote := obj.Status.Remote
	if remote != nil && remote.ID != 0 && remote.MadeAt == "" && obj.Status.LastApplied == nil {
		remote.Unconfirmed = true
	}
}

func resourceOf(scope converge.Scope, name string) converge.Resource[terdut.Switch] {
	return converge.Resource[terdut.Switch]{
		Scope: scope, List: scope.Lists().Switches, Noun: "switch", Name: name,
		Fingerprints: func(observed terdut.Switch) []string { return []string{fingerprint(observed.SwitchSettings)} },
	}
}
