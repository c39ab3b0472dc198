package deadman

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

const (
	applied = v1alpha1.ReasonApplied
	post    = "POST /api/teams/1/deadman/switches"
	put     = "PUT /api/teams/1/deadman/switches/1"
	probe   = "PUT /api/teams/1/deadman/switches/3"
	remove  = "DELETE /api/teams/1/deadman/switches/"
)

type fixture struct {
	*servicetest.Fixture[*v1alpha1.TerdutDeadmanSwitch]
}

func newFixture(t *testing.T) fixture {
	obj := watchdog()
	return fixture{servicetest.New(t, Service{}, obj, &obj.Status.ManagedStatus)}
}

func (f fixture) pauseFor(d time.Duration) {
	f.Object.Spec.PauseUntil = v1alpha1.Timestamp(f.Now.Add(d).Format(time.RFC3339Nano))
}

func (f fixture) edit(change func(*faketerdut.Team)) {
	f.Terdut.Edit(func(s *faketerdut.State) { change(s.Team("payments")) })
}

// withCutList gives a fixture whose Terdut lists only one switch. A switch that was made by hand takes that place, so
// the list never shows the object's own.
func withCutList(t *testing.T) fixture {
	f := newFixture(t)
	f.edit(func(team *faketerdut.Team) { team.Switches = []faketerdut.Switch{{Name: "by hand"}} })
	f.Terdut.SetQuirks(faketerdut.Quirks{MaxRows: 1})
	return f
}

func TestARunningPauseIsQuietUntilItsEndWhateverHappensToTheObject(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(fixture)
		writes []string
		left   time.Duration
	}{
		"nothing":           {func(fixture) {}, nil, time.Hour},
		"an extension":      {func(f fixture) { f.pauseFor(3 * time.Hour) }, []string{put}, 3 * time.Hour},
		"a shortening":      {func(f fixture) { f.pauseFor(time.Minute) }, []string{put}, time.Minute},
		"a shorter timeout": {func(f fixture) { f.Object.Spec.Timeout = "1m" }, nil, time.Hour},
		"a restore":         {func(f fixture) { f.Object.Status = v1alpha1.TerdutDeadmanSwitchStatus{} }, nil, time.Hour},
		"a restore with a long extension": {func(f fixture) {
			f.Object.Status = v1alpha1.TerdutDeadmanSwitchStatus{}
			f.pauseFor(5 * time.Hour)
		}, []string{put}, 5 * time.Hour},
		"a restore with a short extension": {func(f fixture) {
			f.Object.Status = v1alpha1.TerdutDeadmanSwitchStatus{}
			f.pauseFor(3 * time.Hour)
		}, []string{put}, 3 * time.Hour},
		"the same, where alerts cannot be read": {func(f fixture) {
			f.Terdut.Inject(faketerdut.Fault{Route: "/api/alerts", Status: http.StatusForbidden})
			f.Object.Status = v1alpha1.TerdutDeadmanSwitchStatus{}
			f.pauseFor(3 * time.Hour)
		}, []string{put}, 3 * time.Hour},
		"an extension of a backup from before the pause": {func(f fixture) {
			f.Object.Status.LastApplied.TimeoutSeconds, f.Object.Status.LastApplied.Pause = 900, v1alpha1.AppliedPause{}
			f.pauseFor(3 * time.Hour)
		}, []string{put}, 3 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.pauseFor(4 * time.Hour)
			f.Ensure(applied, post)
			f.lastBeat(f.Now.Add(-10 * time.Minute))

			f.Wait(3 * time.Hour)
			c.happen(f)
			f.Ensure(applied, c.writes...)
			f.Wait(c.left - time.Second)
			f.Ensure(applied)
			servicetest.Equal(t, "the incidents", f.Terdut.Snapshot().Incidents, nil)

			f.Wait(time.Second)
			f.Ensure(applied, put)
			servicetest.Equal(t, "the incidents after the pause", len(f.Terdut.Snapshot().Incidents), 1)
		})
	}
}

func TestAPauseIsShownOnlyOnceReadBackAndIsNotSentTwice(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, post)
	f.pauseFor(time.Hour)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusBadRequest})
	f.Ensure(v1alpha1.ReasonRejected, put)
	servicetest.Equal(t, "the pause shown", f.Object.Status.LastApplied.Pause, v1alpha1.AppliedPause{})

	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Drop: true})
	f.Ensure(v1alpha1.ReasonUnreachable, put)
	f.Wait(time.Minute)
	f.Ensure(applied)
	servicetest.Equal(t, "the seconds of the pause", f.Object.Status.LastApplied.Pause.Seconds, 3600)
}

