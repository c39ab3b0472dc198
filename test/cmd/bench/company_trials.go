package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// floorWriters is more than it takes to keep the API server busy.
const floorWriters = 32

var childKinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "Secret"},
	{Group: "monitoring.coreos.com", Version: "v1alpha1", Kind: "AlertmanagerConfig"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "PrometheusRule"},
}

// outcomes is a company as the operator left it: what the floor has to write.
type outcomes struct {
	// objects is by kind, namespace and name, and children by the namespace of their source.
	objects  map[string]*unstructured.Unstructured
	children map[string][]*unstructured.Unstructured
}

func outcomeKey(kind string, obj metav1.Object) string {
	return kind + "/" + obj.GetNamespace() + "/" + obj.GetName()
}

func (s *stage) wholeCompany(ctx context.Context) error {
	c, err := s.setUp(ctx, 0, func(c *company) { c.addEverything(s.companyTeams()) })
	if err != nil {
		return err
	}
	if err := s.startIdle(ctx); err != nil {
		return err
	}
	before, err := s.countRequests(ctx, operatorWrites)
	if err != nil {
		return err
	}
	took, err := s.apply(ctx, c, func(client.Object) {})
	if err != nil {
		return err
	}
	if _, _, _, err := awaitQuiet(ctx, s.running.PID()); err != nil {
		return err
	}
	after, countErr := s.countRequests(ctx, operatorWrites)
	memory, memoryErr := s.peakMemory()
	if err := errors.Join(countErr, memoryErr, s.noteOutcomes(ctx), s.stop(ctx)); err != nil {
		return err
	}
	s.record(companyTime, took.Seconds())
	s.record(companyMemory, memory)
	s.record(companyWrites, after-before-float64(len(c.objects)))
	if !s.needs(companyRestWrites) || len(s.samples[companyRestWrites]) >= s.longRounds {
		return nil
	}
	if err := s.start(ctx, operator("--resync-interval", s.restInterval.String())); err != nil {
		return err
	}
	if err := pause(ctx, s.restInterval); err != nil {
		return err
	}
	if err := s.rest(ctx, c.site, companyRestWrites, companyRestReads, companyRestServerReads); err != nil {
		return err
	}
	return s.stop(ctx)
}

// startIdle starts the operator, and waits until it has nothing more to do.
func (s *stage) startIdle(ctx context.Context) error {
	if err := s.start(ctx, operator()); err != nil {
		return err
	}
	_, _, _, err := awaitQuiet(ctx, s.running.PID())
	return err
}

func (s *stage) noteOutcomes(ctx context.Context) error {
	s.outcomes = outcomes{objects: map[string]*unstructured.Unstructured{}, children: map[string][]*unstructured.Unstructured{}}
	kinds := slices.Clone(childKinds)
	for _, kind := range companyKinds {
		kinds = append(kinds, v1alpha1.SchemeGroupVersion.WithKind(kind))
	}
	for _, kind := range kinds {
		list := listOf(kind)
		if err := s.kube.List(ctx, list); err != nil {
			return err
		}
		for _, obj := range list.Items {
			if s.outcomes.objects[outcomeKey(kind.Kind, &obj)] = &obj; metav1.GetControllerOf(&obj) != nil {
				s.outcomes.children[obj.GetNamespace()] = append(s.outcomes.children[obj.GetNamespace()], &obj)
			}
		}
	}
	return nil
}

// companyFloor makes only the writes that the company needs, straight from the benchmark, with no watch and no
// wait for a dependency: each object's finalizer and final status, and each source's generated objects.
func (s *stage) companyFloor(ctx context.Context) error {
	c, err := s.setUp(ctx, 0, func(c *company) { c.addEverything(s.companyTeams()) })
	if err != nil {
		return err
	}
	before, err := s.countRequests(ctx, operatorWrites)
	if err != nil {
		return err
	}
	writers, writing := errgroup.WithContext(ctx)
	created := make(chan client.Object, len(c.objects))
	for range floorWriters {
		writers.Go(func() error {
			for obj := range created {
				if err := s.writeOutcome(writing, reflect.TypeOf(obj).Elem().Name(), obj); err != nil {
					return err
				}
			}
			return nil
		})
	}
	took, err := s.apply(writing, c, func(obj client.Object) { created <- obj })
	close(created)
	if err := errors.Join(err, writers.Wait()); err != nil {
		return err
	}
	after, err := s.countRequests(ctx, operatorWrites)
	s.record(companyFloorTime, took.Seconds())
	s.record(companyFloorWrites, after-before-float64(len(c.objects)))
	return err
}

