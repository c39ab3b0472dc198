package escalation

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

const (
	applied = v1alpha1.ReasonApplied
	put     = "PUT /api/teams/1/escalation"
)

func newFixture(t *testing.T) *servicetest.Fixture[*v1alpha1.TerdutEscalationRule] {
	obj := &v1alpha1.TerdutEscalationRule{Spec: v1alpha1.TerdutEscalationRuleSpec{Levels: []v1alpha1.Level{
		{Timeout: "5m", Targets: []v1alpha1.Target{{Type: v1alpha1.TargetUser, Username: "ada"}, {Type: v1alpha1.TargetOnCall}}},
	}}}
	return servicetest.New(t, Service{}, obj, &obj.Status.ManagedStatus)
}

func TestAMissingUserLeavesTheLadderAndNoOtherLetterCaseStandsIn(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, put)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users[1:], faketerdut.User{Username: "Ada"}) })
	f.Ensure(v1alpha1.ReasonMissingUsers)
	servicetest.Equal(t, "Active", f.Result.Active.Message, "Missing users: [ada], Nobody is on call today")
}

func TestADeletionWaitsForALadderThatLandsLate(t *testing.T) {
	f := newFixture(t)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusGatewayTimeout})
	f.Ensure(v1alpha1.ReasonServerError, put)
	f.Object.Spec.RepeatCount = 3
	f.Delete(v1alpha1.ReasonServerError)

	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Team("payments").Escalation.Levels = []faketerdut.Level{{TimeoutSeconds: 300, Targets: []faketerdut.Target{{Kind: "user", UserID: 1}, {Kind: "oncall"}}}}
	})
	f.Wait(2 * terdut.RequestTimeout)
	f.Delete(applied, put)
}

func TestALadderThatWasNeverOursOutlivesTheObject(t *testing.T) {
	f := newFixture(t)
	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Team("payments").Escalation.Levels = []faketerdut.Level{{TimeoutSeconds: 60, Targets: []faketerdut.Target{{Kind: "oncall"}}}}
	})
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusBadRequest})
	f.Ensure(v1alpha1.ReasonRejected, put)
	f.Delete(applied)
	f.Ensure(applied, put)
	f.Delete(applied, put)
}

func TestTheOrderOfTargetsMeansNothingAndATopicIsNeverShown(t *testing.T) {
	onCall, ada := terdut.Target{Kind: terdut.TargetOnCall}, terdut.Target{Kind: terdut.TargetUser, UserID: 1}
	ladder := func(topic string, targets ...terdut.Target) terdut.Escalation {
		return terdut.Escalation{FallbackTopic: topic, Levels: []terdut.Level{{TimeoutSeconds: 300, Targets: targets}}}
	}
	servicetest.Equal(t, "another order", compare(ladder("a", onCall, ada, ada), ladder("a", ada, onCall)).String(), "")
	servicetest.Equal(t, "another ladder", compare(ladder("a", onCall), ladder("b", ada, onCall)).String(),
		`fallbackTopic: another in Terdut; levels[0].targets: "oncall" in Terdut, "oncall, user 1" wanted`)
}

func TestNextOnCallFollowsTheScheduleWithoutCountingAsDrift(t *testing.T) {
	f := newFixture(t)
	f.Object.Spec.Levels[0].Targets = []v1alpha1.Target{{Type: v1alpha1.TargetNextOnCall}}
	f.Terdut.Edit(func(s *faketerdut.State) {
		for i, user := range []int64{1, 1, 3, 2} {
			s.Team("payments").Schedule = append(s.Team("payments").Schedule, faketerdut.Shift{Date: f.Now.UTC().AddDate(0, 0, i).Format(time.DateOnly), UserID: user})
		}
	})
	for day, c := range []struct {
		target faketerdut.Target
		writes []string
	}{
		{faketerdut.Target{Kind: "user", UserID: 3}, []string{put}},
		{faketerdut.Target{Kind: "user", UserID: 3}, nil},
		{faketerdut.Target{Kind: "user", UserID: 2}, []string{put}},
		{faketerdut.Target{Kind: "oncall"}, []string{put}},
	} {
		f.Ensure(applied, c.writes...)
		servicetest.Equal(t, fmt.Sprint("day ", day), f.Payments().Escalation.Levels[0].Targets, []faketerdut.Target{c.target})
		servicetest.Equal(t, "drift", strings.Contains(fmt.Sprint(f.Events), "DriftRepaired"), false)
		servicetest.Equal(t, "the next look", f.Result.RequeueAt.UTC().Format(time.DateTime), f.Now.UTC().AddDate(0, 0, 1).Format(time.DateOnly)+" 00:00:00")
		f.Wait(24 * time.Hour)
	}
}

func TestALadderThatAnEarlierReleaseOnlyLookedAtOrLostAWriteToIsNotItsOwn(t *testing.T) {
	for name, c := range map[string]struct {
		stored  func(applied string) *v1alpha1.AppliedEscalation
		deletes []string
	}{
		"looked at": {func(string) *v1alpha1.AppliedEscalation { return nil }, nil},
		"lost":      {func(string) *v1alpha1.AppliedEscalation { return &v1alpha1.AppliedEscalation{Pending: "another"} }, nil},
		"landed":    {func(digest string) *v1alpha1.AppliedEscalation { return &v1alpha1.AppliedEscalation{Pending: digest} }, []string{put}},
		"applied":   {func(string) *v1alpha1.AppliedEscalation { return &v1alpha1.AppliedEscalation{Digest: "any"} }, []string{put}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Ensure(applied, put)
			f.Object.Status.LastApplied = c.stored(f.Object.Status.LastApplied.Digest)
			Migrate(f.Object)
			f.Delete(applied, c.deletes...)
		})
	}
}

func TestALadderThatTerdutDoesNotHoldIsNotActive(t *testing.T) {
	f := newFixture(t)
	f.Object.Spec.Levels[0].Targets = f.Object.Spec.Levels[0].Targets[:1]
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusBadRequest})
	f.Ensure(v1alpha1.ReasonRejected, put)
	servicetest.Says(t, f.Result.Active.Message, "Cannot tell")
	f.Ensure(applied, put)
	servicetest.Equal(t, "Active", f.Result.Active.Reason, v1alpha1.ReasonActive)
}
