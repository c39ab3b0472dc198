package operator

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// When teamRef is edited to name another team, the object's record moves to status.previous, and a new resource is made
// in the new team. Only when that has succeeded does deletionPolicy decide what happens to the old resource.

// checkSameServer refuses a move to another server, which another instance may handle.
func (m managed[T]) checkSameServer(obj refs.Object, to refs.Resolved) error {
	for _, place := range obj.Places() {
		if m.graph.Server(place.Server) != nil && !m.graph.SameServer(place.Server, to.Server.Name) {
			return converge.Errorf(v1alpha1.ReasonInvalidSpec, "spec.teamRef: leads to a team on server %q, but this object is applied on %q, "+
				"where nothing has been changed. Set teamRef back, or create a new object for the other server", to.Server.Name, place.Server)
		}
	}
	return nil
}

// followTeam moves status.remote to status.previous if the record is in another team than the target.
func (m managed[T]) followTeam(req *controller.Request[T], target converge.Target) {
	obj := req.Refs()
	status, remote := obj.Managed, obj.Remote()
	if remote == nil {
		return
	}
	if m.graph.InTeam(*remote, target.Server, target.Team) {
		remote.Server, remote.ControllerName, remote.Team = target.Server, target.ControllerName, target.Team
		return
	}

	// Two teams cannot have the same name. So if the new team has the old team's name, and no TerdutTeam has renamed the
	// old team, then the old team is gone with all that it held. That happens after a database reset.
	teamGone := remote.Team.Name != "" && remote.Team.Name == target.Team.Name && !m.graph.HasTeam(remote.Team)
	if record := recordsOf(m.kind, obj)[0]; !teamGone && !converge.MadeNothing(record) && m.graph.Server(remote.Server) != nil {
		record.Unconfirmed = record.Unconfirmed || record.Found // What was only found there is not deleted.
		status.Previous = append(status.Previous, record)
		if obj.Orphans() {
			m.warnOfOrphan(req)
		}
	}
	status.Remote, status.Unlisted = nil, nil
	m.kind.ForgetTeam(req.Object)
}

// clearPrevious transfers, orphans or deletes each record in status.previous. The object must be in place by then.
func (m managed[T]) clearPrevious(ctx context.Context, req *controller.Request[T], result *converge.Result) error {
	status := req.Refs().Managed
	if req.Refs().Suspend {
		return nil
	}
	for i := len(status.Previous) - 1; i >= 0; i-- {
		err := m.clear(ctx, req, &status.Previous[i])
		if err == nil {
			status.Previous = slices.Delete(status.Previous, i, i+1)
			continue
		}
		waiting := converge.Classify(err)
		if !waiting.Routine {
			return deleteFailed(err)
		}
		result.RequeueBy(waiting.Until)
	}
	return nil
}

// clear returns nil when a previous record is no longer needed.
func (m managed[T]) clear(ctx context.Context, req *controller.Request[T], record *v1alpha1.Record) error {
	obj := req.Refs()
	present := obj.Remote()
	// The record may name the resource that the object manages now, as after a move to another team and back.
	isPresent := m.graph.InTeam(record.Remote, present.Server, present.Team) && (record.Name == present.Name || record.ID != 0 && record.ID == present.ID)
	if isPresent || converge.MadeNothing(*record) {
		return nil
	}

	orphan := obj.Orphans() && !record.Inherited
	if transferred, err := m.transfer(ctx, req, *record, orphan); transferred || err != nil {
		return err
	}
	if orphan {
		req.Events.Event(converge.EventOrphaned, "Left in the previous team as it is")
		return nil
	}

	if record.DeleteAt.IsZero() {
		record.DeleteAt = m.afterGrace(req)
	}
	if req.Now.Before(record.DeleteAt.Time) {
		return converge.Await(v1alpha1.ReasonDeleting, record.DeleteAt.Time, "not due yet")
	}
	return m.delete(ctx, req, *record)
}

// afterGrace gives the time at which to delete a resource that has just been replaced. The delay is successorWait, in
// case another object wants the old resource. If the kind's GracePeriod is longer, that is the delay.
func (m managed[T]) afterGrace(req *controller.Request[T]) metav1.Time {
	return metav1.NewTime(req.Now.Add(max(m.successorWait, m.kind.GracePeriod()))).Rfc3339Copy()
}
