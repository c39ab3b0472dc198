package operator

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// defaultSuccessorWait is how long a deletion waits for another object to want the same resource. To rename an object,
// Argo CD prunes the old one first and applies the new one a few seconds later.
const defaultSuccessorWait = 10 * time.Second

// transfer writes a record into the status of the object that wants its resource next, so that the resource is never
// without an owner. It says whether there is such a successor.
func (m managed[T]) transfer(ctx context.Context, req *controller.Request[T], record v1alpha1.Record, orphan bool) (bool, error) {
	obj := req.Refs()
	successor := m.graph.Successor(obj, record.Remote)
	if successor == "" && obj.Deleting() && !orphan {
		// No object wants this resource, but a replacement may make a resource of its own. The replacement then
		// inherits the record. DeleteAt is cleared, because the replacement sets that time once its own resource works.
		successor, record.DeleteAt, record.Inherited = m.kind.Replacement(req.Object), metav1.Time{}, true
	}
	if successor == "" && !m.graph.Shared(obj, record.Remote) {
		return false, nil
	}

	if successor != "" {
		if req.State().WriteInFlight(req.Now) {
			return false, converge.ErrRetry // That write could still land after the successor has checked the resource.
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
		m.kind.Inherit(to.Object, from.Object, orphan)
	default:
		status.Previous = append(status.Previous, record)
	}
	return to.SaveStatus(ctx)
}
