package faketerdut

import (
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

func (s *Server) switchChanging(team *Team, sw *Switch, deleted bool) {
	s.evaluate(team, sw) // A longer timeout must not undo a silence that has already lasted too long.
	if deleted {
		s.resolve(&sw.IncidentID)
	}
	s.index.removeSwitch(team, sw)
}

// evaluate brings a switch's incident up to date. It runs before anything reads incidents or changes the switch, which
// gives the same history as a timer would.
func (s *Server) evaluate(team *Team, sw *Switch) {
	if incident := memterdut.ByID(s.db.Incidents, sw.IncidentID); incident != nil && !sw.LastHeartbeat.Before(incident.OpenedAt) {
		s.resolve(&sw.IncidentID)
	}
	due := sw.LastHeartbeat.Add(time.Duration(sw.TimeoutSeconds) * time.Second)
	if sw.IncidentID == 0 && !sw.LastHeartbeat.IsZero() && !s.db.Now().Before(due) {
		sw.IncidentID = s.open(team, Incident{
			SwitchID: sw.ID,
			Title:    "No heartbeat: " + sw.Name,
			Severity: sw.Severity,
			OpenedAt: due,
		})
	}
}

func (s *Server) evaluateAll() {
	s.expireAll()
	for i := range s.db.Teams {
		team := &s.db.Teams[i]
		for j := range team.Switches {
			s.evaluate(team, &team.Switches[j])
		}
	}
}

// feed gives an alert to every switch that watches for it, and reports whether there was one.
func (s *Server) feed(team *Team, labels map[string]string, firing bool) (heartbeat bool) {
	for _, id := range s.index.switchesFor(team, labels) {
		sw := memterdut.ByID(team.Switches, id)
		heartbeat = true
		if firing {
			s.evaluate(team, sw)
			sw.LastHeartbeat = s.db.Now()
			s.resolve(&sw.IncidentID)
		}
	}
	return heartbeat
}
