package team

import (
	"net/http"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut/standin"
	"github.com/terdut-operator/terdut-operator/service/internal/servicetest"
)

func TestActiveSaysWhetherAnIncidentWouldReachSomeone(t *testing.T) {
	const active, inactive, adaID, eveID = v1alpha1.ReasonActive, v1alpha1.ReasonInactive, 1, 4
	pages := func(id int64) standin.Escalation {
		return standin.Escalation{Levels: []standin.Level{{TimeoutSeconds: 60, Targets: []standin.Target{{Kind: "oncall"}, {Kind: "user", UserID: id}}}}}
	}
	for name, c := range map[string]struct {
		holder         int64
		ladder         standin.Escalation
		member, absent string
		reason, phrase string
	}{
		"nothing":                   {reason: inactive, phrase: "give the team a TerdutSchedule"},
		"a holder":                  {holder: adaID, reason: active, phrase: "page ada"},
		"a holder without a topic":  {holder: eveID, reason: inactive, phrase: "eve has no ntfy topic"},
		"a ladder":                  {holder: eveID, ladder: pages(adaID), reason: active, phrase: "reach ada"},
		"a ladder without a topic":  {ladder: pages(eveID), reason: inactive, phrase: "eve has no ntfy topic"},
		"a fallback topic":          {ladder: standin.Escalation{FallbackTopic: "secret"}, reason: active, phrase: "nobody can acknowledge"},
		"a member without a topic":  {holder: adaID, member: "eve", reason: inactive, phrase: "Inactive users: [eve]"},
		"no route for the schedule": {absent: "/api/teams/1/schedule", reason: v1alpha1.ReasonUnsupported, phrase: "Cannot tell"},
		"only a route for a ladder": {absent: "/api/teams/1/schedule", ladder: pages(adaID), reason: active, phrase: "reach ada"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Terdut.Edit(func(s *standin.State) {
				s.Users = append(s.Users, standin.User{Username: "eve"})
				team := s.Team("payments")
				if team.Escalation = c.ladder; c.holder != 0 {
					team.Schedule = []standin.Shift{{Date: f.Now.UTC().Format(time.DateOnly), UserID: c.holder}}
				}
			})
			if c.absent != "" {
				f.Terdut.Inject(standin.Fault{Route: c.absent, Status: http.StatusNotFound})
			}
			if c.member == "" {
				f.Ensure(applied)
			} else {
				f.Object.Spec.Members = []v1alpha1.Member{{Username: v1alpha1.Name(c.member)}}
				f.Ensure(applied, set)
			}
			servicetest.Equal(t, "the reason", f.Result.Activity.Reason, c.reason)
			servicetest.Says(t, f.Result.Activity.Message, c.phrase)
		})
	}
}