func TestACutListCostsOneSpareAndBothGoWithTheObject(t *testing.T) {
	f := withCutList(t)
	f.Ensure(applied, post)
	f.Ensure(v1alpha1.ReasonNotListed, post)
	f.Restart()
	f.Wait(time.Hour)
	f.Ensure(v1alpha1.ReasonNotListed, probe)
	servicetest.Says(t, f.Message, "cut its lists short")
	f.Delete(applied, remove+"3", remove+"2")
}

func TestASwitchThatIsNotListedIsMadeAgainOnceTerdutSaysThatItIsGone(t *testing.T) {
	f := withCutList(t)
	f.Ensure(applied, post)
	f.Ensure(v1alpha1.ReasonNotListed, post)

	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusNotFound, Body: "a proxy's"})
	f.Ensure(v1alpha1.ReasonNotListed, probe)

	f.Terdut.SetQuirks(faketerdut.Quirks{})
	f.edit(func(team *faketerdut.Team) { team.Switches = team.Switches[:1] })
	f.Ensure(applied, probe, post)
	servicetest.Equal(t, "status.unlisted", len(f.Object.Status.Unlisted), 0)
}

func TestAServerThatDeniesWhatItHasMadeGetsNoEndlessCopies(t *testing.T) {
	f := withCutList(t)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Status: http.StatusNotFound, Body: `{"error":"no such switch"}`})
	f.Ensure(applied, post)
	f.Ensure(v1alpha1.ReasonNotListed, post)
	for id := 3; id <= 10; id++ {
		f.Ensure(v1alpha1.ReasonNotListed, fmt.Sprint("PUT /api/teams/1/deadman/switches/", id), post)
	}
	f.Ensure(v1alpha1.ReasonNotListed)
}

func TestASwitchThatIsNotListedIsDeletedByItsID(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, post)
	f.edit(func(team *faketerdut.Team) { team.Switches = nil })
	f.Delete(applied, remove+"1")
}

func TestATeamThatTheKeyCannotSeeIsNotGone(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, post)
	f.edit(func(team *faketerdut.Team) { team.Hidden = true })
	f.Delete(v1alpha1.ReasonNotListed)
	f.Terdut.Reset()
	f.Delete(applied)
}

func TestACreateThatLandsAfterItsRetryIsWarnedOfOnce(t *testing.T) {
	f := newFixture(t)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, Status: http.StatusGatewayTimeout})
	f.Ensure(v1alpha1.ReasonServerError, post)
	f.Ensure(v1alpha1.ReasonServerError)
	f.Wait(2 * terdut.RequestTimeout)
	f.Ensure(applied, post)

	f.edit(func(team *faketerdut.Team) {
		team.Switches = append(team.Switches, faketerdut.Switch{Name: team.Switches[0].Name})
	})
	f.Ensure(applied)
	servicetest.Equal(t, "the events", f.Events, []string{
		`Duplicate: Terdut has 2 of switch "monitoring/prometheus"; the one with id 1 is managed, and the others are left alone`,
	})
	f.Restart()
	f.Ensure(applied)
	servicetest.Equal(t, "the events after a restart", f.Events, nil)
}

func TestACreateWhoseReplyIsLostIsFoundByTheNameThatItWasSentWith(t *testing.T) {
	f := newFixture(t)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, Drop: true})
	f.Ensure(v1alpha1.ReasonUnreachable, post)
	f.Object.Spec.Name = "renamed"
	f.Ensure(applied, put)
}

func TestACreateThatACrashCutOffIsFoundWhateverTheSpecSaysByThen(t *testing.T) {
	for name, then := range map[string]func(fixture){
		"reconciled": func(f fixture) { f.Ensure(applied, put) },
		"deleted":    func(f fixture) { f.Delete(applied, remove+"1") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Ensure(applied, post)
			f.Crash()
			f.Object.Spec.Name, f.Object.Spec.Timeout = "renamed", "1m"
			then(f)
		})
	}
}

