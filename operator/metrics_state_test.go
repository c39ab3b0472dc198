package operator

import (
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestDaysLeftKeepFallingWithoutTheOperator(t *testing.T) {
	schedule := &v1alpha1.TerdutSchedule{Status: v1alpha1.TerdutScheduleStatus{FilledUntil: "2027-01-10"}}
	for moment, want := range map[string]float64{"2027-01-04T23:59:59Z": 7, "2027-01-10T00:00:00Z": 1, "2027-01-11T00:00:00Z": 0, "2027-03-01T00:00:00Z": 0} {
		now, _ := time.Parse(time.RFC3339, moment)
		if got := daysLeft(schedule, now); got != want {
			t.Errorf("at %s: %v days, want %v", moment, got, want)
		}
	}
}
