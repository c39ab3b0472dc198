package operator

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// defaultSuccessorWait is how long a deletion waits for another object to want the same resource. To rename an object,
// Argo CD prunes the old one first and applies the new one a few seconds later.
const defaultSuccessorWait = 10 * time.Second

// handOver writes a record into the status of the object that wants its resource next, so that the resource is never
// without an owner. It says whether there is such an object.
func (m managed[T]) handOver(ctx context.Context, req *controller.Request[T], record v1alpha1.Record, orphan bool) (bool, error) {
	obj := req.Refs()
	successor := m.graph.Successor(obj, record.Remote)
	if m.generated != nil && obj.Deleting() && !orphan {
		// The key goes in any case, but not before Alertmanager has picked up the successor's.
		successor, record.DeleteAt, record.Inherited = m.generated.Successor(req.Object), m.afterGrace(req), true
	}
	if successor == "" && !m.graph.Shared(obj, record.Remote) {
		return false, nil
	}

	if successor != "" {
		if req.State().WriteInFlight(req.Now) {
			return false, converge.ErrRetry // The pending write could take effect after the successor has checked the resource.
		}
		err := req.EditOther(ctx, successor, func(to *controller.Request[T]) error { return m.receive(ctx, to, req, record, orphan) })
		// Orphan must be able to end any deletion, so it does not wait if the successor's status is refused.
		if errors.Is(err, converge.ErrRetry) || err != nil && !orphan {
			return false, err
		}
	}
	req.Events.Event(converge.EventOrphaned, "Handed over to another object that wants the same")
	return true, nil
}

// learnDays tells a schedule that is new to a team which days another has filled there. That one is moving to another
// team and has yet to hand them over, so they would count as swaps.
func (m managed[T]) learnDays(obj refs.Object, target converge.Target) {
	if obj.Remote() != nil || obj.Kind != refs.KindSchedule {
		return
	}
	for _, other := range m.graph.ByIndex(obj.Kind, refs.ByRemoteTeam(target.Team.ID)) {
		for _, record := range m.records(other) {
			known := v1alpha1.Record{Remote: record.Remote, Days: record.Days}
			known.Unconfirmed, known.Pending = true, "" // It gives no right to delete.
			isKnown := func(r v1alpha1.Record) bool { return reflect.DeepEqual(r, known) }
			if other.GetUID() != obj.GetUID() && m.isIn(record.Remote, target.Server, target.Team) && !slices.ContainsFunc(obj.Previous(), isKnown) {
				obj.Managed.Previous = append(obj.Managed.Previous, known)
			}
		}
	}
}

// receive stores a record in a successor's status.
func (m managed[T]) receive(ctx context.Context, to, from *controller.Request[T], record v1alpha1.Record, orphan bool) error {
	if err := to.AddFinalizer(ctx); err != nil {
		return err
	}
	holder, status := from.Refs(), to.Refs().Managed
	isPresent := ptr.Equal(holder.Remote(), &record.Remote)
	if orphan {
		// The successor learns what is there, but may delete it only once it has applied its own spec.
		record.Unconfirmed, record.Pending, record.Others = true, "", nil
	}

	switch {
	case ptr.Equal(status.Remote, &record.Remote), slices.ContainsFunc(status.Previous, func(r v1alpha1.Record) bool { return r.Remote == record.Remote }):
		return nil // An earlier attempt has stored it.
	case status.Remote == nil && isPresent && holder.Claim != nil:
		status.Remote, status.Unlisted, status.GoneUsers = &record.Remote, record.Others, holder.Managed.GoneUsers
		if m.inherit != nil {
			m.inherit(to.Object, from.Object, orphan)
		}
	default:
		status.Previous = append(status.Previous, record)
	}
	return to.SaveStatus(ctx)
}
