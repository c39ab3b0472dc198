package operator

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// A team's status also sums up its other objects. That is taken from the caches, and costs no request.

const (
	kindSwitch = "TerdutDeadmanSwitch"

	// recountDelay lets one count, and one write of the team's status, cover all the switches that change meanwhile.
	recountDelay = 500 * time.Millisecond
)

// byServerWideOnCall finds the objects that depend on who is on call in a server-wide schedule.
var byServerWideOnCall = refs.ByOnCall("")

type teamLifecycle struct{ managed[*v1alpha1.TerdutTeam] }

func (l teamLifecycle) Ensure(ctx context.Context, req *controller.Request[*v1alpha1.TerdutTeam]) (converge.Result, error) {
	req.Object.Status.Switches = l.countSwitches(req.Refs())
	return l.managed.Ensure(ctx, req)
}

// scheduleOf gives the TerdutSchedule that is applied to a team in Terdut, or nil. A schedule whose teamRef no longer
// leads to the team still says who is away there, until another schedule takes its place.
func (d *dependencies) scheduleOf(target converge.Target) (found *v1alpha1.TerdutSchedule) {
	for _, schedule := range d.graph.ByIndex(refs.KindSchedule, refs.ByRemoteTeam(target.Team.ID)) {
		if remote := schedule.Remote(); remote == nil || !d.graph.InTeam(*remote, target.Server, target.Team) {
			continue
		}
		found = schedule.Object.(*v1alpha1.TerdutSchedule)
		if d.graph.Resolve(schedule).TeamIdentity().ID == target.Team.ID {
			break
		}
	}
	return found
}

// teamsWithID gives the TerdutTeams that stand for one team in Terdut.
func (d *dependencies) teamsWithID(server string, id int64) []refs.Object {
	return slices.DeleteFunc(d.graph.ByIndex(refs.KindTeam, refs.ByID(id)), func(team refs.Object) bool {
		return !d.graph.SameServer(team.Server, server)
	})
}

// enqueueTeamsOf enqueues every TerdutTeam that stands for a team in which the object has been applied.
func (d *dependencies) enqueueTeamsOf(obj refs.Object) {
	for _, place := range obj.Places() {
		for _, team := range d.teamsWithID(place.Server, place.Team.ID) {
			d.graph.EnqueueAfter(refs.KindTeam, team.Key(), 0)
		}
	}
}

// countSwitches gives status.switches. It leaves out those of namespaces that may not use the team.
func (d *dependencies) countSwitches(team refs.Object) string {
	var all, fed, paused int
	for _, obj := range d.graph.ByIndex(kindSwitch, refs.ByTeam(team.Key())) {
		if obj.GetNamespace() != team.GetNamespace() {
			if _, err := d.graph.Authorize(obj); err != nil {
				continue
			}
		}
		tally := tallyOf(obj.Object.(*v1alpha1.TerdutDeadmanSwitch))
		all++
		if tally.fed {
			fed++
		}
		if tally.paused {
			paused++
		}
	}
	if paused == 0 {
		return fmt.Sprintf("%d/%d", fed, all)
	}
	return fmt.Sprintf("%d/%d, %d paused", fed, all, paused)
}

// tally is all that a team's count needs of a switch.
type tally struct {
	teamKey     string
	fed, paused bool
}

func tallyOf(obj *v1alpha1.TerdutDeadmanSwitch) tally {
	return tally{
		teamKey: refs.TeamKey(obj, obj.Spec.TeamRef),
		fed:     meta.IsStatusConditionTrue(obj.Status.Conditions, v1alpha1.ConditionActive),
		paused:  !pausedUntil(obj).IsZero(),
	}
}

// pausedUntil gives the end of the pause that Terdut holds, or zero.
func pausedUntil(obj *v1alpha1.TerdutDeadmanSwitch) (end time.Time) {
	if applied := obj.Status.LastApplied; applied != nil && applied.Pause.Until != "" {
		end, _ = v1alpha1.Timestamp(applied.Pause.Until).Parse() // The operator wrote it.
	}
	return end
}

// onSwitchChange enqueues the teams whose count the change alters.
func (d *dependencies) onSwitchChange(change controller.Change[*v1alpha1.TerdutDeadmanSwitch]) {
	before, after := tallyOf(change.Before), tallyOf(change.After)
	appearedOrWent := change.Before == change.After
	if appearedOrWent || before != after {
		d.graph.EnqueueAfter(refs.KindTeam, before.teamKey, recountDelay)
		d.graph.EnqueueAfter(refs.KindTeam, after.teamKey, recountDelay)
	}
}
