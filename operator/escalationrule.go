package operator

import (
	"cmp"
	"reflect"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/escalation"
	"github.com/terdut-operator/terdut-operator/service/people"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

func (d *dependencies) addEscalationRules() error {
	type T = *v1alpha1.TerdutEscalationRule
	kind := ruleKind{Service: escalation.Service{Availability: d.availability}}
	return register(d, managed[T]{d, kind}, controller.Kind[T]{
		Informer: d.informers.TerdutEscalationRules().TypedInformer(), Client: namespaced[T](d.api.TerdutEscalationRules),
		Describe: describeEscalationRule, OnChange: d.onEscalationRuleChange,
	})
}

type ruleKind struct {
	escalation.Service
	kindDefaults[*v1alpha1.TerdutEscalationRule]
}

func (ruleKind) Migrate(obj *v1alpha1.TerdutEscalationRule) { escalation.Migrate(obj) }

func (ruleKind) ForgetTeam(obj *v1alpha1.TerdutEscalationRule) { obj.Status.LastApplied = nil }

func (ruleKind) Inherit(to, from *v1alpha1.TerdutEscalationRule, _ bool) {
	to.Status.LastApplied = from.Status.LastApplied
}

func describeEscalationRule(obj *v1alpha1.TerdutEscalationRule) refs.Object {
	o := refs.Object{
		Managed: &obj.Status.ManagedStatus, Suspend: obj.Spec.Suspend, Policy: obj.Spec.DeletionPolicy,
		Team: &obj.Spec.TeamRef, Claim: refs.OnePerTeam, HasActive: true,
		IndexKeys: []refs.IndexKey{refs.ByOnCall(refs.TeamKey(obj, obj.Spec.TeamRef)), byServerWideOnCall},
	}
	o.Users = escalation.UsersInUse(obj)
	return o
}

// availability asks the team's TerdutSchedule who is away or has left.
func (d *dependencies) availability(scope converge.Scope, spell people.Spelling) people.Availability {
	return schedule.Availability(cmp.Or(d.scheduleOf(scope.Target), &v1alpha1.TerdutSchedule{}).Spec, scope.Now, spell)
}

// onEscalationRuleChange enqueues the team, whose Active condition depends on its ladder.
func (d *dependencies) onEscalationRuleChange(change controller.Change[*v1alpha1.TerdutEscalationRule]) {
	if change.Gone || !reflect.DeepEqual(change.Before.Status, change.After.Status) {
		d.enqueueTeamsOf(describeEscalationRule(change.Before))
		d.enqueueTeamsOf(describeEscalationRule(change.After))
	}
}
