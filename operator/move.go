package operator

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// When teamRef comes to lead to another team, the object's record moves to status.previous and the resource is made anew.
// Only when that has succeeded does deletionPolicy decide about the old one.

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

// follow makes status.remote speak of the target's team, or be absent.
func (m managed[T]) follow(req *controller.Request[T], target converge.Target) {
	obj := req.Refs()
	status, remote := obj.Managed, obj.Remote()
	if remote == nil {
		return
	}
	if m.isIn(*remote, target.Server, target.Team) {
		remote.Server, remote.ControllerName, remote.Team = target.Server, target.ControllerName, target.Team
		return
	}

	// A team's name is unique. If the new team has the old one's, and that was not renamed, it is gone with all that it
	// held, as after a database reset.
	teamGone := remote.Team.Name != "" && remote.Team.Name == target.Team.Name && !m.graph.HasTeam(remote.Team)
	if record := m.records(obj)[0]; !teamGone && !converge.MadeNothing(record) && m.graph.Server(remote.Server) != nil {
		status.Previous = append(status.Previous, record)
		if obj.Orphans() {
			m.warnOfOrphan(req)
		}
	}
	status.Remote, status.Unlisted = nil, nil
	if m.forget != nil {
		m.forget(req.Object)
	}
}

func (m managed[T]) isIn(record v1alpha1.Remote, server string, team v1alpha1.Identity) bool {
	remade := record.Team.CreatedAt != "" && team.CreatedAt != "" && record.Team.CreatedAt != team.CreatedAt
	return record.Team.ID == team.ID && !remade && m.graph.SameServer(record.Server, server)
}

// clearPrevious hands over, leaves or deletes the records in status.previous, for an object that is in place.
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
	// The object has come back to this resource, or has adopted what it was then handed.
	isPresent := m.isIn(record.Remote, present.Server, present.Team) && (record.Name == present.Name || record.ID != 0 && record.ID == present.ID)
	if isPresent || converge.MadeNothing(*record) {
		return nil
	}

	orphan := obj.Orphans() && !record.Inherited
	if handedOver, err := m.handOver(ctx, req, *record, orphan); handedOver || err != nil {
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

// afterGrace is when a resource that has been replaced may go: after a successor's time to appear or, for a key, after
// Alertmanager's time to pick up the new one.
func (m managed[T]) afterGrace(req *controller.Request[T]) metav1.Time {
	grace := m.successorWait
	if m.generated != nil {
		grace = deadman.ReloadTime
	}
	return metav1.NewTime(req.Now.Add(grace)).Rfc3339Copy()
}
