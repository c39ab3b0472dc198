package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/team"
)

// seedStores fills each store that is not a copy of the real Terdut. A store gets what the files use and do not create:
// the users that are assumed, and the teams that are given by their id.
func (p *planner) seedStores() {
	usernames := p.assumeUsers()
	for name, store := range p.servers.stores {
		if name == p.servers.live {
			continue
		}
		for _, username := range usernames {
			store.Users = append(store.Users, memterdut.User{Username: username, NtfyTopic: placeholder})
		}
		for _, obj := range each[*v1alpha1.TerdutTeam](p.was, p.is) {
			id := obj.Spec.TeamID
			isSeeded := slices.ContainsFunc(store.Teams, func(t memterdut.Team) bool { return t.ID == id })
			if id != 0 && p.servers.storeOf[serverOf(obj)] == name && !isSeeded {
				known := cmp.Or(obj.Status.Remote, &v1alpha1.Remote{})
				store.Teams = append(store.Teams, memterdut.Team{ID: id, Name: cmp.Or(known.Name, fmt.Sprint("id ", id))})
			}
		}
		store.Tidy()
		p.restoreDays(name, store)
	}
}

// restoreDays copies into a store the days that only the statuses in kubectl's output show: who is on call today, and
// the days that people have swapped.
func (p *planner) restoreDays(name string, store *memterdut.Store) {
	for _, obj := range each[*v1alpha1.TerdutSchedule](p.was) {
		remote, days := obj.Status.Remote, &store.Schedule
		if remote == nil || p.servers.storeOf[remote.Server] != name {
			continue
		}
		if key, hasTeam := teamOf(obj); hasTeam {
			declared, ok := p.was.objects[key].(*v1alpha1.TerdutTeam)
			if !ok || declared.Spec.TeamID != 0 || store.Team(team.Name(declared)) != nil {
				continue
			}
			days = &memterdut.Insert(store, &store.Teams, memterdut.Team{Name: team.Name(declared)}).Schedule
		}
		holders := map[string]string{date(p.Now): obj.Status.OnCall}
		for _, kept := range obj.Status.KeptDays {
			for day := range p.days(inventory.ScheduleDays) {
				if kept.From <= date(day) && date(day) <= kept.To {
					holders[date(day)] = kept.Username
				}
			}
		}
		for _, day := range slices.Sorted(maps.Keys(holders)) {
			if username := holders[day]; username != "" {
				holder := store.User(username)
				if holder == nil {
					holder = memterdut.Insert(store, &store.Users, memterdut.User{Username: username, NtfyTopic: placeholder})
				}
				memterdut.Insert(store, days, memterdut.Shift{Date: day, UserID: holder.ID})
			}
		}
	}
}
