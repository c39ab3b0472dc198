package operator

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// releaseDelay gathers the departures under an object that is InUse, so that a team of ten
// thousand does not count what is left ten thousand times.
const releaseDelay = 250 * time.Millisecond

// wake puts in line every object that is filed under the topic.
func (o *operator) wake(t topic) {
	for _, kind := range o.kinds {
		kind.wakeAbout(t)
	}
}

// wakeWithDependents also wakes what hangs off the teams among them. A team's status may not
// change when its server or binding does, and it may be another instance's to write.
func (o *operator) wakeWithDependents(t topic) {
	o.wake(t)
	for _, team := range o.teams.about(t) {
		o.wake(teamTopic(team.key()))
	}
}

func (o *operator) wakeServerUsers(server string) {
	for _, kind := range o.kinds {
		if kind != anyKind(o.servers) {
			kind.wakeAbout(serverTopic(server))
			kind.wakeAbout(appliedTopic(server))
		}
	}
	for _, team := range o.teams.about(serverTopic(server)) {
		o.wake(teamTopic(team.key()))
	}
}

// changed hears of every change in the kind's cache, and wakes only those to whom it matters.
// One side is nil when the object has just appeared or gone.
func (c *controller[T]) changed(before, after T) {
	var none T
	if c.spread != nil {
		c.spread(before, after)
	}
	switch {
	case before == none:
		c.queue.Add(c.outline(after).key())
	case after == none:
		c.wakeWaiters(c.outline(before))
	default:
		was, is := c.outline(before), c.outline(after)
		// Our own finalizer and status writes need no second pass.
		if edited(before, after) || was.finalized() && !is.finalized() || was.observed() && !is.observed() {
			c.queue.Add(is.key())
		}
		if edited(before, after) || stepsAside(was, is) {
			c.wakeWaiters(was)
		}
	}
}

func edited(before, after metav1.Object) bool {
	return before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() ||
		before.GetDeletionTimestamp().IsZero() != after.GetDeletionTimestamp().IsZero()
}

// stepsAside says whether an object may have given up a claim, or stopped using something.
func stepsAside(was, is outline) bool {
	reason := is.ready().Reason
	return was.remote() != nil && !sameRemote(was.remote(), is.remote()) ||
		!slices.Equal(was.people, is.people) ||
		was.finalized() && !is.finalized() ||
		reason != was.ready().Reason && is.ready().Status != metav1.ConditionTrue && reason != v1alpha1.ReasonConflict
}

func sameRemote(a, b *v1alpha1.Remote) bool { return a == b || a != nil && b != nil && *a == *b }

// wakeWaiters wakes those who may have been waiting for this object to get out of their way.
func (c *controller[T]) wakeWaiters(was outline) {
	if was.managed == nil {
		return
	}
	remote := was.remote()
	if was.claim != nil {
		rivals := c.about(claimTopic(was.claim("")))
		if remote != nil && was.renames {
			rivals = append(rivals, c.about(claimTopic(remote.Name))...)
		}
		for _, rival := range rivals {
			// A conflict that was found a moment ago is not in the cache yet.
			mayBeWaiting := service.ClassOf(rival.ready().Reason) == service.Stalled || c.unsettled(rival)
			if mayBeWaiting && rival.GetUID() != was.GetUID() {
				c.queue.Add(rival.key())
			}
		}
	}
	for _, used := range c.usedBy(was) {
		if used.deleting() {
			used.kind.wakeAfter(used.key(), releaseDelay)
		}
	}
}

// appearedOrEdited is the change that matters to the dependents of any kind. It gives the object.
func appearedOrEdited[T object[T]](before, after T) (T, bool) {
	var none T
	switch {
	case before == none:
		return after, true
	case after == none:
		return before, true
	default:
		return after, edited(before, after)
	}
}

func (o *operator) spreadServer(before, after *v1alpha1.TerdutServer) {
	if server, matters := appearedOrEdited(before, after); matters {
		if after == nil {
			o.disconnect(server.Name)
		}
		o.wakeServerUsers(server.Name)
	}
}

func (o *operator) spreadBinding(before, after *v1alpha1.TerdutServerBinding) {
	if _, matters := appearedOrEdited(before, after); !matters {
		return
	}
	for _, binding := range []*v1alpha1.TerdutServerBinding{before, after} {
		if binding != nil {
			o.wakeWithDependents(bindingTopic(binding.Namespace, binding.Spec.ServerRef.Name))
		}
	}
}

func (o *operator) spreadTeam(before, after *v1alpha1.TerdutTeam) {
	team, matters := appearedOrEdited(before, after)
	if matters || !sameRemote(before.Status.Remote, after.Status.Remote) || before.Status.TeamID != after.Status.TeamID {
		o.wake(teamTopic(team.Namespace + "/" + team.Name))
	}
}

// spreadSchedule wakes the team's ladder, whose Active condition covers whoever is on call.
func (o *operator) spreadSchedule(before, after *v1alpha1.TerdutSchedule) {
	schedule, matters := appearedOrEdited(before, after)
	matters = matters || before.Status.OnCall != after.Status.OnCall ||
		conditionOf(&before.Status.Status, v1alpha1.ConditionActive) != conditionOf(&after.Status.Status, v1alpha1.ConditionActive)
	if matters && schedule.Spec.TeamRef != nil {
		o.wake(onCallTopic(teamKey(schedule, *schedule.Spec.TeamRef)))
	}
}
