package escalation

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// scheduled is a rule whose team gives one day each to ada, grace and linus, from today.
type scheduled struct {
	*servicetest.Fixture[*v1alpha1.TerdutEscalationRule]
	away map[v1alpha1.Name]bool
}

var nextOnCallTarget = v1alpha1.Target{Type: v1alpha1.TargetNextOnCall}

func named(username v1alpha1.Name) v1alpha1.Target {
	return v1alpha1.Target{Type: v1alpha1.TargetUser, Username: username}
}

func user(id int64) faketerdut.Target { return faketerdut.Target{Kind: "user", UserID: id} }

func level(targets ...v1alpha1.Target) v1alpha1.Level {
	return v1alpha1.Level{Timeout: "5m", Targets: targets}
}

func newScheduled(t *testing.T, levels ...v1alpha1.Level) scheduled {
	f := scheduled{newFixture(t), map[v1alpha1.Name]bool{}}
	f.Object.Spec.Levels = levels
	f.Service = Service{Availability: func(_ converge.Scope, spell people.Spelling) people.Availability {
		away := map[string]people.Unavailability{}
		for username := range f.away {
			away[spell(username)] = people.Away
		}
		return func(username string, _ time.Time) people.Unavailability { return away[username] }
	}}
	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Users = append(s.Users, faketerdut.User{Username: "bo", NtfyTopic: "bo-pages"})
		for i := range 3 {
			s.Teams[0].Schedule = append(s.Teams[0].Schedule, faketerdut.Shift{Date: string(f.date(i)), UserID: int64(i + 1)})
		}
	})
	return f
}

func (f scheduled) date(ahead int) v1alpha1.Date {
	return v1alpha1.Date(f.Now.UTC().AddDate(0, 0, ahead).Format(time.DateOnly))
}

func (f scheduled) awayToday(username v1alpha1.Name) { f.away[username] = true }

func (f scheduled) expectLevel(i int, targets ...faketerdut.Target) {
	f.Helper()
	servicetest.Equal(f, "the targets", f.Payments().Escalation.Levels[i].Targets, targets)
}

func TestNextOnCallPassesOverWhoeverCannotAnswerToday(t *testing.T) {
	for name, befall := range map[string]func(scheduled){
		"away": func(f scheduled) { f.awayToday("Grace") },
		"deleted": func(f scheduled) {
			f.Terdut.Inject(faketerdut.Fault{Route: "/api/users", Status: http.StatusOK, Body: `[{"id":1,"username":"ada"},{"id":3,"username":"linus"}]`})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newScheduled(t, level(nextOnCallTarget))
			befall(f)
			f.Ensure(applied, put)
			f.expectLevel(0, user(3))

			f.awayToday("linus")
			f.Ensure(applied, put)
			f.expectLevel(0, faketerdut.Target{Kind: "oncall"})
		})
	}
}

func TestNextOnCallFollowsTheScheduleWhileTheRuleIsNotReady(t *testing.T) {
	for reason, edited := range map[string]v1alpha1.Level{
		v1alpha1.ReasonMissingUsers: level(named("nao")),
		v1alpha1.ReasonInvalidSpec:  {Timeout: "soon", Targets: []v1alpha1.Target{named("ada")}},
	} {
		t.Run(reason, func(t *testing.T) {
			f := newScheduled(t, level(named("bo")), level(nextOnCallTarget, named("grace")))
			f.Ensure(applied, put)
			f.Object.Spec.Levels = slices.Insert(f.Object.Spec.Levels, 0, edited)
			f.Ensure(reason)
			f.Wait(24 * time.Hour)
			f.Ensure(reason, put)
			f.expectLevel(0, user(4))
			f.expectLevel(1, user(2), user(3))
			f.Ensure(reason)
		})
	}
}

func TestNextOnCallFollowsTheScheduleThoughANamedUserIsDeleted(t *testing.T) {
	f := newScheduled(t, level(nextOnCallTarget), level(named("bo")))
	f.Ensure(applied, put)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Users = s.Users[:3] })
	f.Ensure(v1alpha1.ReasonMissingUsers)
	f.Wait(24 * time.Hour)
	f.Ensure(v1alpha1.ReasonMissingUsers, put)
	f.expectLevel(0, user(3))
	f.expectLevel(1, faketerdut.Target{Kind: "oncall"})
}

func TestNextOnCallFollowsTheScheduleThoughTerdutRefusesAnEdit(t *testing.T) {
	f := newScheduled(t, level(nextOnCallTarget))
	f.Ensure(applied, put)
	f.Object.Spec.RepeatCount = 101
	f.Ensure(v1alpha1.ReasonRejected, put)
	f.Wait(24 * time.Hour)
	f.Ensure(v1alpha1.ReasonRejected, put, put)
	f.expectLevel(0, user(3))
}

func TestALadderIsNotActiveWhileADeletedUserHoldsToday(t *testing.T) {
	f := newScheduled(t, level(v1alpha1.Target{Type: v1alpha1.TargetOnCall}))
	f.Terdut.Inject(faketerdut.Fault{Route: "/api/users", Status: http.StatusOK, Body: `[{"id":2,"username":"grace"}]`})
	f.Ensure(applied, put)
	servicetest.Equal(t, "Active", f.Result.Active.Message, "Whoever is on call today is no longer a user")
}
