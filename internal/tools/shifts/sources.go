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
	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

// FromManifests previews the schedules. If old is not nil, it also gives the changes from those.
func FromManifests(manifests, old Manifests, options Options) (Report, error) {
	old = old.renamedAs(manifests)
	all := Manifests{}
	maps.Copy(all, old)
	maps.Copy(all, manifests)
	var report Report
	for _, name := range all.names() {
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
		s := options.tabulate(name, int(all[name].spec.HorizonDays), was, is)
		s.owner = ownerOf(all[name].spec)
		s.Notes = append(s.Notes, notesOn(manifests[name].spec)...)
		for _, note := range schedule.MissedTurns(manifests[name].spec, options.Now) {
			s.Notes = append(s.Notes, printable.Line(note.Message))
		}
		report.Schedules = append(report.Schedules, s)
	}
	if len(all) == 0 {
		return report, errors.New("found no TerdutSchedule in the files")
	}
	return report, nil
}

// renamedAs gives a schedule that is gone the name of a new one for the same team, which takes its days over. One in
// the same namespace is preferred.
func (m Manifests) renamedAs(now Manifests) Manifests {
	renamed := maps.Clone(m)
	gone := slices.DeleteFunc(m.names(), now.has)
	added := slices.DeleteFunc(now.names(), m.has)
	for _, anywhere := range []bool{false, true} {
		for _, oldName := range gone {
			i := slices.IndexFunc(added, func(name cache.ObjectName) bool {
				return now[name].team == m[oldName].team && !renamed.has(name) && (anywhere || name.Namespace == oldName.Namespace)
			})
			if i >= 0 && renamed.has(oldName) {
				delete(renamed, oldName)
				renamed[added[i]] = m[oldName]
			}
		}
	}
	return renamed
}

func (m Manifests) has(name cache.ObjectName) bool {
	_, exists := m[name]
	return exists
}

func (m Manifests) names() []cache.ObjectName {
	return slices.SortedFunc(maps.Keys(m), func(a, b cache.ObjectName) int { return cmp.Compare(a.String(), b.String()) })
}

func notesOn(spec v1alpha1.TerdutScheduleSpec) (notes []string) {
	if spec.Suspend {
		notes = append(notes, "it is suspended, so the operator writes none of this")
	}
	users := slices.Clone(spec.Users)
	for _, layer := range spec.Layers {
		users = append(users, layer.Users...)
	}
	for i, absence := range spec.Away {
		name := absence.Username.String()
		if !slices.ContainsFunc(users, func(user v1alpha1.Name) bool { return strings.EqualFold(user.String(), name) }) {
			notes = append(notes, fmt.Sprintf("spec.away[%d] names %s, who is in no layer", i, printable.Line(name)))
		}
	}
	return notes
}

// FromServer gives the days that Terdut holds for a team.
func FromServer(ctx context.Context, client *terdut.Client, team string, options Options) (Report, error) {
	var days []terdut.ScheduleEntry
	teams, err := client.Teams(ctx)
	if err != nil {
		return Report{}, err
	}
	i := slices.IndexFunc(teams, func(t terdut.Team) bool { return t.Name == team })
	if i < 0 {
		return Report{}, fmt.Errorf("--team: the server lists no team named %q", team)
	}
	// The days before the range are asked for apart, so that they cannot crowd the range out of a cut list.
	for _, span := range [][2]int{{-lookAround, -1}, {0, cmp.Or(options.Days, schedule.DefaultHorizonDays) - 1}} {
		from, to := date(options.From.AddDate(0, 0, span[0])), date(options.From.AddDate(0, 0, span[1]))
		more, err := client.Schedule(ctx, teams[i].ID, from, to)
		if err != nil {
			return Report{}, err
		}
		days = append(days, more...)
	}
	duties := map[string]schedule.Duty{}
	for _, day := range days {
		duties[day.Date] = schedule.Duty{Username: cmp.Or(day.Username, fmt.Sprint("user ", day.UserID))}
	}
	held := func(day time.Time) schedule.Duty { return duties[date(day)] }
	return Report{[]Schedule{options.tabulate(cache.ObjectName{Name: team}, schedule.DefaultHorizonDays, held, held)}}, nil
}
