package memterdut

import (
	"maps"
	"slices"
	"time"
)

// State is the whole database. Schedules are sorted by date, members by arrival, and everything else by id.
type State struct {
	Users []User
	Teams []Team
	// Schedule is the server-wide schedule.
	Schedule  []Shift
	Alerts    []Alert
	Incidents []Incident
}

// User is a person who can be paged.
type User struct {
	ID        int64
	CreatedAt time.Time
	Username  string
	Email     string
	NtfyTopic string
	// OwnsKey marks the user whom the API key belongs to. Deleting that user through the API revokes the key.
	OwnsKey bool
}

// Team holds everything that is deleted with it.
type Team struct {
	ID           int64
	CreatedAt    time.Time
	Name         string
	Members      []Member
	Switches     []Switch
	Escalation   Escalation
	Schedule     []Shift
	Integrations []Integration
	// Hidden keeps the team from the API key: it is not listed, and its routes answer 403.
	Hidden bool
}

// Member is a user's place in a team.
type Member struct {
	UserID int64
	// Role is owner or member.
	Role string
}

// Switch is a dead man's switch.
type Switch struct {
	ID             int64
	CreatedAt      time.Time
	Name           string
	Matcher        string
	TimeoutSeconds int64
	Severity       string
	// LastHeartbeat is zero until the first heartbeat arms the switch. Move it back to make the switch fire.
	LastHeartbeat time.Time
	// IncidentID is the incident of the present silence, or 0.
	IncidentID int64
}

// Escalation is a team's ladder.
type Escalation struct {
	RepeatCount   int
	FallbackTopic string
	Levels        []Level
}

// Level is one rung of a ladder.
type Level struct {
	TimeoutSeconds int64
	Targets        []Target
}

// Target is whom a level pages.
type Target struct {
	// Kind is oncall, or user with a UserID.
	Kind   string
	UserID int64
}

// Shift is one day of a schedule.
type Shift struct {
	ID        int64
	CreatedAt time.Time
	// Date is a day in UTC, as YYYY-MM-DD.
	Date   string
	UserID int64
}

// Integration receives a team's alerts at /api/integrations/{key}/alertmanager.
type Integration struct {
	ID        int64
	CreatedAt time.Time
	Name      string
	Key       string
}

// Alert is the latest word on one set of labels in one team.
type Alert struct {
	ID     int64
	TeamID int64
	Labels map[string]string
	// Status is firing or resolved.
	Status string
	// StartsAt is as the last webhook gave it.
	StartsAt   time.Time
	ReceivedAt time.Time
	// ResolutionSource is alertmanager or expiry for a resolved alert.
	ResolutionSource string
	// IncidentID is the incident that the alert is firing in, or 0. A heartbeat has none.
	IncidentID int64
}

// Incident is opened by an alert, or by a switch whose heartbeats stopped.
type Incident struct {
	ID     int64
	TeamID int64
	// SwitchID is 0 if an alert opened the incident.
	SwitchID int64
	Title    string
	Severity string
	OpenedAt time.Time
	// ResolvedAt is zero while the incident is open.
	ResolvedAt time.Time
	// Pages are all that would be sent if nobody acknowledged. They are worked out when the incident opens.
	Pages []Page
	// GroupKey and GroupLabels are those of the webhook body. Without a key, each alert has an incident to itself.
	GroupKey    string
	GroupLabels map[string]string
	// AcknowledgedAt is zero until the user AcknowledgedBy acknowledges, which stops the pages.
	AcknowledgedAt time.Time
	AcknowledgedBy string
	// Events are the entries of the timeline that do not follow from the other fields.
	Events []Event
}

// Event is an entry of an incident's timeline.
type Event struct {
	At       time.Time
	Type     string
	Username string
	Detail   string
}

// Page is one notification.
type Page struct {
	// Step counts the levels climbed, from 0, and keeps counting when the ladder repeats.
	Step int
	// After is the time since the incident opened.
	After time.Duration
	// Username is empty if the target was nobody, such as an empty day of the schedule.
	Username string
	// Topic is the user's, or else the team's fallback. If it is empty, the page reaches nobody.
	Topic string
}

// User returns the user of that name, or nil. The pointer is into the State.
func (s State) User(username string) *User {
	return Find(s.Users, func(u *User) bool { return u.Username == username })
}

// Team returns the team of that name, or nil. The pointer is into the State.
func (s State) Team(name string) *Team {
	return Find(s.Teams, func(t *Team) bool { return t.Name == name })
}

// Switch returns the team's oldest switch of that name, or nil, as it does for a nil team.
func (t *Team) Switch(name string) *Switch {
	if t == nil {
		return nil
	}
	return Find(t.Switches, func(sw *Switch) bool { return sw.Name == name })
}

// Clone returns a deep copy.
func (s State) Clone() State {
	s.Users = slices.Clone(s.Users)
	s.Schedule = slices.Clone(s.Schedule)
	s.Teams = slices.Clone(s.Teams)
	for i, team := range s.Teams {
		s.Teams[i] = team.clone()
	}
	s.Alerts = slices.Clone(s.Alerts)
	for i, alert := range s.Alerts {
		s.Alerts[i].Labels = maps.Clone(alert.Labels)
	}
	s.Incidents = slices.Clone(s.Incidents)
	for i, incident := range s.Incidents {
		s.Incidents[i].Pages = slices.Clone(incident.Pages)
		s.Incidents[i].GroupLabels = maps.Clone(incident.GroupLabels)
		s.Incidents[i].Events = slices.Clone(incident.Events)
	}
	return s
}

func (t Team) clone() Team {
	t.Members = slices.Clone(t.Members)
	t.Switches = slices.Clone(t.Switches)
	t.Schedule = slices.Clone(t.Schedule)
	t.Integrations = slices.Clone(t.Integrations)
	t.Escalation.Levels = slices.Clone(t.Escalation.Levels)
	for i, level := range t.Escalation.Levels {
		t.Escalation.Levels[i].Targets = slices.Clone(level.Targets)
	}
	return t
}
