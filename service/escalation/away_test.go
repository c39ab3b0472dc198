package escalation

import (
	"slices"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

var (
	onCallTarget = v1alpha1.Target{Type: v1alpha1.TargetOnCall}
	whoIsOnCall  = faketerdut.Target{Kind: "oncall"}
)

const graceID, linusID, boID = 2, 3, 4

func (f scheduled) expectActive(reason, message string) {
	f.Helper()
	servicetest.Equal(f, "Active", *f.Result.Active, converge.ActiveCondition{Reason: reason, Message: message})
}

func TestALeadOnHolidayIsLeftOutUntilTheirReturn(t *testing.T) {
	f := newScheduled(t, level(onCallTarget, named("bo")), level(named("Bo")))
	f.Ensure(applied, put)
	servicetest.Equal(t, "the next look", f.Result.RequeueAt, f.Now.Truncate(24*time.Hour).Add(24*time.Hour))

	f.awayToday("bo")
	f.Ensure(applied, put)
	f.Ensure(applied)
	f.expectLevel(0, whoIsOnCall)
	f.expectLevel(1, user(graceID))
	f.expectActive(v1alpha1.ReasonActive, "Everyone here can be paged. bo is away and is left out of levels[0]. "+
		"bo is away, so levels[1] pages NextOnCall instead: grace")
	servicetest.Equal(t, "the users in use", f.Object.Status.LastApplied.Usernames, []string{"bo"})

	f.Wait(24 * time.Hour)
	f.Ensure(applied, put)
	f.expectLevel(1, user(linusID))

	clear(f.away)
	f.Ensure(applied, put)
	f.expectLevel(0, whoIsOnCall, user(boID))
	f.expectLevel(1, user(boID))
	f.expectActive(v1alpha1.ReasonActive, "Everyone here can be paged")
	servicetest.Equal(t, "the shortened levels", len(f.Object.Status.LastApplied.Shortened), 0)
}

func TestSomeoneWhoIsAwayNeedsNoTopic(t *testing.T) {
	f := newScheduled(t, level(named("bo")))
	f.awayToday("bo")
	f.Terdut.Edit(func(s *faketerdut.State) { s.User("bo").NtfyTopic = "" })
	f.Ensure(applied, put)
	servicetest.Equal(t, "the reason", f.Result.Active.Reason, v1alpha1.ReasonActive)
}

func TestAnEmptiedLevelPagesOnlySomeoneWhoCanAnswer(t *testing.T) {
	f := newScheduled(t, level(named("bo")))
	f.awayToday("bo")
	f.Terdut.Edit(func(s *faketerdut.State) { s.User("grace").NtfyTopic = "" })
	f.Ensure(applied, put)
	f.expectLevel(0, whoIsOnCall)
	f.expectActive(v1alpha1.ReasonActive, "Everyone here can be paged. bo is away, so levels[0] pages whoever is on call instead")

	f.awayToday("ada")
	f.Ensure(applied, put)
	f.expectLevel(0, user(boID))
	f.expectActive(v1alpha1.ReasonInactive, "bo is away but stays in the ladder, since nobody can take their place")
}

func TestSomeoneWhoHasLeftTheRotationStaysInTheLadderAndIsReported(t *testing.T) {
	f := newScheduled(t, level(named("bo")))
	f.Service = Service{Availability: func(converge.Scope, people.Spelling) people.Availability {
		return func(username string, _ time.Time) people.Unavailability {
			return map[string]people.Unavailability{"bo": people.Left}[username]
		}
	}}
	f.Ensure(applied, put)
	f.expectLevel(0, user(boID))
	f.expectActive(v1alpha1.ReasonInactive, "bo is in the ladder but has left")
}

func TestTheLadderFollowsAHolidayWhileTheRuleIsNotReady(t *testing.T) {
	for reason, edited := range map[string]v1alpha1.Level{
		v1alpha1.ReasonMissingUsers: level(named("nao")),
		v1alpha1.ReasonInvalidSpec:  {Timeout: "soon", Targets: []v1alpha1.Target{named("ada")}},
	} {
		t.Run(reason, func(t *testing.T) {
			f := newScheduled(t, level(named("bo")), level(nextOnCallTarget, named("bo")))
			f.Ensure(applied, put)
			f.Object.Spec.Levels = slices.Insert(f.Object.Spec.Levels, 0, edited)

			f.awayToday("bo")
			f.Ensure(reason, put)
			f.Crash()
			f.Ensure(reason)
			f.expectLevel(0, user(graceID))
			f.expectLevel(1, user(graceID))

			clear(f.away)
			f.Ensure(reason, put)
			f.Ensure(reason)
			f.expectLevel(0, user(boID))
			f.expectLevel(1, user(graceID), user(boID))
		})
	}
}

func TestARuleThatWasNeverAppliedLeavesAHandMadeLadderAlone(t *testing.T) {
	f := newScheduled(t, level(named("nao"), named("bo")))
	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Teams[0].Escalation.Levels = []faketerdut.Level{{TimeoutSeconds: 60, Targets: []faketerdut.Target{user(boID), whoIsOnCall}}}
	})
	f.awayToday("bo")
	f.Ensure(v1alpha1.ReasonMissingUsers)
}
