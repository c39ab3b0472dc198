package alertsource

import (
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

func TestASourceIsNoGreenerThanItsSwitch(t *testing.T) {
	f, cluster := newFixtureWithChildren(t)
	f.Terdut.Inject(faketerdut.Fault{Route: "/api/alerts", Status: http.StatusOK, Body: `[{"id": 1, "team_id": 1, "status": "firing", "received_at": "` +
		f.Now.Format(time.RFC3339) + `", "labels": {"alertname": "TerdutHeartbeat", "terdut_source_uid": "` + string(f.Object.UID) + `"}}]`})
	child := &v1alpha1.TerdutDeadmanSwitch{}
	servicetest.Edit(cluster, theSwitch, func(s *v1alpha1.TerdutDeadmanSwitch) { s.DeepCopyInto(child) })
	expect := func(reason string) {
		t.Helper()
		f.Call(applied, nil, func(scope converge.Scope) error {
			servicetest.Equal(t, "the reason", heartbeatOf(f.Object, "").activeCondition(t.Context(), scope, child).Reason, reason)
			return nil
		})
	}
	f.Ensure(applied)
	expect(v1alpha1.ReasonActive)

	child.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionActive, Status: metav1.ConditionFalse}}
	expect(v1alpha1.ReasonInactive)
	child = nil
	expect(v1alpha1.ReasonChildNotReady)
}
