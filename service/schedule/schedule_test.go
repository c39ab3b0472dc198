package schedule

import (
	"fmt"
	"net/http"
	"slices"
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
	post    = "POST /api/teams/1/schedule"
)

type fixture struct {
	*servicetest.Fixture[*v1alpha1.TerdutSchedule]
}

// newFixture has six days of two-day shifts, from today.
func newFixture(t *testing.T, users ...v1alpha1.Name) fixture {
	obj := &v1alpha1.TerdutSchedule{Spec: v1alpha1.TerdutScheduleSpec{Users: users, ShiftDays: 2, HorizonDays: 6}}
	f := fixture{servicetest.New(t, Service{}, obj, &obj.Status.ManagedStatus)}
	// Far enough from midnight for the few seconds that the tests let pass.
	if f.Now.UTC().Hour() == 23 {
		f.Wait(-time.Hour)
	}
	obj.Spec.StartDate = f.date(0)
	return f
}

func (f fixture) date(ahead day) v1alpha1.Date { return v1alpha1.Date((dayOf(f.Now) + ahead).String()) }

// expectDays takes the first letter of each day's holder, and a dot for nobody.
func (f fixture) expectDays(want string) {
	f.Helper()
	state, got := f.Terdut.Snapshot(), []byte("......")
	for _, shift := range state.Team("payments").Schedule {
		d, _ := parseDay(v1alpha1.Date(shift.Date))
		holder := slices.IndexFunc(state.Users, func(u faketerdut.User) bool { return u.ID == shift.UserID })
		got[d-dayOf(f.Now)] = state.Users[holder].Username[0]
	}
	servicetest.Equal(f, "the days", string(got), want)
}

func TestALaterStartEmptiesNoDayAndAnEmptyOneIsNamed(t *testing.T) {
	f := newFixture(t, "ada", "grace")
	f.Ensure(applied, post, post)
	f.Object.Spec.StartDate = f.date(4)
	f.Ensure(applied)
	f.expectDays("aaggaa")
	servicetest.Equal(t, "Active", f.Result.Active.Reason, v1alpha1.ReasonActive)

	f.Terdut.Edit(func(s *faketerdut.State) { s.Teams[0].Schedule = slices.Delete(s.Teams[0].Schedule, 2, 3) })
	f.Ensure(applied)
	servicetest.Equal(t, "Active", f.Result.Active.Message, "Nobody is on call on "+string(f.date(2)))

	f.Object.Spec.Users, f.Object.Spec.StartDate = []v1alpha1.Name{"linus", "grace", "ada"}, f.date(0)
	f.Ensure(applied, post, post)
	f.expectDays("alggaa")
}

func TestASubstituteGivesTodayBack(t *testing.T) {
	for name, arrive := range map[string]func(fixture){
		"the user is made": func(f fixture) {
			f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users, faketerdut.User{Username: "lnius"}) })
		},
		"the name is corrected": func(f fixture) { f.Object.Spec.Users[0] = "linus" },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "lnius", "grace")
			f.Ensure(v1alpha1.ReasonMissingUsers, post)
			arrive(f)
			f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, Status: http.StatusBadRequest})
			f.Ensure(v1alpha1.ReasonRejected, post)
			f.Restart()
			f.Ensure(applied, post)
			f.expectDays("llggll")

			slices.Reverse(f.Object.Spec.Users)
			f.Ensure(applied, post, post)
			f.expectDays("lgllgg")
		})
	}
}

func TestNobodyOfAnotherLetterCaseTakesAUsersDays(t *testing.T) {
	f := newFixture(t, "ada", "grace")
	f.Ensure(applied, post, post)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users[1:], faketerdut.User{Username: "Ada"}) })
	f.Ensure(v1alpha1.ReasonMissingUsers, post)
	f.Ensure(v1alpha1.ReasonMissingUsers)
	f.expectDays("gggggg")
}

func TestDaysThatLandLateAreNoSwaps(t *testing.T) {
	f := newFixture(t, "ada")
	f.Ensure(applied, post)
	f.Object.Spec.Users = []v1alpha1.Name{"ada", "grace"}
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, Status: http.StatusGatewayTimeout})
	f.Ensure(v1alpha1.ReasonServerError, post)
	f.Object.Spec.Users = []v1alpha1.Name{"ada"}
	f.Ensure(applied)

	f.Terdut.Edit(func(s *faketerdut.State) { s.Teams[0].Schedule[2].UserID = s.User("grace").ID })
	f.Wait(2 * terdut.RequestTimeout)
	f.Ensure(applied, post)
	f.expectDays("aaaaaa")
}

