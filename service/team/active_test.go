package team

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

const (
	active, inactive = v1alpha1.ReasonActive, v1alpha1.ReasonInactive
	// Eve has no topic, and Tom one that ntfy refuses.
	adaID, eveID, tomID = 1, 4, 5

	scheduleRoute, ladderRoute, integrationsRoute = "/api/teams/1/schedule", "/api/teams/1/escalation", "/api/teams/1/integrations"
)

// setting is what Terdut holds for the team payments.
type setting struct {
	holder, serverWideHolder int64
	ladder                   faketerdut.Escalation
	noIntegration            bool
}

func (c setting) fixture(t *testing.T) *servicetest.Fixture[*v1alpha1.TerdutTeam] {
	f := newFixture(t)
	today := func(holder int64) []faketerdut.Shift {
		if holder == 0 {
			return nil
		}
		return []faketerdut.Shift{{Date: f.Now.UTC().Format(time.DateOnly), UserID: holder}}
	}
	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Users = append(s.Users, faketerdut.User{Username: "eve"}, faketerdut.User{Username: "tom", NtfyTopic: "secret desk"})
		team := s.Team("payments")
		team.Escalation, team.Schedule, s.Schedule = c.ladder, today(c.holder), today(c.serverWideHolder)
		if !c.noIntegration {
			team.Integrations = []faketerdut.Integration{{Name: "by hand"}}
		}
	})
	return f
}

func pages(id int64) faketerdut.Escalation {
	return faketerdut.Escalation{Levels: []faketerdut.Level{{TimeoutSeconds: 60, Targets: []faketerdut.Target{{Kind: "oncall"}, {Kind: "user", UserID: id}}}}}
}

func TestActiveSaysWhetherAnIncidentWouldReachSomeone(t *testing.T) {
	const unknown = v1alpha1.ReasonUnsupported
	fallback := func(topic string) setting { return setting{ladder: faketerdut.Escalation{FallbackTopic: topic}} }
	for name, c := range map[string]struct {
		setting
		member, absent, onCall string
		reason, phrase         string
	}{
		"nothing":                   {reason: inactive, phrase: "give the team a TerdutSchedule"},
		"a holder":                  {setting: setting{holder: adaID}, onCall: "ada", reason: active, phrase: "page ada"},
		"a holder without a topic":  {setting: setting{holder: eveID}, onCall: "eve", reason: inactive, phrase: "eve has no ntfy topic"},
		"a holder with a bad topic": {setting: setting{holder: tomID}, onCall: "tom", reason: inactive, phrase: "tom has a topic that ntfy refuses"},
		"a ladder":                  {setting: setting{holder: eveID, ladder: pages(adaID)}, onCall: "eve", reason: active, phrase: "reach ada"},
		"a ladder without a topic":  {setting: setting{ladder: pages(eveID)}, reason: inactive, phrase: "eve has no ntfy topic"},
		"a ladder with a bad topic": {setting: setting{ladder: pages(tomID)}, reason: inactive, phrase: "tom has a topic that ntfy refuses"},
		"a fallback topic":          {setting: fallback("secret"), reason: active, phrase: "nobody can acknowledge"},
		"a fallback with a dot":     {setting: fallback("secret.desk"), reason: inactive, phrase: "ntfy refuses"},
		"a fallback URL":            {setting: fallback("https://ntfy.sh/secret"), reason: inactive, phrase: "ntfy refuses"},
		"a fallback of 64 letters":  {setting: fallback(strings.Repeat("n", 64)), reason: active, phrase: "fallback"},
		"a fallback of 65 letters":  {setting: fallback(strings.Repeat("n", 65)), reason: inactive, phrase: "ntfy refuses"},
		"a member without a topic":  {setting: setting{holder: adaID}, member: "eve", onCall: "ada", reason: active, phrase: "on call. Members who cannot be paged: [eve]"},
		"a member with a bad topic": {setting: setting{holder: adaID}, member: "tom", onCall: "ada", reason: active, phrase: "cannot be paged: [tom]"},
		"no route for the schedule": {absent: scheduleRoute, reason: unknown, phrase: "Cannot tell"},
		"only a route for a ladder": {setting: setting{ladder: pages(adaID)}, absent: scheduleRoute, reason: active, phrase: "reach ada"},

		"a server-wide holder":                 {setting: setting{serverWideHolder: adaID}, reason: unknown, phrase: "server-wide schedule"},
		"a server-wide holder without a topic": {setting: setting{serverWideHolder: eveID}, reason: inactive, phrase: "Nobody is on call"},
		"no server-wide schedule":              {absent: "/api/schedule", reason: inactive, phrase: "Nobody is on call"},

		"no integration":             {setting: setting{holder: adaID, noIntegration: true}, onCall: "ada", reason: inactive, phrase: "no integration"},
		"no integration or schedule": {setting: setting{noIntegration: true}, absent: scheduleRoute, reason: inactive, phrase: "no integration"},
		"no route for integrations":  {setting: setting{holder: adaID, noIntegration: true}, absent: integrationsRoute, onCall: "ada", reason: active, phrase: "page ada"},
	} {
		t.Run(name, func(t *testing.T) {
			f := c.fixture(t)
			if c.absent != "" {
				f.Terdut.Inject(faketerdut.Fault{Route: c.absent, Status: http.StatusNotFound})
			}
			if c.member == "" {
				f.Ensure(applied)
			} else {
				f.Object.Spec.Members = []v1alpha1.Member{{Username: v1alpha1.Name(c.member)}}
				f.Ensure(applied, set)
			}
			servicetest.Equal(t, "the reason", f.Result.Active.Reason, c.reason)
			servicetest.Says(t, f.Result.Active.Message, c.phrase)
			servicetest.Equal(t, "a topic is shown", strings.Contains(f.Result.Active.Message, "secret"), false)
			servicetest.Equal(t, "who is on call", f.Object.Status.OnCall, c.onCall)
		})
	}
}

