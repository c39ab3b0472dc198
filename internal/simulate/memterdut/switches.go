package memterdut

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
)

// DefaultSeverity is that of a switch or an alert that has none.
const DefaultSeverity = "critical"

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
	_, err := ParseMatcher(sw.Matcher)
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

func (s *Store) showSwitch(sw Switch) switchJSON {
	settings := switchRequest{sw.Name, sw.Matcher, sw.TimeoutSeconds, sw.Severity}
	return switchJSON{s.showIdentity(sw.ID, sw.CreatedAt), settings}
}

func (s *Store) listSwitches(_ *http.Request, team *Team) Reply {
	return Listed(team.Switches, s.showSwitch)
}

func (s *Store) createSwitch(r *http.Request, team *Team) Reply {
	request, err := decode[switchRequest](r)
	if err != nil {
		return Invalid(err)
	}
	sw := Insert(s, &team.Switches, Switch{})
	storeSwitch(sw, request)
	s.Watcher.Stored(team, sw)
	return created(s.showSwitch(*sw))
}

func (s *Store) updateSwitch(r *http.Request, team *Team) Reply {
	sw := ByID(team.Switches, PathID(r, "id"))
	if sw == nil {
		return NotFound("switch")
	}
	request, err := decode[switchRequest](r)
	if err != nil {
		return Invalid(err)
	}
	s.Watcher.Changing(team, sw, false)
	storeSwitch(sw, request)
	s.Watcher.Stored(team, sw)
	return OK(s.showSwitch(*sw))
}

func (s *Store) deleteSwitch(r *http.Request, team *Team) Reply {
	sw := ByID(team.Switches, PathID(r, "id"))
	if sw == nil {
		return NotFound("switch")
	}
	s.Watcher.Changing(team, sw, true)
	return deleted(removeID(&team.Switches, sw.ID), "switch")
}

func storeSwitch(sw *Switch, request switchRequest) {
	sw.Name = cmp.Or(request.Name, request.Matcher)
	sw.Matcher = request.Matcher
	sw.TimeoutSeconds = request.TimeoutSeconds
	sw.Severity = request.Severity
}

// Term is one label of a matcher.
type Term struct{ Label, Value string }

// Matcher is the labels that a heartbeat must have.
type Matcher []Term

// ParseMatcher reads label=value terms.
func ParseMatcher(text string) (Matcher, error) {
	var terms Matcher
	for part := range strings.SplitSeq(text, ",") {
		label, value, found := strings.Cut(part, "=")
		if !found || strings.TrimSpace(label) == "" {
			return nil, errors.New("matcher must be comma-separated label=value terms")
		}
		terms = append(terms, Term{strings.TrimSpace(label), strings.TrimSpace(value)})
	}
	return terms, nil
}

func (m Matcher) String() string {
	parts := make([]string, len(m))
	for i, t := range m {
		parts[i] = t.Label + "=" + t.Value
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}
