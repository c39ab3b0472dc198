package faketerdut

import (
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

// What the database holds, and how it behaves.
type (
	State       = memterdut.State
	User        = memterdut.User
	Team        = memterdut.Team
	Member      = memterdut.Member
	Switch      = memterdut.Switch
	Escalation  = memterdut.Escalation
	Level       = memterdut.Level
	Target      = memterdut.Target
	Shift       = memterdut.Shift
	Integration = memterdut.Integration
	Alert       = memterdut.Alert
	Incident    = memterdut.Incident
	Event       = memterdut.Event
	Page        = memterdut.Page
	Profile     = memterdut.Profile
)

// The profiles.
const (
	Full         = memterdut.Full
	SwitchesOnly = memterdut.SwitchesOnly
	BeforeTeams  = memterdut.BeforeTeams
	NoCreatedAt  = memterdut.NoCreatedAt
)

// Snapshot returns a deep copy of the database, with every switch that is overdue fired.
func (s *Server) Snapshot() State {
	s.db.Lock()
	defer s.db.Unlock()
	s.evaluateAll()
	return s.db.Clone()
}

// Edit changes the database as a person would by hand: with no request, no fault and no validation. Whatever has id 0
// afterwards gets the next id, and a creation time and an integration key if it lacks them. Memberships and
// shifts of users who do not exist are dropped. The function must not call the Server's methods.
func (s *Server) Edit(change func(*State)) {
	s.db.Lock()
	defer s.db.Unlock()
	s.evaluateAll()
	change(&s.db.State)
	s.db.Tidy()
	s.reindex()
}

// Reset empties the database, so that ids start again at 1. The key, faults, quirks and request log stay.
func (s *Server) Reset() {
	s.db.Lock()
	defer s.db.Unlock()
	s.db.Reset()
	s.reindex()
}
