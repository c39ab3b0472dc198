package memterdut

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
