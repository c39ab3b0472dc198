package chaos

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The model of a schedule follows docs/kinds/terdutschedule.md. It takes no code from service/schedule, and parses no
// date or weekday with apis, so that one mistake cannot hide another.

func inDays(days int) v1alpha1.Date {
	return v1alpha1.Date(today().AddDate(0, 0, days).Format(time.DateOnly))
}

func (m *model) expectSchedule(team string, obj *v1alpha1.TerdutSchedule) {
	days := make([]string, obj.Spec.HorizonDays)
	for ahead := range days {
		days[ahead] = string(m.holder(team, obj.Spec, inDays(ahead)))
	}
	m.days[team] = days
}

// holder says who must hold a day. Where the manual says "whoever holds it", that depends on earlier manifests, so it
// takes Terdut's word unless that person is away.
func (m *model) holder(team string, spec v1alpha1.TerdutScheduleSpec, date v1alpha1.Date) v1alpha1.Name {
	for _, override := range slices.Backward(spec.Overrides) {
		if override.From <= date && date <= override.To {
			return override.Username
		}
	}
	present := func(name v1alpha1.Name) bool {
		return !slices.ContainsFunc(spec.Away, func(a v1alpha1.Absence) bool { return a.Username == name && a.From <= date && date <= a.To })
	}
	queue, held := m.queue(spec, date), v1alpha1.Name(m.heldInTerdut(team, date))
	covered := len(queue) > 0
	if !covered {
		queue = spec.Users
	}
	first := slices.IndexFunc(queue, present)
	switch stays := !covered || date == inDays(0) && held != ""; {
	case stays && (present(held) || first < 0):
		return held
	case first < 0:
		return cmp.Or(held, queue[0]) // When everyone is away, the day keeps its holder.
	}
	return queue[first]
}

// queue lists everyone whom the layers could give a day to, starting with the one whose turn it is.
func (m *model) queue(spec v1alpha1.TerdutScheduleSpec, date v1alpha1.Date) (queue []v1alpha1.Name) {
	day := m.parse(time.DateOnly, string(date))
	isWeekday := func(name v1alpha1.Weekday) bool { return strings.EqualFold(string(name[:3]), day.Format("Mon")) }

	lowestFirst := slices.Clone(spec.Layers)
	slices.SortStableFunc(lowestFirst, func(a, b v1alpha1.Layer) int { return cmp.Compare(a.From, b.From) })
	var plain, onWeekdays []v1alpha1.Layer
	for _, layer := range lowestFirst {
		if layer.Days == nil {
			plain = append(plain, layer)
		} else if slices.ContainsFunc(layer.Days, isWeekday) {
			onWeekdays = append(onWeekdays, layer)
		}
	}
	for _, layer := range slices.Concat([]v1alpha1.Layer{{From: spec.StartDate, Users: spec.Users}}, plain, onWeekdays) {
		if layer.From <= date && date <= cmp.Or(layer.To, date) {
			elapsed := int64(day.Sub(m.parse(time.DateOnly, string(layer.From))).Hours()) / 24
			turn := elapsed / *cmp.Or(layer.ShiftDays, &spec.ShiftDays) % int64(len(layer.Users))
			queue = slices.Concat(layer.Users[turn:], layer.Users[:turn], queue)
		}
	}
	return queue
}

func (m *model) heldInTerdut(team string, date v1alpha1.Date) string {
	shifts := m.state.Schedule
	if team != serverWide {
		shifts = m.teamInTerdut(team).Schedule
	}
	for _, shift := range shifts {
		if shift.Date == string(date) {
			return usernamesIn(m.state)[shift.UserID]
		}
	}
	return ""
}

// rota gives the holders from today on. Of a schedule that was deleted, today's holder remains.
func (m *model) rota(team string) []string {
	if days, scheduled := m.days[team]; scheduled {
		return days
	}
	return []string{m.heldInTerdut(team, inDays(0))}
}

func (m *model) expectShifts(team string) {
	for ahead, holder := range m.rota(team) {
		if holder != "" {
			m.shift(team, string(inDays(ahead)), holder)
		}
	}
}

// nextOnCall gives the next other person to hold a day, or "".
func (m *model) nextOnCall(team string) string {
	days := m.rota(team)
	for _, holder := range days {
		if holder != "" && holder != days[0] {
			return holder
		}
	}
	return ""
}

func (m *model) parse(layout, text string) time.Time {
	parsed, err := time.Parse(layout, text)
	require.NoError(m.t, err)
	return parsed
}
