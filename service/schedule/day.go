package schedule

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

const secondsPerDay = 24 * 60 * 60

// day counts calendar days in UTC from 1970, so that no time zone or leap day can get into the arithmetic.
type day int64

func dayOf(moment time.Time) day {
	return day(moment.Truncate(secondsPerDay*time.Second).Unix() / secondsPerDay)
}

func parseDay(date v1alpha1.Date) (day, error) {
	midnight, err := date.Parse()
	return dayOf(midnight), err
}

func (d day) start() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d day) String() string { return d.start().Format(time.DateOnly) }

// calendar is who holds each filled day, by username as Terdut spells it.
type calendar map[day]string

func (c calendar) days() []day { return slices.Sorted(maps.Keys(c)) }

// shifts joins the days into runs, which is how a status keeps them.
func (c calendar) shifts() []v1alpha1.Shift {
	var shifts []v1alpha1.Shift
	for _, d := range c.days() {
		if c[d-1] == c[d] {
			shifts[len(shifts)-1].To = d.String()
		} else {
			shifts = append(shifts, v1alpha1.Shift{Username: c[d], From: d.String(), To: d.String()})
		}
	}
	return shifts
}

// without gives the days for which the test is false.
func (c calendar) without(test func(d day, holder string) bool) calendar {
	rest := maps.Clone(c)
	maps.DeleteFunc(rest, test)
	return rest
}

// calendarOf gives the days of the shifts, from the first day on.
func calendarOf(shifts []v1alpha1.Shift, first day) calendar {
	return maps.Collect(eachDay(shifts, first, first+inventory.ScheduleDays))
}

// eachDay yields each day of the shifts from first to last inclusive, with its user.
func eachDay(shifts []v1alpha1.Shift, first, last day) iter.Seq2[day, string] {
	return func(yield func(day, string) bool) {
		for _, shift := range shifts {
			from, badFrom := parseDay(v1alpha1.Date(shift.From))
			to, badTo := parseDay(v1alpha1.Date(shift.To))
			for d := max(from, first); d <= min(to, last) && badFrom == nil && badTo == nil; d++ {
				if !yield(d, shift.Username) {
					return
				}
			}
		}
	}
}
