// Package inventory shares the lists of one Terdut server between the objects that need them, so
// that the cost of a drift check grows with the teams and not with the objects. It sends no write
// and decides nothing: the reader says how old a list may be.
package inventory

import (
	"maps"
	"sync"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// ScheduleDays is how many days of a schedule are read, counting today: the longest horizon.
const ScheduleDays = 366

// Watcher is told of changes to a server's users and teams, whoever made them. It must not block.
type Watcher struct {
	UserChanged func(username string)
	TeamChanged func(id int64)
}

// Inventory is the lists of one server.
type Inventory struct {
	Users  *List[terdut.User]
	Teams  *List[terdut.Team]
	Alerts *Shared[Alerts]

	client *terdut.Client
	now    func() time.Time
	mu     sync.Mutex
	teams  map[int64]*Team
}

// New makes an empty inventory. It sends nothing.
func New(client *terdut.Client, watcher Watcher, now func() time.Time) *Inventory {
	inv := &Inventory{client: client, now: now, teams: map[int64]*Team{}}
	inv.Users = newList(userShape, client.Users, now, func(user terdut.User, gone bool) {
		if gone {
			inv.invalidateUserData() // Deleting a user also deletes their memberships and schedule days.
		}
		watcher.UserChanged(user.Username)
	})
	inv.Teams = newList(teamShape, client.Teams, now, func(team terdut.Team, _ bool) {
		inv.invalidateTeam(team.ID) // The id may now be another team's.
		watcher.TeamChanged(team.ID)
	})
	inv.Alerts = newAlerts(client, now)
	return inv
}

// Team gives the lists of one team. For the id terdut.ServerWide, only the schedule can be read.
func (inv *Inventory) Team(id int64) *Team {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	team := inv.teams[id]
	if team == nil {
		team = newTeam(inv.client, id, inv.now)
		inv.teams[id] = team
	}
	team.used = inv.now()
	return team
}

// KnownTeams gives the lists of every team that has been asked for, by id. It keeps none of them from being swept.
func (inv *Inventory) KnownTeams() map[int64]*Team {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	teams := maps.Clone(inv.teams)
	delete(teams, terdut.ServerWide)
	return teams
}

// Sweep frees the lists of teams that nobody has asked for since the given time.
func (inv *Inventory) Sweep(unusedSince time.Time) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	maps.DeleteFunc(inv.teams, func(_ int64, team *Team) bool { return team.used.Before(unusedSince) })
}

func (inv *Inventory) invalidateUserData() {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	for _, team := range inv.teams {
		team.invalidateUserData()
	}
}

// invalidateTeam marks the team's lists as stale. It does not replace them, because a reconcile in progress must
// invalidate the same lists that it then reads back from.
func (inv *Inventory) invalidateTeam(id int64) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if team := inv.teams[id]; team != nil {
		team.Switches.Invalidate()
		team.Integrations.Invalidate()
		team.invalidateUserData()
	}
}

var (
	userShape = shape[terdut.User]{
		identify:   func(u terdut.User) (int64, string, time.Time) { return u.ID, u.Username, u.CreatedAt },
		ignoreCase: true,
	}
	teamShape = shape[terdut.Team]{
		identify: func(t terdut.Team) (int64, string, time.Time) { return t.ID, t.Name, t.CreatedAt },
	}
)
