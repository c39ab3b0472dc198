package escalation

import (
	"net/http"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

func adaOn(now time.Time) []faketerdut.Shift {
	return []faketerdut.Shift{{Date: now.UTC().Format(time.DateOnly), UserID: 1}}
}

func TestAStoredFallbackTopicThatNtfyRefusesIsReportedAndLeftAlone(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, put)
	f.Object.Spec.FallbackTopic = "night desk"
	f.Terdut.Edit(func(s *faketerdut.State) { s.Team("payments").Escalation.FallbackTopic = "night desk" })
	f.Ensure(applied)
	servicetest.Says(t, f.Result.Active.Message, "ntfy refuses the fallback topic")
}

func TestAServerWideHolderMayOrMayNotBePaged(t *testing.T) {
	f := newFixture(t)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Schedule = adaOn(f.Now) })
	f.Ensure(applied, put)
	servicetest.Equal(t, "the reason", f.Result.Active.Reason, v1alpha1.ReasonUnsupported)
}

func TestOneFailedReadOfTheScheduleChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.Interval = time.Hour
	f.Terdut.Edit(func(s *faketerdut.State) { s.Team("payments").Schedule = adaOn(f.Now) })
	f.Ensure(applied, put)
	f.Terdut.Inject(faketerdut.Fault{Route: "/api/teams/1/schedule", Status: http.StatusBadGateway})
	f.Ensure(applied)
	servicetest.Equal(t, "the reason", f.Result.Active.Reason, v1alpha1.ReasonActive)
}

func TestALadderThatPagesWhoeverIsOnCallIsNotActiveWhileTheyAreAway(t *testing.T) {
	f := newScheduled(t, level(v1alpha1.Target{Type: v1alpha1.TargetOnCall}))
	f.awayToday("ada")
	f.Ensure(applied, put)
	servicetest.Equal(t, "Active", f.Result.Active.Message, "ada is on call but is away")
}
