package plan

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

func date(day time.Time) string { return day.Format(time.DateOnly) }

// days gives so many days, from today on.
func (p *planner) days(count int) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for i := range count {
			if !yield(p.today().AddDate(0, 0, i)) {
				return
			}
		}
	}
}

func (s snapshot) holders(team teamID) map[string]string {
	holders := map[string]string{}
	for _, shift := range cmp.Or(s.teams[team], &memterdut.Team{}).Schedule {
		holders[shift.Date] = s.states[team.store].UserByID(shift.UserID).Username
	}
	return holders
}

// horizon gives the number of days that the operator fills ahead for a team.
func (s snapshot) horizon(team teamID) int {
	if obj := s.schedule(team); obj != nil {
		return int(obj.Spec.HorizonDays)
	}
	return inventory.ScheduleDays
}

// compareDays reports the days that change hands.
func (p *planner) compareDays(before, after snapshot) {
	for _, team := range union(before.teams, after.teams, compareTeams) {
		was, is := before.holders(team), after.holders(team)
		end := date(p.today().AddDate(0, 0, after.horizon(team)))
		for _, day := range union(was, is, strings.Compare) {
			if was[day] != is[day] {
				p.report.Days = append(p.report.Days, Day{
					Place: p.place(team, before, after), Date: day, Was: was[day], Now: is[day],
					beyondHorizon: day >= end,
				})
			}
		}
	}
}
