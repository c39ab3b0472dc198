package memterdut

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"
)

// Tidy follows a change of the State by hand. Whatever has id 0 gets the next id, and a creation time and an
// integration key if it lacks them. Memberships and shifts of users who do not exist are dropped.
func (s *Store) Tidy() {
	s.State = s.Clone() // The caller may still hold what it put in.

	number(s, s.Users)
	number(s, s.Teams)
	number(s, s.Alerts)
	number(s, s.Incidents)
	s.numberShifts(s.Schedule)
	for _, team := range s.Teams {
		number(s, team.Switches)
		number(s, team.Integrations)
		s.numberShifts(team.Schedule)
		for i := range team.Integrations {
			team.Integrations[i].Key = cmp.Or(team.Integrations[i].Key, rand.Text())
		}
	}
	s.forgetDeletedUsers()
}

// Reset empties the database, so that ids start again at 1.
func (s *Store) Reset() {
	s.State = State{}
	clear(s.lastID)
}

// table names a sequence of ids.
type table string

// row is a pointer to something stored under an id.
type row[T any] interface {
	*T
	identity() (in table, id *int64, born *time.Time)
}

func (u *User) identity() (table, *int64, *time.Time)     { return "users", &u.ID, &u.CreatedAt }
func (t *Team) identity() (table, *int64, *time.Time)     { return "teams", &t.ID, &t.CreatedAt }
func (sw *Switch) identity() (table, *int64, *time.Time)  { return "switches", &sw.ID, &sw.CreatedAt }
func (sh *Shift) identity() (table, *int64, *time.Time)   { return "shifts", &sh.ID, &sh.CreatedAt }
func (a *Alert) identity() (table, *int64, *time.Time)    { return "alerts", &a.ID, &a.ReceivedAt }
func (i *Incident) identity() (table, *int64, *time.Time) { return "incidents", &i.ID, &i.OpenedAt }
func (i *Integration) identity() (table, *int64, *time.Time) {
	return "integrations", &i.ID, &i.CreatedAt
}

func idOf[T any, P row[T]](item P) int64 {
	_, id, _ := item.identity()
	return *id
}

// stamp gives an item the id and the time that it lacks.
func stamp[T any, P row[T]](s *Store, item P) {
	in, id, born := item.identity()
	if *id == 0 {
		s.lastID[in]++
		*id = s.lastID[in]
	}
	if born.IsZero() {
		*born = s.Now().UTC()
	}
}

// Insert keeps the rows sorted, since a new id is the highest.
func Insert[T any, P row[T]](s *Store, rows *[]T, item T) P {
	stamp(s, P(&item))
	*rows = append(*rows, item)
	return &(*rows)[len(*rows)-1]
}

// number stamps rows that were edited by hand, around any ids that were chosen for them, and sorts them.
func number[T any, P row[T]](s *Store, rows []T) {
	for i := range rows {
		in, id, _ := P(&rows[i]).identity()
		s.lastID[in] = max(s.lastID[in], *id)
	}
	for i := range rows {
		stamp(s, P(&rows[i]))
	}
	slices.SortFunc(rows, func(a, b T) int { return cmp.Compare(idOf(P(&a)), idOf(P(&b))) })
}

func (s *Store) numberShifts(shifts []Shift) {
	number(s, shifts)
	sortByDate(shifts)
}

func indexOf[T any, P row[T]](rows []T, id int64) (int, bool) {
	return slices.BinarySearchFunc(rows, id, func(item T, id int64) int { return cmp.Compare(idOf(P(&item)), id) })
}

// ByID gives the row that has the id, or nil.
func ByID[T any, P row[T]](rows []T, id int64) P {
	if i, ok := indexOf[T, P](rows, id); ok {
		return &rows[i]
	}
	return nil
}

func removeID[T any, P row[T]](rows *[]T, id int64) bool {
	i, ok := indexOf[T, P](*rows, id)
	if ok {
		*rows = slices.Delete(*rows, i, i+1)
	}
	return ok
}

// Find gives the first item that matches, or nil.
func Find[T any](items []T, match func(*T) bool) *T {
	for i := range items {
		if match(&items[i]) {
			return &items[i]
		}
	}
	return nil
}

func removeWhere[T any](items *[]T, match func(T) bool) bool {
	before := len(*items)
	*items = slices.DeleteFunc(*items, match)
	return len(*items) < before
}
