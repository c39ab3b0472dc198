// Package memterdut is Terdut's users, teams and what they hold, in memory, behind the routes that the operator writes
// to. A plan is worked out on it, and the fake Terdut builds on it. It receives no alerts and opens no incidents.
//
// The package shares no types with client/terdut. With shared types, a wrong JSON name would be wrong on both sides,
// and no test would notice.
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
	Now     func() time.Time
	Watcher Watcher

	lastID map[table]int64
}

// Watcher lets the fake Terdut take part in requests. Its functions are called with the store locked.
type Watcher struct {
	// Received may alter a request that has the right key. An error refuses the request as a conflict.
	Received func(*http.Request) error
	// Changing is called before a request changes or deletes a switch, and Stored after a request has stored one.
	Changing func(team *Team, sw *Switch, deleted bool)
	Stored   func(team *Team, sw *Switch)
}

// New returns an empty store.
func New(profile Profile, apiKey string) *Store {
	s := &Store{
		Mux: http.NewServeMux(), APIKey: apiKey, Profile: profile, Now: time.Now, lastID: map[table]int64{},
		Watcher: Watcher{
			Received: func(*http.Request) error { return nil },
			Changing: func(*Team, *Switch, bool) {},
			Stored:   func(*Team, *Switch) {},
		},
	}
	s.addRoutes()
	return s
}