func TestOneFailedReadChangesNothing(t *testing.T) {
	for route, c := range map[string]setting{
		"/api/users":      {holder: adaID},
		scheduleRoute:     {holder: adaID},
		ladderRoute:       {ladder: pages(adaID)},
		integrationsRoute: {holder: adaID, noIntegration: true},
		"/api/schedule":   {},
	} {
		t.Run(route, func(t *testing.T) {
			f := c.fixture(t)
			f.Interval = time.Hour
			f.Ensure(applied)
			before, onCall := *f.Result.Active, f.Object.Status.OnCall

			f.Terdut.Inject(faketerdut.Fault{Route: route, Status: http.StatusBadGateway})
			f.Ensure(applied)
			servicetest.Equal(t, "Active", *f.Result.Active, before)
			servicetest.Equal(t, "who is on call", f.Object.Status.OnCall, onCall)

			f.Interval = time.Nanosecond
			f.Ensure(applied)
			servicetest.Equal(t, "an old list stands", f.Result.Active.Reason == before.Reason, false)
		})
	}
}

func TestSomeoneWhoHasLeftDoesNotCountAsReached(t *testing.T) {
	gone := &v1alpha1.TerdutSchedule{
		Spec: v1alpha1.TerdutScheduleSpec{
			Users: []v1alpha1.Name{"ada"}, StartDate: "2020-01-06", ShiftDays: 7,
			Layers: []v1alpha1.Layer{{From: "2021-01-04", Users: []v1alpha1.Name{"grace"}}},
		},
	}
	for phrase, c := range map[string]setting{
		"reach grace, through the escalation ladder": {holder: adaID, ladder: pages(2)},
		"page nobody who can answer: ada has left":   {ladder: pages(adaID)},
		"page grace": {holder: 2},
	} {
		t.Run(phrase, func(t *testing.T) {
			f := c.fixture(t)
			f.Service = Service{Availability: func(scope converge.Scope, spell people.Spelling) people.Availability {
				servicetest.Equal(t, "the team", scope.Team.ID, 1)
				return schedule.Availability(gone.Spec, scope.Now, spell)
			}}
			f.Ensure(applied)
			servicetest.Says(t, f.Result.Active.Message, phrase)
		})
	}
}

func TestAMissingMemberLeavesTheTeamActive(t *testing.T) {
	f := setting{holder: adaID}.fixture(t)
	f.Object.Spec.Members = []v1alpha1.Member{{Username: "joiner"}}
	f.Ensure(v1alpha1.ReasonMissingUsers)
	servicetest.Equal(t, "Active", f.Result.Active,
		converge.Active("An incident would page ada, who is on call. Members who cannot be paged: [joiner]"))
}