func TestASwitchMadeByHandIsDeletedOnlyOnceAWriteHasLanded(t *testing.T) {
	for name, c := range map[string]struct {
		fault   faketerdut.Fault
		reason  string
		deletes []string
	}{
		"refused":            {faketerdut.Fault{Status: http.StatusBadRequest}, v1alpha1.ReasonRejected, nil},
		"lost":               {faketerdut.Fault{Status: http.StatusBadGateway}, v1alpha1.ReasonServerError, nil},
		"its reply was lost": {faketerdut.Fault{Drop: true}, v1alpha1.ReasonUnreachable, []string{remove + "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.edit(func(team *faketerdut.Team) {
				team.Switches = []faketerdut.Switch{{Name: "monitoring/prometheus", Matcher: "by=hand", TimeoutSeconds: 60}}
			})
			c.fault.Method = http.MethodPut
			f.Terdut.Inject(c.fault)
			f.Ensure(c.reason, put)
			f.Crash()
			f.Delete(applied, c.deletes...)
		})
	}
}

func TestARefusedCreateLeavesNoRecord(t *testing.T) {
	f := newFixture(t)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Status: http.StatusForbidden, Body: `{"error":"no"}`})
	f.Ensure(v1alpha1.ReasonUnauthorized, post)
	servicetest.Equal(t, "the record", f.Object.Status.Remote, nil)
}

func TestAWakeUpSeesTheObjectsOwnWritesInAListThatIsStillFresh(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, post)
	f.Object.Spec.Timeout = "1m"
	f.Wake(applied, put)
	f.Wake(applied)
	servicetest.Equal(t, "the requests", len(f.Terdut.Requests()), 0)
}

func TestAHandEditBeforeTheReadBackIsRepaired(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, post)
	f.Object.Spec.Timeout = "1m"
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Hook: func() {
		f.edit(func(team *faketerdut.Team) { team.Switches[0].Severity = "info" })
	}})
	f.Ensure(applied, put, put)
}

func TestAFailedReadAfterAReplacementMakesNoThirdCopy(t *testing.T) {
	f := withCutList(t)
	f.Ensure(applied, post)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, Hook: func() {
		f.Terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: "/api/teams/1/deadman/switches", Times: 1, Status: http.StatusInternalServerError})
	}})
	f.Ensure(v1alpha1.ReasonServerError, post)
	f.Wait(time.Minute)
	f.Ensure(v1alpha1.ReasonNotListed, probe)
	f.Delete(applied, remove+"3", remove+"2")
}

func TestASwitchThatIsGoneNeedsNoBodyInItsNotFound(t *testing.T) {
	f := newFixture(t)
	f.Ensure(applied, post)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodDelete, Status: http.StatusNotFound})
	f.Delete(v1alpha1.ReasonUnsupported, remove+"1", remove+"1") // It is still listed.
	f.edit(func(team *faketerdut.Team) { team.Switches = nil })
	f.Restart()
	f.Delete(applied, remove+"1")
}

func TestASwitchThatAnEarlierReleaseOnlyFoundIsNotItsOwn(t *testing.T) {
	f := newFixture(t)
	f.adopt()
	f.Object.Status.LastApplied = nil
	Migrate(f.Object)
	f.Delete(applied)

	f.Ensure(applied)
	Migrate(f.Object)
	f.Delete(applied, remove+"1")
}

func TestAnUnlistedSwitchsIDThatHasBeenReusedIsNotWrittenTo(t *testing.T) {
	f := withCutList(t)
	f.Ensure(applied, post)
	f.Ensure(v1alpha1.ReasonNotListed, post)

	f.Terdut.SetQuirks(faketerdut.Quirks{})
	f.Wait(time.Minute)
	f.edit(func(team *faketerdut.Team) { team.Switches = []faketerdut.Switch{{ID: 3, Name: "another"}} })
	f.Ensure(applied, post)
}

func TestAPauseThatIsExtendedWithoutAStatusOutlastsAFailedWrite(t *testing.T) {
	f := newFixture(t)
	f.pauseFor(4 * time.Hour)
	f.Ensure(applied, post)
	f.Wait(3 * time.Hour)
	f.Object.Status = v1alpha1.TerdutDeadmanSwitchStatus{}
	f.pauseFor(3 * time.Hour)
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPut, Times: 1, Status: http.StatusBadRequest})
	f.Ensure(v1alpha1.ReasonRejected, put)
	f.Ensure(applied, put)
}
