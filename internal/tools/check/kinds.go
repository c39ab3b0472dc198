package check

import (
	"net/http"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// feature is a group of routes that are only useful together, such as those of switches.
type feature int

const (
	featureHealth feature = iota + 1
	featureUsers
	featureMe
	featureTeams
	featureMembers
	featureSwitches
	featureEscalation
	featureTeamSchedule
	featureServerSchedule
	featureIntegrations
	featureAlerts
	featureIncidents
)

// use is a kind, or one way of using a kind, with what it needs from the server.
type use struct {
	kind, with string
	feature    feature
	// readOnly is set if only the feature's GET matters.
	readOnly bool
	// namesUsers is set if usernames must be looked up.
	namesUsers bool
	// remembersID is set if the kind stores an id, and relies on creation times to notice that Terdut has reused the id.
	remembersID bool
	// heartbeat is set if the kind's Active condition is worked out from the list of alerts.
	heartbeat bool
	// pagesSomeone is set if Active is worked out from the team's schedule, ladder and integrations.
	pagesSomeone bool
	// instead is the advice if this use does not work. It is given only if the alternative feature can be read.
	instead     string
	alternative feature
}

var uses = []use{
	{kind: "TerdutUser", feature: featureUsers, remembersID: true},
	{
		kind: "TerdutTeam", with: "name", feature: featureTeams, remembersID: true, pagesSomeone: true,
		instead: "refer to an existing team with spec.teamID", alternative: featureSwitches,
	},
	{kind: "TerdutTeam", with: "teamID", feature: featureSwitches, readOnly: true, pagesSomeone: true},
	{kind: "TerdutTeam", with: "members", feature: featureMembers, namesUsers: true},
	{kind: "TerdutDeadmanSwitch", feature: featureSwitches, remembersID: true, heartbeat: true},
	{kind: "TerdutEscalationRule", feature: featureEscalation, namesUsers: true},
	{
		kind: "TerdutSchedule", with: "teamRef", feature: featureTeamSchedule, namesUsers: true,
		instead: "use the server-wide schedule, with spec.serverRef", alternative: featureServerSchedule,
	},
	{
		kind: "TerdutSchedule", with: "serverRef", feature: featureServerSchedule, namesUsers: true,
		instead: "use a team's schedule, with spec.teamRef", alternative: featureTeamSchedule,
	},
	{
		kind: "TerdutAlertSource", feature: featureIntegrations, remembersID: true,
		instead: "make the webhook in Terdut, and give it in spec.existingURLSecretRef", alternative: featureSwitches,
	},
	{kind: "TerdutAlertSource", with: "heartbeat", feature: featureSwitches, heartbeat: true},
}

func (p *probe) verdicts() []KindResult {
	server := KindResult{Kind: "TerdutServer", Works: Yes}
	if !p.connects {
		server.Works, server.Advice = No, "give Terdut's base URL, with the right scheme, "+
			"and let the API key past any login proxy"
	}
	results := []KindResult{server, {Kind: "TerdutServerBinding", Works: Yes}}
	for _, u := range uses {
		verdict, advice := p.verdict(u)
		results = append(results, KindResult{Kind: u.kind, With: u.with, Works: verdict, Advice: advice})
	}
	return results
}

func (p *probe) verdict(u use) (Verdict, string) {
	read, worst, least := p.standing(u.feature)
	if u.readOnly {
		worst, least = read, read
	}
	switch {
	case !p.connects:
		return No, "it needs a working TerdutServer"
	case worst >= differs && u.instead != "" && p.readable(u.alternative):
		return No, u.instead
	case worst >= differs:
		return No, "keep this in Terdut by hand"
	case u.namesUsers && !p.namesUsers:
		return No, "usernames cannot be looked up; keep this in Terdut by hand"
	case read == notTried:
		return Unknown, p.noTeam()
	case worst == weakened && u.remembersID:
		return Partly, "the server gives no creation times, so if a database reset reuses an id, " +
			"only the name shows that it is another object"
	case u.feature == featureUsers && !p.usable(featureMe):
		return Partly, "the API key's owner is not known, so the operator cannot refuse to delete that user"
	case u.with == "teamID" && !p.usable(featureTeams):
		return Partly, "teams cannot be listed, so the operator cannot notice if another team gets this id"
	case u.pagesSomeone && (!p.readable(featureTeamSchedule) || !p.readable(featureEscalation)):
		return Partly, "a team's schedule or ladder cannot be read, " +
			"so Active may not tell whether a page would reach someone"
	case u.pagesSomeone && !p.readable(featureIntegrations):
		return Partly, "a team's integrations cannot be listed, so Active cannot tell whether an alert could arrive"
	case u.heartbeat && !p.usable(featureAlerts):
		return Partly, "alerts cannot be listed, so Active cannot tell whether the heartbeat arrives"
	case least == notTried:
		return Probably, "its writes were not tried"
	default:
		return Yes, ""
	}
}

// standing gives the rank of a feature's GET, and the highest and the lowest rank of its routes. It leaves out the
// webhook, which is never tried.
func (p *probe) standing(feature feature) (read, worst, least rank) {
	least = absent
	for route, row := range p.rows {
		if row.feature != feature || route == terdut.WebhookRoute() {
			continue
		}
		if route.Method == http.MethodGet {
			read = row.rank
		}
		worst, least = max(worst, row.rank), min(least, row.rank)
	}
	return read, worst, least
}

// readable says whether the feature's GET works or has not been tried.
func (p *probe) readable(feature feature) bool {
	read, _, _ := p.standing(feature)
	return read < differs
}

// usable is whether the feature's GET was seen to work.
func (p *probe) usable(feature feature) bool {
	read, _, _ := p.standing(feature)
	return read != notTried && read < differs
}
