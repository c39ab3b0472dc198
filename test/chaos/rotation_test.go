package chaos

import (
	"cmp"
	"reflect"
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
	m.days[team], m.schedules[team] = days, obj.Spec
}

// holder says who must hold a day. Where the manual says "whoever holds it", that depends on earlier manifests, so it
// takes Terdut's word unless that person is away or has left.
func (m *model) holder(team string, spec v1alpha1.TerdutScheduleSpec, date v1alpha1.Date) v1alpha1.Name {
	for _, override := range slices.Backward(spec.Overrides) {
		if override.From <= date && date <= override.To {
			return override.Username
		}
	}
	present := func(name v1alpha1.Name) bool { return m.canAnswer(spec, name, date) }
	queue, held := m.queue(spec, date), v1alpha1.Name(m.heldInTerdut(team, date))
	covered := len(queue) > 0
	if !covered {
		queue = spec.Users
	}
	first := slices.IndexFunc(queue, present)
	left := m.hasLeft(spec, held, date) && (date != inDays(0) || m.hasLeft(spec, held, inDays(-1)))
	switch stays := !covered || date == inDays(0) && held != ""; {
	case !covered && first < 0, stays && !left && !isAway(spec, held, date):
		return held
	case first >= 0:
		return queue[first]
	case left:
		return queue[0]
	}
	return cmp.Or(held, queue[0]) // When everyone is away, the day keeps its holder.
}

func isAway(spec v1alpha1.TerdutScheduleSpec, name v1alpha1.Name, date v1alpha1.Date) bool {
	return slices.ContainsFunc(spec.Away, func(a v1alpha1.Absence) bool { return a.Username == name && a.From <= date && date <= a.To })
}

func (m *model) canAnswer(spec v1alpha1.TerdutScheduleSpec, name v1alpha1.Name, date v1alpha1.Date) bool {
	return !isAway(spec, name, date) && !m.hasLeft(spec, name, date)
}

func (m *model) hasLeft(spec v1alpha1.TerdutScheduleSpec, name v1alpha1.Name, date v1alpha1.Date) bool {
	names := func(layer v1alpha1.Layer) bool { return slices.Contains(layer.Users, name) }
	replaced := func(layer v1alpha1.Layer) bool {
		same := func(other v1alpha1.Layer) bool { return reflect.DeepEqual(layer, other) }
		return names(layer) && (layer.To == "" || !slices.ContainsFunc(m.lasting(spec, layer.To), same))
	}
	return slices.ContainsFunc(lowestFirst(spec), replaced) && !slices.ContainsFunc(m.lasting(spec, date), names)
}

// lasting gives the layers that are not replaced for good: each decides some day since a layer last started or ended.
func (m *model) lasting(spec v1alpha1.TerdutScheduleSpec, date v1alpha1.Date) (layers []v1alpha1.Layer) {
	since := m.shifted(date, -7)
	for _, layer := range lowestFirst(spec) {
		if layer.From <= date {
			since = max(since, layer.From)
		}
		if layer.To != "" && layer.To < date {
			since = max(since, m.shifted(layer.To, 1))
		}
	}
	for ahead := range 45 { // By then, every layer of a draft has long started or ended.
		if covering := m.covering(spec, m.shifted(since, ahead)); len(covering) > 0 {
			layers = append(layers, covering[len(covering)-1])
		}
	}
	return layers
}

func lowestFirst(spec v1alpha1.TerdutScheduleSpec) []v1alpha1.Layer {
	layers := slices.Clone(spec.Layers)
	slices.SortStableFunc(layers, func(a, b v1alpha1.Layer) int {
		return cmp.Or(min(1, len(a.Days))-min(1, len(b.Days)), cmp.Compare(a.From, b.From))
	})
	return slices.Insert(layers, 0, v1alpha1.Layer{From: spec.StartDate, Users: spec.Users})
}

func (m *model) covering(spec v1alpha1.TerdutScheduleSpec, date v1alpha1.Date) []v1alpha1.Layer {
	return slices.DeleteFunc(lowestFirst(spec), func(layer v1alpha1.Layer) bool { return !m.covers(layer, date) })
}

func (m *model) covers(layer v1alpha1.Layer, date v1alpha1.Date) bool {
	weekday := m.parse(time.DateOnly, string(date)).Format("Mon")
	isWeekday := func(name v1alpha1.Weekday) bool { return strings.EqualFold(string(name[:3]), weekday) }
	return layer.From <= date && date <= cmp.Or(layer.To, date) && (layer.Days == nil || slices.ContainsFunc(layer.Days, isWeekday))
}

// queue lists everyone whom the layers could give a day to, starting with the one whose turn it is.
func (m *model) queue(spec v1alpha1.TerdutScheduleSpec, date v1alpha1.Date) (queue []v1alpha1.Name) {
	for _, layer := range m.covering(spec, date) {
		var elapsed int64
		for day := layer.From; day < date; day = m.shifted(day, 1) {
			if !layer.CountOwnDays || m.covers(layer, day) {
				elapsed++
			}
		}
		turn := elapsed / *cmp.Or(layer.ShiftDays, &spec.ShiftDays) % int64(len(layer.Users))
		queue = slices.Concat(layer.Users[turn:], layer.Users[:turn], queue)
	}
	lasting := m.lasting(spec, date)
	return slices.DeleteFunc(queue, func(name v1alpha1.Name) bool {
		return !slices.ContainsFunc(lasting, func(layer v1alpha1.Layer) bool { return layer.From <= date && slices.Contains(layer.Users, name) })
	})
}

func (m *model) shifted(date v1alpha1.Date, days int) v1alpha1.Date {
	return v1alpha1.Date(m.parse(time.DateOnly, string(date)).AddDate(0, 0, days).Format(time.DateOnly))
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

// nextOnCall gives the next other person to hold a day who can answer today, or "".
func (m *model) nextOnCall(team string) string {
	days := m.rota(team)
	for _, holder := range days {
		if holder != "" && holder != days[0] && m.answersToday(team, holder) {
			return holder
		}
	}
	return ""
}

func (m *model) answersToday(team, name string) bool {
	spec, scheduled := m.schedules[team]
	return !scheduled || m.canAnswer(spec, v1alpha1.Name(name), inDays(0))
}

func (m *model) parse(layout, text string) time.Time {
	parsed, err := time.Parse(layout, text)
	require.NoError(m.t, err)
	return parsed
}
