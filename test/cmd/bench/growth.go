package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// growth is one kind of object, which is created at two sizes to see how the cost grows.
type growth struct {
	name string
	// teams is how many are Ready beforehand. The larger size is that of the small burst divided by divisor.
	teams, divisor int
	add            func(c *company, n int)
	// edit is a merge patch. A kind that has one is also edited, and then deleted.
	edit string
}

var growths = []growth{
	{name: "switches of one team", teams: 1, divisor: 1, add: (*company).addSwitches, edit: `{"spec":{"timeout":"20m"}}`},
	{name: "users", divisor: 1, add: (*company).addUsers, edit: `{"spec":{"ntfyTopic":"other-pages"}}`},
	{name: "teams with members", divisor: 10, add: func(c *company, n int) {
		c.existingUsers(n * perTeam)
		for i := range n {
			c.addTeam(i, perTeam)
		}
	}},
	{name: "members in each of ten teams", divisor: 2, add: func(c *company, n int) {
		const teams = 10
		c.existingUsers(teams * n)
		for i := range teams {
			c.addTeam(i, n)
		}
	}},
	{name: "sources in one namespace", teams: 1, divisor: 5, add: func(c *company, n int) {
		for i := range n {
			c.addSource(metav1.ObjectMeta{Namespace: mainNamespace, Name: fmt.Sprint("source-", i)}, teamName(0))
		}
	}},
}

// phase is one thing that is done to all the objects of a growth.
type phase string

const (
	creating phase = "Creating"
	editing  phase = "Editing"
	deleting phase = "Deleting"
)

func (p phase) cost(q quantity) quantity { return quantity(p) + ", " + q }

func (g growth) sizes(s settings) (smaller, larger int) {
	return s.size / g.divisor / 10, s.size / g.divisor
}

func (g growth) trialName(n int) string { return fmt.Sprint(strings.Fields(g.name)[0], "-", n) }

func (g growth) trial(n int) trial {
	return trial{name: g.trialName(n), monitoring: true, run: func(s *stage, ctx context.Context) error {
		c, err := s.setUp(ctx, g.teams, func(c *company) { g.add(c, n) })
		if err != nil {
			return err
		}
		if err := s.start(ctx, operator()); err != nil {
			return err
		}
		err = s.measurePhase(ctx, c, creating, ready, func(obj client.Object) error { return s.kube.Create(ctx, obj) })
		if err != nil || g.edit == "" {
			return err
		}
		patch := client.RawPatch(types.MergePatchType, []byte(g.edit))
		if err := s.measurePhase(ctx, c, editing, readyAfterEdit, func(obj client.Object) error { return s.kube.Patch(ctx, obj, patch) }); err != nil {
			return err
		}
		return s.measurePhase(ctx, c, deleting, gone, func(obj client.Object) error { return s.kube.Delete(ctx, obj) })
	}}
}

// measurePhase makes one request for each object. It records the cost from the idle operator until that is idle again,
// so that the operator's start does not flatter a ratio.
func (s *stage) measurePhase(ctx context.Context, c *company, p phase, wanted state, request func(client.Object) error) error {
	var cpuBefore, requestsBefore float64
	var started time.Time
	finished, err := s.watchUntil(ctx, len(c.objects)+c.generated, wanted, func() error {
		var cpuErr, countErr error
		cpuBefore, cpuErr = awaitQuiet(ctx, s.running.PID())
		requestsBefore, countErr = s.countRequests(ctx, operatorRequestsToKubernetes)
		c.terdut.ClearRequests()
		c.sent.Store(0)
		started = time.Now()
		return errors.Join(cpuErr, countErr, c.each(request))
	})
	if err != nil {
		return err
	}
	cpuAfter, cpuErr := awaitQuiet(ctx, s.running.PID())
	requestsAfter, countErr := s.countRequests(ctx, operatorRequestsToKubernetes)
	if err := errors.Join(cpuErr, countErr); err != nil {
		return err
	}
	if c.writes() < len(c.objects) {
		return fmt.Errorf("%s %d objects has led to only %d writes to the fake Terdut", p, len(c.objects), c.writes())
	}

	toKubernetes := requestsAfter - requestsBefore - float64(len(c.objects)) // Less the benchmark's own.
	s.record(p.cost(requests), toKubernetes+float64(len(c.terdut.Requests())))
	c.logRoutes()
	s.record(p.cost(bytesRead), float64(c.sent.Load()))
	s.record(p.cost(cpuTime), cpuAfter-cpuBefore)
	s.record(p.cost(wallTime), finished.Sub(started).Seconds())
	return nil
}
