package standin

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"
)

const defaultSeverity = "critical"

var severities = []string{"critical", "error", "warning", "info"}

type switchRequest struct {
	Name           string `json:"name"`
	Matcher        string `json:"matcher"`
	TimeoutSeconds int64  `json:"timeout_seconds"`
	Severity       string `json:"severity"`
}

func (sw switchRequest) validate() error {
	if !slices.Contains(severities, sw.Severity) {
		return fmt.Errorf("severity must be one of %s", strings.Join(severities, ", "))
	}
	if err := validateTimeout(sw.TimeoutSeconds); err != nil {
		return err
	}
	_, err := parseMatcher(sw.Matcher)
	return err
}

func validateTimeout(seconds int64) error {
	if seconds < 1 || seconds > math.MaxInt32 {
		return fmt.Errorf("timeout_seconds must be between 1 and %d", math.MaxInt32)
	}
	return nil
}

type switchJSON struct {
	identityJSON
	switchRequest
}

func (s *Server) showSwitch(sw Switch) switchJSON {
	return switchJSON{s.showIdentity(sw.ID, sw.CreatedAt), switchRequest{sw.Name, sw.Matcher, sw.TimeoutSeconds, sw.Severity}}
}

func (s *Server) listSwitches(r *http.Request, team *Team) reply {
	return listed(s, r, team.Switches, s.showSwitch)
}

func (s *Server) createSwitch(r *http.Request, team *Team) reply {
	request, err := decode[switchRequest](r)
	if err != nil {
		return invalid(err)
	}
	sw := insert(s, &team.Switches, Switch{Severity: defaultSeverity})
	s.storeSwitch(sw, request)
	s.index.addSwitch(team, sw)
	return created(s.showSwitch(*sw))
}

func (s *Server) updateSwitch(r *http.Request, team *Team) reply {
	sw := byID(team.Switches, pathID(r, "id"))
	if sw == nil {
		return notFound("switch")
	}
	request, err := decode[switchRequest](r)
	if err != nil {
		return invalid(err)
	}
	s.evaluate(team, sw) // A longer timeout must not undo a silence that has already lasted too long.
	s.index.removeSwitch(team, sw)
	s.storeSwitch(sw, request)
	s.index.addSwitch(team, sw)
	return ok(s.showSwitch(*sw))
}

func (s *Server) deleteSwitch(r *http.Request, team *Team) reply {
	sw := byID(team.Switches, pathID(r, "id"))
	if sw == nil {
		return notFound("switch")
	}
	s.evaluate(team, sw)
	s.resolve(&sw.IncidentID)
	s.index.removeSwitch(team, sw)
	return deleted(removeID(&team.Switches, sw.ID), "switch")
}

func (s *Server) storeSwitch(sw *Switch, request switchRequest) {
	sw.Name = cmp.Or(request.Name, request.Matcher)
	sw.Matcher = request.Matcher
	if terms, err := parseMatcher(request.Matcher); err == nil && s.quirks.RespellMatchers {
		sw.Matcher = terms.String()
	}
	sw.TimeoutSeconds = s.quirks.clamp(request.TimeoutSeconds)
	store(s.quirks, "severity", &sw.Severity, request.Severity)
}

// evaluate brings a switch's incident up to date. It runs before anything reads incidents or changes the switch, which
// gives the same history as a timer would.
func (s *Server) evaluate(team *Team, sw *Switch) {
	if incident := byID(s.state.Incidents, sw.IncidentID); incident != nil && !sw.LastHeartbeat.Before(incident.OpenedAt) {
		s.resolve(&sw.IncidentID)
	}
	due := sw.LastHeartbeat.Add(time.Duration(sw.TimeoutSeconds) * time.Second)
	if sw.IncidentID == 0 && !sw.LastHeartbeat.IsZero() && !s.now().Before(due) {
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
	for i := range s.state.Teams {
		team := &s.state.Teams[i]
		for j := range team.Switches {
			s.evaluate(team, &team.Switches[j])
		}
	}
}

// feed gives an alert to every switch that watches for it, and reports whether there was one.
func (s *Server) feed(team *Team, labels map[string]string, firing bool) (heartbeat bool) {
	for _, id := range s.index.switchesFor(team, labels) {
		sw := byID(team.Switches, id)
		heartbeat = true
		if firing {
			s.evaluate(team, sw)
			sw.LastHeartbeat = s.now()
			s.resolve(&sw.IncidentID)
		}
	}
	return heartbeat
}

type term struct{ label, value string }

type matcher []term

func parseMatcher(text string) (matcher, error) {
	var terms matcher
	for part := range strings.SplitSeq(text, ",") {
		label, value, found := strings.Cut(part, "=")
		if !found || strings.TrimSpace(label) == "" {
			return nil, errors.New("matcher must be comma-separated label=value terms")
		}
		terms = append(terms, term{strings.TrimSpace(label), strings.TrimSpace(value)})
	}
	return terms, nil
}

func (m matcher) String() string {
	parts := make([]string, len(m))
	for i, t := range m {
		parts[i] = t.label + "=" + t.value
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}
