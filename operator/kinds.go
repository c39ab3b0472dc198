package operator

import (
	"context"

	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/k8s/informers"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/deadman"
	"github.com/terdut-operator/terdut-operator/service/escalation"
	"github.com/terdut-operator/terdut-operator/service/schedule"
	"github.com/terdut-operator/terdut-operator/service/team"
	"github.com/terdut-operator/terdut-operator/service/user"
)

// registerKinds is the list of kinds. Each one's outline is in describe.go.
func (o *operator) registerKinds(life context.Context) error {
	api := o.clientset.TerdutV1alpha1()
	watches := informers.NewSharedInformerFactory(o.clientset, 0).Terdut().V1alpha1()
	sources, err := alertsource.New(child.Cluster{
		Config: o.Cluster, HTTP: o.http,
		Run:     func(informer cache.SharedInformer) { go informer.RunWithContext(life) },
		Changed: func(parentKey string) { o.wake(childTopic(parentKey)) },
	})
	if err != nil {
		return err
	}

	o.servers = register(o, kind[*v1alpha1.TerdutServer]{
		informer: watches.TerdutServers().TypedInformer(), client: clusterScoped[*v1alpha1.TerdutServer](api.TerdutServers()),
		describe: describeServer, lifecycle: serverLifecycle{}, spread: o.spreadServer,
		readyReason: v1alpha1.ReasonConnected,
	})
	o.bindings = register(o, kind[*v1alpha1.TerdutServerBinding]{
		informer: watches.TerdutServerBindings().TypedInformer(), client: namespaced[*v1alpha1.TerdutServerBinding](api.TerdutServerBindings),
		describe: describeBinding, lifecycle: bindingLifecycle{}, spread: o.spreadBinding,
		readyReason: v1alpha1.ReasonBound, noFinalizer: true,
	})
	o.teams = register(o, kind[*v1alpha1.TerdutTeam]{
		informer: watches.TerdutTeams().TypedInformer(), client: namespaced[*v1alpha1.TerdutTeam](api.TerdutTeams),
		describe: describeTeam, spread: o.spreadTeam,
		lifecycle: managed[*v1alpha1.TerdutTeam]{
			service: team.Service{}, dependents: o.teamDependents,
			inherit: func(to, from *v1alpha1.TerdutTeam) { to.Status.LastApplied = from.Status.LastApplied },
		},
	})
	o.users = register(o, kind[*v1alpha1.TerdutUser]{
		informer: watches.TerdutUsers().TypedInformer(), client: clusterScoped[*v1alpha1.TerdutUser](api.TerdutUsers()),
		describe:  describeUser,
		lifecycle: managed[*v1alpha1.TerdutUser]{service: user.Service{Secret: o.secretValue}, dependents: o.userDependents},
	})
	register(o, kind[*v1alpha1.TerdutDeadmanSwitch]{
		informer: watches.TerdutDeadmanSwitches().TypedInformer(), client: namespaced[*v1alpha1.TerdutDeadmanSwitch](api.TerdutDeadmanSwitches),
		describe: describeSwitch, lifecycle: managed[*v1alpha1.TerdutDeadmanSwitch]{
			service: deadman.Service{},
			inherit: func(to, from *v1alpha1.TerdutDeadmanSwitch) { to.Status.LastApplied = from.Status.LastApplied },
		},
	})
	register(o, kind[*v1alpha1.TerdutEscalationRule]{
		informer: watches.TerdutEscalationRules().TypedInformer(), client: namespaced[*v1alpha1.TerdutEscalationRule](api.TerdutEscalationRules),
		describe: describeRule, lifecycle: managed[*v1alpha1.TerdutEscalationRule]{
			service: escalation.Service{},
			inherit: func(to, from *v1alpha1.TerdutEscalationRule) { to.Status.LastApplied = from.Status.LastApplied },
		},
	})
	register(o, kind[*v1alpha1.TerdutSchedule]{
		informer: watches.TerdutSchedules().TypedInformer(), client: namespaced[*v1alpha1.TerdutSchedule](api.TerdutSchedules),
		describe: describeSchedule, spread: o.spreadSchedule, lifecycle: managed[*v1alpha1.TerdutSchedule]{
			service: schedule.Service{},
			inherit: func(to, from *v1alpha1.TerdutSchedule) { to.Status.LastApplied = from.Status.LastApplied },
		},
	})
	register(o, kind[*v1alpha1.TerdutAlertSource]{
		informer: watches.TerdutAlertSources().TypedInformer(), client: namespaced[*v1alpha1.TerdutAlertSource](api.TerdutAlertSources),
		describe: describeSource, lifecycle: managed[*v1alpha1.TerdutAlertSource]{service: sources, orphan: sources.Orphan},
	})
	return nil
}

func namespaced[T any, Client writer[T]](client func(namespace string) Client) func(string) writer[T] {
	return func(namespace string) writer[T] { return client(namespace) }
}

func clusterScoped[T any](client writer[T]) func(string) writer[T] {
	return func(string) writer[T] { return client }
}
