package prove

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

func (r *run) conditionsOf(key memcluster.Key) string {
	conditions, _, _ := unstructured.NestedSlice(r.cluster.Get(key).Object, "status", "conditions")
	return fmt.Sprint(conditions)
}

func TestAnAbsenceHoldsWhileItsScheduleHasAMistypedTeamRef(t *testing.T) {
	inMemory(t, func(t *testing.T) {
		r, _ := runInMemory(t, story{given: all(ops)})
		r.prepare()
		r.start(0)
		rule := object(kindRule, r.namespace("a"), "ladder",
			"teamRef: {name: ops}, levels: [{timeout: 5m, targets: [{type: OnCall}, {type: User, username: dee}]}]")
		r.put(rule)
		schedule := func(name, teamRef, away string) {
			r.put(object(kindSchedule, r.namespace("a"), name, fmt.Sprintf(
				"teamRef: {name: %s}, users: [bob], startDate: '%s', away: [{username: %s, from: '%[2]s', to: '%[4]s'}]",
				teamRef, r.date(0), away, r.date(7))))
			time.Sleep(25 * time.Hour) // The ladder is looked at again at midnight.
		}
		for _, teamRef := range []string{"ops", "typo"} {
			schedule("first", teamRef, "dee")
			assert.Contains(t, r.conditionsOf(memcluster.KeyOf(rule)), "dee is away", "with teamRef %s", teamRef)
		}

		schedule("second", "ops", "cy")
		assert.NotContains(t, r.conditionsOf(memcluster.KeyOf(rule)), "dee is away", "the schedule that works decides")
	})
}
