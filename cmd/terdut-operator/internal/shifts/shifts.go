// Package shifts shows who is on call: by some manifests, by the difference between two versions of
// them, or by what Terdut holds. The schedule's service decides each day, as it does for the operator.
package shifts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/cmd/terdut-operator/internal/retryafter"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

// MaxDays is the longest range.
const MaxDays = 3660

// lookBack is how far before the range the start of its first shift is looked for.
const lookBack = 366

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
	days      int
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

// FromManifests previews the schedules. If old is not nil, it also gives the changes from those.
func FromManifests(manifests, old Manifests, options Options) (Report, error) {
	all := Manifests{}
	maps.Copy(all, old)
	maps.Copy(all, manifests)
	var report Report
	for _, name := range slices.SortedFunc(maps.Keys(all), func(a, b cache.ObjectName) int { return cmp.Compare(a.String(), b.String()) }) {
		var is, was rota = nobody, nobody
		var earlier *v1alpha1.TerdutScheduleSpec
		var oldErr, newErr error
		if m, existed := old[name]; existed {
			earlier = &m.spec
			was, oldErr = schedule.Preview(m.spec, nil, options.Now)
		}
		if m, exists := manifests[name]; exists {
			is, newErr = schedule.Preview(m.spec, earlier, options.Now)
		}
		if err := cmp.Or(oldErr, newErr); err != nil {
			return report, err
		}
		if old == nil {
			was = is
		}
		report.Schedules = append(report.Schedules, options.tabulate(name, int(all[name].spec.HorizonDays), was, is))
	}
	if len(all) == 0 {
		return report, errors.New("found no TerdutSchedule in the files")
	}
	return report, nil
}

// FromServer gives the days that Terdut holds for a team.
func FromServer(ctx context.Context, client *terdut.Client, team string, options Options) (Report, error) {
	var teams []terdut.Team
	var days []terdut.ScheduleEntry
	if err := retryafter.Do(ctx, func() (err error) { teams, err = client.Teams(ctx); return err }); err != nil {
		return Report{}, err
	}
	i := slices.IndexFunc(teams, func(t terdut.Team) bool { return t.Name == team })
	if i < 0 {
		return Report{}, fmt.Errorf("--team: the server lists no team named %q", team)
	}
	// The days before the range are asked for apart, so that they cannot crowd the range out of a cut list.
	for _, span := range [][2]int{{-lookBack, -1}, {0, cmp.Or(options.Days, schedule.DefaultHorizonDays) - 1}} {
		err := retryafter.Do(ctx, func() error {
			more, err := client.Schedule(ctx, teams[i].ID, date(options.From.AddDate(0, 0, span[0])), date(options.From.AddDate(0, 0, span[1])))
			days = append(days, more...)
			return err
		})
		if err != nil {
			return Report{}, err
		}
	}
	duties := map[string]schedule.Duty{}
	for _, day := range days {
		duties[day.Date] = schedule.Duty{Username: cmp.Or(day.Username, fmt.Sprint("user ", day.UserID))}
	}
	held := func(day time.Time) schedule.Duty { return duties[date(day)] }
	return Report{[]Schedule{options.tabulate(cache.ObjectName{Name: team}, schedule.DefaultHorizonDays, held, held)}}, nil
}

func (o Options) tabulate(name cache.ObjectName, horizon int, was, is rota) Schedule {
	s := Schedule{
		Name: name.Name, Namespace: name.Namespace, days: cmp.Or(o.Days, horizon),
		Shifts: []Shift{}, Changes: []Change{}, People: []Total{}, Uncovered: []string{},
	}
	wanted := func(username string) bool { return o.User == "" || strings.EqualFold(username, o.User) }
	zone := cmp.Or(o.Zone, time.UTC)
	previous, began := is(o.From.AddDate(0, 0, -lookBack)), time.Time{}
	for i := -lookBack; i < s.days; i++ {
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
		if duty.Username == "" {
			s.Uncovered = append(s.Uncovered, date(day))
		} else if wanted(duty.Username) {
			if i == 0 || began.Equal(day) {
				s.Shifts = append(s.Shifts, Shift{Username: duty.Username, From: date(day), DecidedBy: duty.DecidedBy, Starts: day.In(zone), began: began})
			}
			shift := &s.Shifts[len(s.Shifts)-1]
			shift.To, shift.Ends = date(day), day.AddDate(0, 0, 1).In(zone)
			s.count(duty.Username, day.Weekday())
		}
	}
	return s
}

func (s *Schedule) count(username string, weekday time.Weekday) {
	i, found := slices.BinarySearchFunc(s.People, username, func(t Total, name string) int { return cmp.Compare(t.Username, name) })
	if !found {
		s.People = slices.Insert(s.People, i, Total{Username: username})
	}
	if s.People[i].Days++; weekday == time.Saturday || weekday == time.Sunday {
		s.People[i].WeekendDays++
	}
}

func (s Schedule) String() string {
	return printable(cache.NewObjectName(s.Namespace, s.Name).String())
}

func date(day time.Time) string { return day.Format(time.DateOnly) }
