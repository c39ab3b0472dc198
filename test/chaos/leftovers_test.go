package chaos

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// A storm can deal each of these sequences, but too seldom to guard against them.
func TestRareSequencesLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	w.connect()
	w.create(slots.teams[0].draft(w))
	w.liftSuspensions()
	w.awaitModel()

	w.editAndDeleteARuleThatWasNeverReadBack()
	w.suspendASourceWhileItsSwitchIsBeingDeleted()
	w.deleteAnUnrecordedSwitchBehindAProxy404()
}

func (w *world) editAndDeleteARuleThatWasNeverReadBack() {
	const route = "/api/teams/{team}/escalation"
	outage := make(chan func(), 1)
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Route: route, Times: 1, Hook: func() {
		outage <- w.terdut.Inject(faketerdut.Fault{Route: route, Status: http.StatusInternalServerError})
	}})
	rule := slots.rules[0].draft(w).(*v1alpha1.TerdutEscalationRule)
	rule.Spec.Suspend = false
	w.create(rule)
	w.until("the ladder is stored", func() bool { return len(outage) > 0 })

	rule.Spec.RepeatCount++
	w.update(rule)
	w.delete(rule)
	(<-outage)()

	w.until("the rule is gone", func() bool { return w.live(rule) == nil })
	assert.Empty(w.t, w.adopted().Escalation.Levels, "the ladder of a rule that was edited and deleted before its first read-back")
}

func (w *world) suspendASourceWhileItsSwitchIsBeingDeleted() {
	source := slots.sources[0].draft(w).(*v1alpha1.TerdutAlertSource)
	source.Spec.Suspend, source.Spec.Heartbeat = false, &v1alpha1.Heartbeat{Timeout: "5m"}
	child := heartbeatSwitch(source)
	w.create(source)
	w.until("the source is Ready", func() bool { return w.reason(source) == v1alpha1.ReasonApplied })

	endOutage := w.terdut.Inject(faketerdut.Fault{Method: http.MethodDelete, Status: http.StatusInternalServerError})
	source.Spec.Heartbeat = nil
	w.update(source)
	w.until("the switch cannot be deleted", func() bool { return w.reason(child) == v1alpha1.ReasonDeleteFailed })
	source.Spec.Suspend = true
	w.update(source)
	w.until("the suspension is seen", func() bool { return w.reason(source) != "" && w.reason(child) != "" })
	w.liftSuspension(source)
	endOutage()

	w.until("the switch's object is gone", func() bool { return w.reason(child) == gone })
	assert.Nil(w.t, w.adopted().Switch(child.Namespace+"/"+child.Name), "the switch of a heartbeat that was removed just before a suspension")
}

func (w *world) deleteAnUnrecordedSwitchBehindAProxy404() {
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Route: switchesRoute, Times: 1, Hook: w.operator.Kill})
	deadman := slots.switches[0].draft(w).(*v1alpha1.TerdutDeadmanSwitch)
	deadman.Spec.Suspend, deadman.Spec.Name = false, "unrecorded"
	w.create(deadman)
	w.awaitOperatorsEnd()

	w.delete(deadman)
	endOutage := w.terdut.Inject(faketerdut.Fault{Route: switchesRoute, Status: http.StatusNotFound, Header: html, Body: "<html>Not found</html>"})
	w.startOperator()
	w.until("the deletion is tried", func() bool { return w.reason(deadman) != "" })
	endOutage()

	w.until("the switch's object is gone", func() bool { return w.reason(deadman) == gone })
	assert.Nil(w.t, w.adopted().Switch("unrecorded"), "a switch that was deleted after a crash, while a proxy answered 404")
}

const gone = "gone"

// reason is that of the object's Ready condition, or "" while that is out of date.
func (w *world) reason(manifest client.Object) string {
	obj := w.live(manifest)
	if obj == nil {
		return gone
	}
	status, _ := statusOf(obj)
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil && status.ObservedGeneration == obj.GetGeneration() {
		return ready.Reason
	}
	return ""
}

func (w *world) adopted() *faketerdut.Team { return w.terdut.Snapshot().Team(adoptedTeam) }
