package operator

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

func (d *dependencies) addSchedules() error {
	type T = *v1alpha1.TerdutSchedule
	return register(d, managed[T]{d, scheduleKind{graph: d.graph}}, controller.Kind[T]{
		Informer: d.informers.TerdutSchedules().TypedInformer(), Client: namespaced[T](d.api.TerdutSchedules),
		Describe: describeSchedule, OnChange: d.onScheduleChange,
	})
}

type scheduleKind struct {
	schedule.Service
	kindDefaults[*v1alpha1.TerdutSchedule]
	graph *refs.Graph
}

func (k scheduleKind) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutSchedule) (converge.Result, error) {
	if obj.Status.Remote == nil {
		k.learnDays(obj, scope.Target)
	}
	return k.Service.Ensure(ctx, scope, obj)
}

// learnDays tells a schedule that is new to a team which days another schedule has filled there. The other one is
// moving to another team and has not transferred its record yet, so its days would be mistaken for swaps.
func (k scheduleKind) learnDays(obj *v1alpha1.TerdutSchedule, target converge.Target) {
	for _, other := range k.graph.ByIndex(refs.KindSchedule, refs.ByRemoteTeam(target.Team.ID)) {
		for _, record := range recordsOf[*v1alpha1.TerdutSchedule](k, other) {
			if other.GetUID() == obj.UID || !k.graph.InTeam(record.Remote, target.Server, target.Team) {
				continue
			}
			known := v1alpha1.Record{Remote: record.Remote, Days: record.Days}
			known.Unconfirmed, known.Pending = true, "" // It gives no right to delete.
			if !slices.ContainsFunc(obj.Status.Previous, func(r v1alpha1.Record) bool { return reflect.DeepEqual(r, known) }) {
				obj.Status.Previous = append(obj.Status.Previous, known)
			}
		}
	}
}

func (scheduleKind) ExtendRecord(obj *v1alpha1.TerdutSchedule, record *v1alpha1.Record) {
	schedule.ExtendRecord(obj, record)
}

func (scheduleKind) ForgetTeam(obj *v1alpha1.TerdutSchedule) { obj.Status.LastApplied = nil }

// SuccessorNeedsRecord is true, since days that differ from the successor's rotation would look like swaps.
func (scheduleKind) SuccessorNeedsRecord() bool { return true }

// Inherit passes on which days were filled, so that the successor can tell them from swaps.
func (scheduleKind) Inherit(to, from *v1alpha1.TerdutSchedule, orphaned bool) {
	to.Status.LastApplied = from.Status.LastApplied.DeepCopy()
	if orphaned && to.Status.LastApplied != nil {
		to.Status.LastApplied.Pending = nil // These would count as the successor's own writes.
	}
}

func describeSchedule(obj *v1alpha1.TerdutSchedule) refs.Object {
	o := refs.Object{
		Managed: &obj.Status.ManagedStatus, Suspend: obj.Spec.Suspend, Policy: obj.Spec.DeletionPolicy,
		Team: obj.Spec.TeamRef, Claim: refs.OnePerTeam, HasActive: true,
	}
	if o.Team == nil && obj.Spec.ServerRef != nil {
		o.Server, o.Grant = cmp.Or(obj.Spec.ServerRef.Name, "default"), &refs.Grant{}
	}
	o.Users = schedule.UsersInUse(obj)
	o.Mentions = append(people.Usernames(schedule.Mentions(obj.Spec)), obj.Status.OnCall)
	for _, kept := range obj.Status.KeptDays {
		o.Mentions = append(o.Mentions, kept.Username)
	}
	return o
}

// onScheduleChange enqueues the team and its ladder, whose Active conditions depend on who is on call.
func (d *dependencies) onScheduleChange(change controller.Change[*v1alpha1.TerdutSchedule]) {
	switch ref := change.After.Spec.TeamRef; {
	case ref == nil && change.Before.Status.OnCall != change.After.Status.OnCall:
		d.graph.Enqueue(byServerWideOnCall)
	case ref != nil && (change.Edited || !reflect.DeepEqual(change.Before.Status, change.After.Status)):
		d.graph.Enqueue(refs.ByOnCall(refs.TeamKey(change.After, *ref)))
		d.enqueueTeamsOf(describeSchedule(change.Before))
		d.enqueueTeamsOf(describeSchedule(change.After))
	}
}