func TestManyEditsThatFailLeaveAHistoryThatFits(t *testing.T) {
	f := newFixture(t, "ada")
	f.Object.Spec.ShiftDays, f.Object.Spec.HorizonDays = 1, 366
	var people []v1alpha1.Name
	f.Terdut.Edit(func(s *faketerdut.State) {
		for _, letter := range "bcdefhijkmnop" {
			people, s.Users = append(people, v1alpha1.Name(letter)), append(s.Users, faketerdut.User{Username: string(letter)})
		}
	})
	comeBack := f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Status: http.StatusInternalServerError})
	for i := range people {
		f.Object.Spec.Users = slices.Concat(people[i:], people[:i])
		f.Ensure(v1alpha1.ReasonServerError, post)
	}
	if pending := len(f.Object.Status.LastApplied.Pending); pending > 4000 {
		t.Errorf("%d pending shifts are more than the schema takes", pending)
	}
	comeBack()
	f.Ensure(applied, slices.Repeat([]string{post}, len(people))...)
}

// fillByHand takes the first letter of each day's holder, from today on.
func (f fixture) fillByHand(letters string) {
	f.Terdut.Edit(func(s *faketerdut.State) {
		for i, letter := range letters {
			shift := faketerdut.Shift{Date: string(f.date(day(i))), UserID: int64(strings.IndexRune("agl", letter) + 1)}
			s.Teams[0].Schedule = append(s.Teams[0].Schedule, shift)
		}
	})
}

// deleteObject expects that the object's deletion clears these days, counted from today.
func (f fixture) deleteObject(days ...int) {
	f.Helper()
	f.ExtendRecord, f.AnyOrder = ExtendRecord, true
	var writes []string
	shifts := f.Payments().Schedule
	slices.SortFunc(shifts, func(a, b faketerdut.Shift) int { return strings.Compare(a.Date, b.Date) })
	for _, d := range days {
		writes = append(writes, fmt.Sprint("DELETE /api/teams/1/schedule/", shifts[d].ID))
	}
	f.Delete(applied, writes...)
}

func TestOnlyDaysThatWereWrittenAreCleared(t *testing.T) {
	t.Run("nothing was written", func(t *testing.T) {
		f := newFixture(t, "ada", "grace")
		f.fillByHand("aaglaa")
		f.Ensure(applied)
		f.Ensure(applied)
		f.deleteObject()
		f.expectDays("aaglaa")
	})
	t.Run("empty days were filled", func(t *testing.T) {
		f := newFixture(t, "ada", "grace")
		f.fillByHand("aag")
		f.Ensure(applied, post, post)
		f.Restart()
		f.Ensure(applied)
		f.deleteObject(3, 4, 5)
		f.expectDays("aag...")
	})
	t.Run("an edit moved some", func(t *testing.T) {
		f := newFixture(t, "ada", "grace")
		f.fillByHand("aaggaa")
		f.Ensure(applied)
		f.Object.Spec.Users[1] = "linus"
		f.Ensure(applied, post)
		f.deleteObject(2, 3)
		f.expectDays("aa..aa")
	})
	t.Run("the horizon is shortened", func(t *testing.T) {
		f := newFixture(t, "ada", "grace")
		f.fillByHand("aaggaa")
		f.Ensure(applied)
		f.Object.Spec.HorizonDays = 2
		f.Ensure(applied)
		f.expectDays("aaggaa")
	})
	t.Run("someone who has left holds a day beyond the horizon", func(t *testing.T) {
		f := newFixture(t, "linus")
		f.Object.Spec.StartDate, f.Object.Spec.HorizonDays = f.date(-9), 2
		f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(-4), Users: []v1alpha1.Name{"ada"}}}
		f.fillByHand("aallll")
		f.Ensure(applied)
		f.expectDays("aallll")
	})
	t.Run("a status without the field counts all as written", func(t *testing.T) {
		f := newFixture(t, "ada", "grace")
		f.fillByHand("aaggaa")
		f.Ensure(applied)
		f.Object.Status.LastApplied.Unwritten, f.Object.Status.LastApplied.ShiftDays = nil, 0
		f.Ensure(applied)
		f.deleteObject(1, 2, 3, 4, 5)
		f.expectDays("a.....")
	})
}
