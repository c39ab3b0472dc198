// Package shifts shows who is on call: by some manifests, by the difference between two versions of
// them, or by what Terdut holds. The schedule's service decides each day, as it does for the operator.
package shifts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

// MaxDays is the longest range.
const MaxDays = 3660

// lookAround is how far outside the range the start of its first shift, and later changes, are looked for.
const lookAround = 366

// Options say what to show.
type Options struct {
	Now time.Time
	// From is midnight UTC of the first day. If Days is 0, each schedule's horizon is used.
	From time.Time
	Days int
	// User, if set, keeps only that person's shifts and changes.
	User string
	// Zone, if set, adds the local time of each hand-over.
	Zone *time.Location
}

// Report is the result, in the shape of its JSON.
type Report struct {
	Schedules []Schedule `json:"schedules"`
}

// Schedule is one schedule's days in the range.
type Schedule struct {
	Name      string   `json:"name"`
	Namespace string   `json:"namespace,omitempty"`
	Shifts    []Shift  `json:"shifts"`
	Changes   []Change `json:"changes"`
	People    []Total  `json:"people"`
	// Uncovered is the dates that have nobody.
	Uncovered []string `json:"uncovered"`
	// Notes are what a reader should know beside the days.
	Notes []string `json:"notes,omitempty"`
	days  int
	// owner names the team or the server in the manifest.
	owner string
}

// Shift is a run of days that one person holds for one reason.
type Shift struct {
	Username  string `json:"username"`
	From      string `json:"from"`
	To        string `json:"to"`
	DecidedBy string `json:"decidedBy,omitempty"`
	// Starts and Ends are the hand-overs.
	Starts time.Time `json:"starts"`
	Ends   time.Time `json:"ends"`
	// began is the shift's first day, even if that is before the range. It is zero if that is long ago.
	began time.Time
}

// Change is a day that goes from one person to another. Nobody is "".
type Change struct {
	Date string `json:"date"`
	Was  string `json:"was"`
	Now  string `json:"now"`
}

// Total is one person's share of the range.
type Total struct {
	Username    string `json:"username"`
	Days        int    `json:"days"`
	WeekendDays int    `json:"weekendDays"`
}

// rota gives the duty of any day.
type rota func(date time.Time) schedule.Duty

func nobody(time.Time) schedule.Duty { return schedule.Duty{} }

func (o Options) tabulate(name cache.ObjectName, horizon int, was, is rota) Schedule {
	s := Schedule{
		Name: name.Name, Namespace: name.Namespace, days: cmp.Or(o.Days, horizon),
		Shifts: []Shift{}, Changes: []Change{}, People: []Total{}, Uncovered: []string{},
	}
	wanted := func(username string) bool { return o.User == "" || strings.EqualFold(username, o.User) }
	zone := cmp.Or(o.Zone, time.UTC)
	previous, began := is(o.From.AddDate(0, 0, -lookAround)), time.Time{}
	for i := -lookAround; i < s.days; i++ {
		day := o.From.AddDate(0, 0, i)
		duty := is(day)
		if duty != previous {
			previous, began = duty, day
		}
		if i < 0 {
			continue
		}
		if before := was(day).Username; before != duty.Username && (wanted(before) || wanted(duty.Username)) {
			s.Changes = append(s.Changes, Change{Date: date(day), Was: before, Now: duty.Username})
		}
		if duty.Unavailability != "" && (i == 0 || began.Equal(day)) {
			s.Notes = append(s.Notes, fmt.Sprintf("%s is on call from %s, but %s",
				printable.Line(duty.Username), date(day), duty.Unavailability))
		}
		if duty.Username == "" {
			s.Uncovered = append(s.Uncovered, date(day))
		} else if wanted(duty.Username) {
			if i == 0 || began.Equal(day) {
				s.Shifts = append(s.Shifts, Shift{
					Username: duty.Username, From: date(day), DecidedBy: duty.DecidedBy, Starts: day.In(zone), began: began,
				})
			}
			shift := &s.Shifts[len(s.Shifts)-1]
			shift.To, shift.Ends = date(day), day.AddDate(0, 0, 1).In(zone)
			s.count(duty.Username, day.Weekday())
		}
	}
	if o.User != "" && len(s.Shifts) == 0 {
		s.Notes = append(s.Notes, printable.Line(o.User)+" has no shift in the range")
	}
	for i := s.days; i < s.days+lookAround && len(s.Changes) == 0; i++ {
		if day := o.From.AddDate(0, 0, i); was(day).Username != is(day).Username {
			s.Notes = append(s.Notes, fmt.Sprintf(
				"days change hands after the range, the first on %s; see them with --days %d", date(day), i+s.days))
			break
		}
	}
	return s
}

func (s *Schedule) count(username string, weekday time.Weekday) {
	i, found := slices.BinarySearchFunc(s.People, username, func(t Total, name string) int {
		return cmp.Compare(t.Username, name)
	})
	if !found {
		s.People = slices.Insert(s.People, i, Total{Username: username})
	}
	s.People[i].Days++
	if weekday == time.Saturday || weekday == time.Sunday {
		s.People[i].WeekendDays++
	}
}

func (s Schedule) String() string {
	return printable.Line(cache.NewObjectName(s.Namespace, s.Name).String())
}

func date(day time.Time) string { return day.Format(time.DateOnly) }
