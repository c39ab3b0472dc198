// Package memterdut is Terdut's users, teams and what they hold, in memory, behind the routes that the operator writes
// to. A plan is worked out on it, and the fake Terdut builds on it. It receives no alerts and opens no incidents.
//
// It shares no types with the client, so that a wrong JSON name cannot cancel out.
package memterdut

import (
	"net/http"
	"sync"
	"time"
)

// Store is one server. Whoever touches its fields while it serves requests must hold its lock.
type Store struct {
	sync.Mutex
	State
	Mux *http.ServeMux
	// APIKey is the one bearer token that is accepted. If it is empty, none is.
	APIKey  string
	Profile Profile
	Quirks  Quirks
	Now     func() time.Time
	Watcher Watcher

	lastID map[table]int64
}

// Watcher is told before a request changes or deletes a switch, and after one has stored it.
type Watcher struct {
	Changing func(team *Team, sw *Switch, deleted bool)
	Stored   func(team *Team, sw *Switch)
}

// New returns an empty store.
func New(profile Profile, apiKey string) *Store {
	s := &Store{
		Mux: http.NewServeMux(), APIKey: apiKey, Profile: profile, Now: time.Now, lastID: map[table]int64{},
		Watcher: Watcher{Changing: func(*Team, *Switch, bool) {}, Stored: func(*Team, *Switch) {}},
	}
	s.addRoutes()
	return s
}
