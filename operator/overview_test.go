package operator

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
)

func fed(obj *deadmanSwitch) {
	obj.Status.Conditions = append(obj.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionActive, Status: metav1.ConditionTrue})
}

func TestATeamCountsTheSwitchesThatMayUseIt(t *testing.T) {
	withCluster(t, func(t *testing.T, c *cluster) {
		c.start()
		c.switches.Put(newSwitch("unfed"))
		c.switches.Put(newSwitch("fed", fed))
		c.switches.Put(newSwitch("paused", applied, fed, func(obj *deadmanSwitch) { obj.Status.LastApplied.Pause.Until = "2027-01-04T09:00:00Z" }))
		c.switches.Put(newSwitch("stranger", fed, func(obj *deadmanSwitch) { obj.Namespace, obj.Spec.TeamRef.Namespace = "other", "monitoring" }))
		if got := c.deps.countSwitches(c.deps.graph.Team(c.teams.Stored("ops"))); got != "2/3, 1 paused" {
			t.Errorf("the count is %q", got)
		}
	})
}

func TestOneRecountCoversManySwitchesAndNoneFollowsAnotherChange(t *testing.T) {
	withCluster(t, func(t *testing.T, c *cluster) {
		c.start()
		recountsAfter := func(edit func(*deadmanSwitch)) int {
			before := len(c.stepsOf("ops"))
			for i := range 100 {
				name := fmt.Sprint("switch-", i)
				c.deps.onSwitchChange(controller.Change[*deadmanSwitch]{Before: newSwitch(name), After: newSwitch(name, edit)})
				c.pass(time.Millisecond)
			}
			c.pass(time.Minute)
			return len(c.stepsOf("ops")) - before
		}
		if got := recountsAfter(fed); got != 1 {
			t.Errorf("100 switches that became Active caused %d reconciles of their team, want 1", got)
		}
		if got := recountsAfter(applied); got != 0 {
			t.Errorf("changes that alter no count caused %d reconciles of the team", got)
		}
	})
}
