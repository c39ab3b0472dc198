package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut/standin"
)

// perTeam is how many members, and how many switches, each team of a company has.
const perTeam = 10

// company is some manifests, and the site that they are for.
type company struct {
	*site
	namespaces []string
	objects    []client.Object
	// generated is how many switches the sources will add.
	generated int
}

func username(i int) string { return fmt.Sprintf("user-%04d", i) }

func (c *company) server() v1alpha1.ServerReference {
	return v1alpha1.ServerReference{Name: c.namespace}
}

func (c *company) addUsers(n int) {
	for i := range n {
		c.objects = append(c.objects, &v1alpha1.TerdutUser{ObjectMeta: metav1.ObjectMeta{Name: username(i)}, Spec: v1alpha1.TerdutUserSpec{
			ServerRef: c.server(), Email: username(i) + "@example.com", NtfyTopic: new(username(i) + "-pages"),
		}})
	}
}

// existingUsers puts users straight into the stand-in.
func (c *company) existingUsers(n int) {
	c.terdut.Edit(func(state *standin.State) {
		for i := range n {
			state.Users = append(state.Users, standin.User{Username: username(i), NtfyTopic: "pages"})
		}
	})
}

// addTeam adds a namespace, its binding and its team, and gives the team's members.
func (c *company) addTeam(i, members int) (named metav1.ObjectMeta, people []v1alpha1.Name) {
	named = metav1.ObjectMeta{Namespace: teamName(i), Name: teamName(i)}
	team := &v1alpha1.TerdutTeam{ObjectMeta: named, Spec: v1alpha1.TerdutTeamSpec{ServerRef: c.server()}}
	for j := range members {
		people = append(people, v1alpha1.Name(username(i*members+j)))
		team.Spec.Members = append(team.Spec.Members, v1alpha1.Member{Username: people[j]})
	}
	c.namespaces = append(c.namespaces, named.Namespace)
	c.objects = append(c.objects, team, &v1alpha1.TerdutServerBinding{ObjectMeta: named, Spec: v1alpha1.TerdutServerBindingSpec{ServerRef: c.server()}})
	return named, people
}

func (c *company) addSource(named metav1.ObjectMeta, team string) {
	c.generated++
	c.objects = append(c.objects, &v1alpha1.TerdutAlertSource{ObjectMeta: named, Spec: v1alpha1.TerdutAlertSourceSpec{
		TeamRef: v1alpha1.TeamReference{Name: team}, Route: &v1alpha1.Route{}, Heartbeat: &v1alpha1.Heartbeat{},
	}})
}

// addEverything gives each team its own users, a layered schedule, a ladder, a source and switches.
func (c *company) addEverything(teams int) {
	c.addUsers(teams * perTeam)
	for i := range teams {
		named, people := c.addTeam(i, perTeam)
		ref := v1alpha1.TeamReference{Name: named.Name}
		c.addSource(named, named.Name)
		c.objects = append(c.objects,
			&v1alpha1.TerdutSchedule{ObjectMeta: named, Spec: v1alpha1.TerdutScheduleSpec{TeamRef: &ref, Users: people[:6], StartDate: "2025-01-06", Layers: []v1alpha1.Layer{
				{From: "2025-06-02", Users: people[:8]}, {From: "2025-01-04", Days: []v1alpha1.Weekday{"Sat", "Sun"}, Users: people[8:]},
			}}},
			&v1alpha1.TerdutEscalationRule{ObjectMeta: named, Spec: v1alpha1.TerdutEscalationRuleSpec{TeamRef: ref, Levels: []v1alpha1.Level{
				{Timeout: "5m", Targets: []v1alpha1.Target{{Type: v1alpha1.TargetOnCall}}},
				{Timeout: "5m", Targets: []v1alpha1.Target{{Type: v1alpha1.TargetNextOnCall}, {Type: v1alpha1.TargetUser, Username: people[0]}}},
			}}})
		for j := range perTeam {
			c.objects = append(c.objects, newSwitch(named.Namespace, named.Name, j))
		}
	}
}

// setUp gives the company a Ready server, with so many teams, and then its namespaces.
func (s *stage) setUp(ctx context.Context, teams int, plan func(*company)) (*company, error) {
	at, err := s.addSite(ctx, mainNamespace, teams)
	if err != nil {
		return nil, err
	}
	c := &company{site: at}
	plan(c)
	rand.New(rand.NewPCG(1, uint64(s.round))).Shuffle(len(c.objects), func(i, j int) { c.objects[i], c.objects[j] = c.objects[j], c.objects[i] })
	return c, inParallel(len(c.namespaces), func(i int) error { return s.createNamespace(ctx, c.namespaces[i]) })
}

// apply creates all objects at once, hands each to then, and gives the time until all were Ready at the same moment.
func (s *stage) apply(ctx context.Context, c *company, then func(client.Object)) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	allReady, err := s.watchCompany(ctx, len(c.objects)+c.generated)
	if err != nil {
		return 0, err
	}
	started := time.Now()
	err = inParallel(len(c.objects), func(i int) error {
		err := s.kube.Create(ctx, c.objects[i])
		if err == nil {
			then(c.objects[i])
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	select {
	case finished := <-allReady:
		return finished.Sub(started), nil
	case <-ctx.Done():
		return 0, s.explain(context.Cause(ctx))
	}
}

var companyKinds = []string{"TerdutServerBinding", "TerdutUser", "TerdutTeam", "TerdutSchedule", "TerdutEscalationRule", "TerdutAlertSource", "TerdutDeadmanSwitch"}

func listOf(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

// watchCompany gives the first moment at which so many objects, of those that are yet to be made, are Ready.
func (s *stage) watchCompany(ctx context.Context, objects int) (<-chan time.Time, error) {
	var mu sync.Mutex
	ready, allReady := sets.New[types.UID](), make(chan time.Time, 1)
	finish := sync.OnceFunc(func() { allReady <- time.Now() })
	for _, kind := range companyKinds {
		list := listOf(v1alpha1.SchemeGroupVersion.WithKind(kind))
		if err := s.kube.List(ctx, list); err != nil {
			return nil, err
		}
		earlier := sets.New[types.UID]()
		for _, obj := range list.Items {
			earlier.Insert(obj.GetUID())
		}
		watcher, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return s.kube.Watch(ctx, list, &client.ListOptions{Raw: &options})
			},
		})
		if err != nil {
			return nil, err
		}
		go func() {
			for event := range watcher.ResultChan() {
				obj, ok := event.Object.(*unstructured.Unstructured)
				var parts struct {
					Status v1alpha1.Status `json:"status"`
				}
				if !ok || earlier.Has(obj.GetUID()) || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &parts) != nil {
					continue
				}
				mu.Lock()
				if ready.Delete(obj.GetUID()); isReady(parts.Status) && ready.Insert(obj.GetUID()).Len() == objects {
					finish()
				}
				mu.Unlock()
			}
		}()
	}
	return allReady, nil
}
