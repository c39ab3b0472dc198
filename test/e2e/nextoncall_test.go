package e2e

import (
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestAnAbsenceThatMovesNoDayStillReachesTheLadder(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace", "linus"))
	schedule, rule := w.shortRotation("ada", "grace", "linus"), w.escalationRule("payments", "ladder")
	rule.Spec.Levels = []v1alpha1.Level{{Timeout: "5m", Targets: []v1alpha1.Target{{Type: v1alpha1.TargetNextOnCall}, person("ada")}}}
	w.apply(w.team("payments"), schedule)
	w.apply(rule)
	equal(t, "the ladder", w.terdut.ladder(), []string{"[ada grace] 300s"})

	w.edit(schedule, func() {
		schedule.Spec.Away = []v1alpha1.Absence{v1alpha1.Absence(override("grace", 0, 1))}
	})
	awaitEqual(t, "the ladder", w.terdut.ladder, []string{"[ada linus] 300s"})
}

func TestALeadWhoIsAwayLeavesTheLadderAndComesBack(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace", "linus"))
	w.judgeByPeopleAlone()
	team, schedule, rule := w.team("payments"), w.shortRotation("ada", "grace"), w.escalationRule("payments", "ladder", "linus")
	w.apply(team, schedule, rule)

	w.edit(schedule, func() { schedule.Spec.Away = []v1alpha1.Absence{v1alpha1.Absence(override("linus", 0, 13))} })
	awaitEqual(t, "the ladder", w.terdut.ladder, []string{"[grace] 300s"})
	w.awaitCondition(rule, v1alpha1.ConditionActive, v1alpha1.ReasonActive, "linus is away, so levels[0] pages NextOnCall")
	w.awaitCondition(team, v1alpha1.ConditionActive, v1alpha1.ReasonActive, "would reach grace")

	w.edit(schedule, func() { schedule.Spec.Away = nil })
	awaitEqual(t, "the ladder", w.terdut.ladder, []string{"[linus] 300s"})
}
