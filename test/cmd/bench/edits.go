package main

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// editAndDelete gives one team some switches, and counts the requests that editing and then deleting them all takes.
func (s *stage) editAndDelete(ctx context.Context, switches int) error {
	c, err := s.setUp(ctx, 1, switches)
	if err != nil {
		return err
	}
	if err := s.start(ctx, operator()); err != nil {
		return err
	}
	create := func(obj client.Object) error { return s.kube.Create(ctx, obj) }
	if _, err := s.watchUntil(ctx, switches, ready, func() error { return c.each(create) }); err != nil {
		return err
	}

	longerTimeout := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"timeout":"20m"}}`))
	edit := func(obj client.Object) error { return s.kube.Patch(ctx, obj, longerTimeout) }
	if err := s.recordRequests(ctx, c, editRequests, readyAfterEdit, edit); err != nil {
		return err
	}
	return s.recordRequests(ctx, c, deleteRequests, gone, func(obj client.Object) error { return s.kube.Delete(ctx, obj) })
}

// recordRequests makes one change to each object. It counts the operator's requests from when it is idle until it is
// idle again.
func (s *stage) recordRequests(
	ctx context.Context, c *company, q quantity, wanted state, change func(client.Object) error,
) error {
	before, err := s.requestsOnceIdle(ctx)
	if err != nil {
		return err
	}
	c.terdut.ClearRequests()
	if _, err := s.watchUntil(ctx, len(c.objects), wanted, func() error { return c.each(change) }); err != nil {
		return err
	}
	after, err := s.requestsOnceIdle(ctx)
	if err != nil {
		return err
	}
	if c.writes() < len(c.objects) {
		return fmt.Errorf("changing %d objects has led to only %d writes to the fake Terdut", len(c.objects), c.writes())
	}

	own := float64(len(c.objects) + 1) // The benchmark's changes, and the list with which its watch starts.
	s.record(q, after-before-own+float64(len(c.terdut.Requests())))
	c.logRoutes()
	return nil
}

// requestsOnceIdle waits for the operator to be idle, and gives the requests that Kubernetes has had so far.
func (s *stage) requestsOnceIdle(ctx context.Context) (float64, error) {
	quietErr := awaitQuiet(ctx, s.running.PID())
	requests, err := s.countRequests(ctx, operatorRequestsToKubernetes)
	return requests, errors.Join(quietErr, err)
}
