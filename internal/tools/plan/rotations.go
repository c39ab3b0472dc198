package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

// reviewRotations looks a year ahead in each schedule that is new or edited.
func (p *planner) reviewRotations(before, after snapshot) {
	for _, team := range union(after.teams, nil, compareTeams) {
		was, is := before.schedule(team), after.schedule(team)
		switch {
		case was != nil && (is == nil || is.Spec.Suspend && !was.Spec.Suspend) && len(after.holders(team)) > 1:
			days := after.teams[team].Schedule
			last := days[len(days)-1].Date
			p.report.note(p.place(team, before, after), Alarm, "no schedule fills the days after "+last)
			p.warn(scheduleKey(was), "spec.suspend", "its days stay in Terdut, and run out after %s", last)
		case is != nil && (was == nil || !reflect.DeepEqual(was.Spec, is.Spec)):
			p.reviewRotation(p.place(team, before, after), cmp.Or(was, &v1alpha1.TerdutSchedule{}).Spec, is)
		}
	}
}

func scheduleKey(obj *v1alpha1.TerdutSchedule) manifest.Key {
	return manifest.Key{Kind: "TerdutSchedule", Namespace: obj.Namespace, Name: obj.Name}
}

// reviewRotation warns only of the flaws that the old spec did not have. For a new schedule, the old spec is zero.
func (p *planner) reviewRotation(place Place, old v1alpha1.TerdutScheduleSpec, obj *v1alpha1.TerdutSchedule) {
	key, spec := scheduleKey(obj), obj.Spec
	if _, err := schedule.Preview(spec, nil, p.Now); err != nil {
		return // The operator reports that, and leaves the days alone.
	}
	missedBefore := schedule.MissedTurns(old, p.Now)
	for _, missed := range schedule.MissedTurns(spec, p.Now) {
		if !slices.Contains(missedBefore, missed) {
			p.warn(key, missed.Field, "%s", missed.Message)
		}
	}
	earlier := p.doubleShifts(old, old)
	isOld := func(finding string) bool { return slices.Contains(earlier, finding) }
	if doubles := slices.DeleteFunc(p.doubleShifts(old, spec), isOld); len(doubles) > 0 {
		p.warn(key, "spec", "%s", doubles[0])
	}
	if was, is := p.handOverDay(old), p.handOverDay(spec); was != "" && is != "" && was != is {
		p.warn(key, "spec", "the hand-over moves from %s to %s", was, is)
	}
	p.warnOfAbsence(key, old, spec)
	if old.Users != nil {
		p.noteLaterChange(place, old, spec)
		p.adviseLayer(key, old, spec)
	}
}

// warnOfAbsence gives the first day that the edit leaves with someone who is away.
func (p *planner) warnOfAbsence(key manifest.Key, old, spec v1alpha1.TerdutScheduleSpec) {
	was, is := p.preview(old), p.preview(spec)
	for day := range p.days(inventory.ScheduleDays) {
		if duty := is(day); duty.Unavailability != "" && was(day).Unavailability == "" {
			p.warn(key, "spec.away", "%s is on call from %s, but %s", duty.Username, date(day), duty.Unavailability)
			return
		}
	}
}

// noteLaterChange looks beyond the horizon, since Terdut shows none of those days yet. It notes the first day that
// the edit leaves with nobody. If there is none, it notes the first day that changes hands, unless a nearer day does.
func (p *planner) noteLaterChange(place Place, old, spec v1alpha1.TerdutScheduleSpec) {
	was, is, first := p.preview(old), p.preview(spec), ""
	for day := range p.days(inventory.ScheduleDays) {
		day = day.AddDate(0, 0, int(spec.HorizonDays))
		switch from, to := was(day).Username, is(day).Username; {
		case from != "" && to == "":
			p.report.note(place, Alarm, fmt.Sprintf("nobody is on call from %s, beyond the horizon", date(day)))
			p.emptiedBeyondHorizon[place] = date(day)
			return
		case from != to && first == "":
			first = fmt.Sprintf("on call from %s, beyond the horizon: %s -> %s", date(day), orNobody(from), to)
		}
	}
	if first != "" && !slices.ContainsFunc(p.report.Days, func(day Day) bool { return day.Place == place }) {
		p.report.note(place, Later, first)
	}
}

// preview says who is on call on a day, going by a spec alone. For an empty or invalid spec, that is nobody.
func (p *planner) preview(spec v1alpha1.TerdutScheduleSpec) func(time.Time) schedule.Duty {
	duty, err := schedule.Preview(spec, nil, p.Now)
	if err != nil {
		return func(time.Time) schedule.Duty { return schedule.Duty{} }
	}
	return duty
}

// withoutWeekdays drops the layers for some days of the week, which would cut every shift into pieces.
func withoutWeekdays(spec v1alpha1.TerdutScheduleSpec) v1alpha1.TerdutScheduleSpec {
	hasWeekdays := func(layer v1alpha1.Layer) bool { return layer.Days != nil }
	spec.Layers = slices.DeleteFunc(slices.Clone(spec.Layers), hasWeekdays)
	return spec
}

// handOverDay gives the weekday on which the rotation will hand over a year from now, or "" if the weekday varies.
func (p *planner) handOverDay(spec v1alpha1.TerdutScheduleSpec) (weekday string) {
	spec = withoutWeekdays(spec)
	spec.Away, spec.Overrides = nil, nil
	duty := p.preview(spec)
	for day := range p.days(2 * inventory.ScheduleDays) {
		if day.Before(p.Now.AddDate(1, 0, 0)) || duty(day) == duty(day.AddDate(0, 0, -1)) {
			continue
		}
		if weekday != "" && weekday != day.Weekday().String() {
			return ""
		}
		weekday = day.Weekday().String()
	}
	return weekday
}

// doubleShifts has a sentence for each time that someone is on call for two shifts in a row. The days before today are
// taken from the old spec.
func (p *planner) doubleShifts(old, spec v1alpha1.TerdutScheduleSpec) (findings []string) {
	spec = withoutWeekdays(spec)
	past, duty := p.preview(withoutWeekdays(old)), p.preview(spec)
	holder, began := past(p.Now).Username, p.today()
	for holder != "" && past(began.AddDate(0, 0, -1)).Username == holder && began.After(p.Now.AddDate(-1, 0, 0)) {
		began = began.AddDate(0, 0, -1)
	}
	for day := range p.days(inventory.ScheduleDays) {
		now := duty(day)
		if now.Username != holder {
			holder, began = now.Username, day
		}
		if holder != "" && now.Turns > 1 && day.Equal(began.AddDate(0, 0, 2*now.ShiftDays-1)) {
			findings = append(findings,
				fmt.Sprintf("%s is on call for two or more shifts in a row, from %s", holder, date(began)))
		}
	}
	return findings
}