func (s *stage) writeOutcome(ctx context.Context, kind string, obj client.Object) error {
	outcome := s.outcomes.objects[outcomeKey(kind, obj)].DeepCopy()
	if finalizers := outcome.GetFinalizers(); len(finalizers) > 0 {
		patch := fmt.Appendf(nil, `{"metadata":{"finalizers":[%q]}}`, finalizers[0])
		if err := s.kube.Patch(ctx, obj, client.RawPatch(types.MergePatchType, patch)); err != nil {
			return err
		}
	}
	for _, generated := range s.outcomes.children[obj.GetNamespace()] {
		if kind != "TerdutAlertSource" {
			break
		}
		generated = generated.DeepCopy()
		owners := generated.GetOwnerReferences()
		owners[0].UID = obj.GetUID()
		generated.SetOwnerReferences(owners)
		generated.SetFinalizers(nil)
		setIdentity(generated, &metav1.ObjectMeta{})
		err := s.kube.Create(ctx, generated)
		if err == nil && generated.GetKind() == "TerdutDeadmanSwitch" {
			err = s.writeOutcome(ctx, generated.GetKind(), generated)
		}
		if err != nil {
			return err
		}
	}
	setIdentity(outcome, obj)
	return s.kube.Status().Update(ctx, outcome)
}

func setIdentity(obj, from metav1.Object) {
	obj.SetUID(from.GetUID())
	obj.SetResourceVersion(from.GetResourceVersion())
	obj.SetManagedFields(nil)
}

// growth is one kind of object, which is applied at two sizes.
type growth struct {
	name string
	// teams is how many are Ready beforehand, and share is the larger size as a share of the small burst.
	teams, share int
	add          func(c *company, n int)
}

var growths = []growth{
	{"users", 0, 1, (*company).addUsers},
	{"teams with members", 0, 10, func(c *company, n int) {
		c.existingUsers(n * perTeam)
		for i := range n {
			c.addTeam(i, perTeam)
		}
	}},
	{"members in each of ten teams", 0, 2, func(c *company, n int) {
		const teams = 10
		c.existingUsers(teams * n)
		for i := range teams {
			c.addTeam(i, n)
		}
	}},
	{"sources in one namespace", 1, 5, func(c *company, n int) {
		for i := range n {
			c.addSource(metav1.ObjectMeta{Namespace: c.namespace, Name: fmt.Sprint("source-", i)}, teamName(0))
		}
	}},
	{"switches that are fed", 1, 1, func(c *company, n int) {
		c.feed(n)
		for i := range n {
			c.objects = append(c.objects, newSwitch(c.namespace, teamName(0), i))
		}
	}},
}

func (g growth) size(p plan, larger bool) int {
	if larger {
		return 10 * g.size(p, false)
	}
	return max(1, p.small/g.share/10)
}

func (g growth) figures(p plan, larger bool) (cpu, clusterCPU, requests figure) {
	start := thousands(g.size(p, larger)) + " " + g.name
	return figure(start + ", the operator's CPU time (s)"), figure(start + ", the API server's and etcd's CPU time (s)"), figure(start + ", requests to Terdut and Kubernetes")
}

func (g growth) trial(p plan, larger bool) trial {
	cpu, clusterCPU, requests := g.figures(p, larger)
	name := fmt.Sprint(strings.Fields(g.name)[0], "-", g.size(p, larger))
	return trial{name: name, gives: []figure{cpu, requests}, long: true, monitoring: true, run: func(s *stage, ctx context.Context) error {
		c, err := s.setUp(ctx, g.teams, func(c *company) { g.add(c, g.size(p, larger)) })
		if err != nil {
			return err
		}
		if err := s.startIdle(ctx); err != nil {
			return err
		}
		c.terdut.ClearRequests()
		controlPlane, err := s.controlPlane()
		if err != nil {
			return err
		}
		before, countErr := s.countRequests(ctx, operatorRequestsToKubernetes)
		_, _, clusterBefore, clusterErr := awaitQuiet(ctx, controlPlane...)
		cpuBefore, cpuErr := cpuSeconds(s.running.PID())
		_, applyErr := s.apply(ctx, c, func(client.Object) {})
		if err := errors.Join(cpuErr, clusterErr, countErr, applyErr); err != nil {
			return err
		}
		_, _, cpuAfter, cpuErr := awaitQuiet(ctx, s.running.PID())
		clusterAfter, clusterErr := cpuSeconds(controlPlane...)
		after, countErr := s.countRequests(ctx, operatorRequestsToKubernetes)
		// The benchmark itself has made one create for each object, and one list of each kind.
		own := len(c.objects) + len(companyKinds)
		s.record(cpu, cpuAfter-cpuBefore)
		s.record(clusterCPU, clusterAfter-clusterBefore)
		s.record(requests, after-before+float64(len(c.terdut.Requests())-own))
		return errors.Join(cpuErr, clusterErr, countErr, s.stop(ctx))
	}}
}
