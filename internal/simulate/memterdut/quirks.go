package memterdut

import "time"

// Profile selects which kind of server the fake Terdut plays. All of them serve users, alerts, incidents and the
// server-wide schedule.
type Profile int

const (
	// Full serves every route.
	Full Profile = iota
	// SwitchesOnly has teams, but serves only their switches and webhooks. Add teams and integrations with Edit.
	SwitchesOnly
	// BeforeTeams has no teams, and so no switches and no webhooks.
	BeforeTeams
	// NoCreatedAt serves every route, but leaves created_at out of every reply.
	NoCreatedAt
)

// Quirks are habits that a real server might have, and that a client must live with or notice.
type Quirks struct {
	// RespellMatchers stores a matcher with its terms sorted, and a space after each comma.
	RespellMatchers bool
	// MaxTimeoutSeconds silently shortens longer timeouts, of switches and of escalation levels.
	MaxTimeoutSeconds int64
	// IgnoreField names a request field that is accepted and not stored: severity, role, ntfy_topic, fallback_topic
	// or repeat_count. The stored value stays as it was, or takes the server's default.
	IgnoreField string
	// ReverseOrder returns every list, and each escalation level's targets, backwards.
	ReverseOrder bool
	// EmptyPutReplies answers a successful PUT with 204 and no body.
	EmptyPutReplies bool
	// MaxRows cuts every list after so many rows, without saying so.
	MaxRows int
	// PageRows splits every list into pages of so many rows, each with a Link header that leads to the next.
	PageRows int
	// KeepLastOwner answers 409 to the removal or demotion of a team's last owner.
	KeepLastOwner bool
	// AlertsWithoutTeam leaves team_id out of the list of alerts.
	AlertsWithoutTeam bool
	// ExpireAlertsAfter resolves a firing alert, with the source expiry, once it has not been received for so long.
	// With 0, alerts never expire.
	ExpireAlertsAfter time.Duration
	// SharedFallback gives the server a topic of its own, so timelines also show the pages that have no Topic.
	SharedFallback bool
	// NotifyFailure, if set, is the reason for which timelines show every page as failed.
	NotifyFailure string
}

func (q Quirks) clamp(seconds int64) int64 {
	if q.MaxTimeoutSeconds > 0 {
		return min(seconds, q.MaxTimeoutSeconds)
	}
	return seconds
}

// store sets a stored field, unless the server has the quirk of ignoring it.
func store[T any](q Quirks, field string, stored *T, value T) {
	if q.IgnoreField != field {
		*stored = value
	}
}
