package schedule

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// swap gives a day to someone by hand.
func (f fixture) swap(ahead day, username string) {
	f.Terdut.Edit(func(s *faketerdut.State) {
		days := s.Team("payments").Schedule
		days[slices.IndexFunc(days, func(d faketerdut.Shift) bool { return d.Date == string(f.date(ahead)) })].UserID = s.User(username).ID
	})
}

func TestAReplacedLayerGivesNobodyADay(t *testing.T) {
	for name, from := range map[string]day{"long ago": -100, "from a day to come": 2} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "linus")
			spec := &f.Object.Spec
			spec.StartDate, spec.Layers = f.date(-200), []v1alpha1.Layer{{From: f.date(from), Users: []v1alpha1.Name{"ada"}}}
			spec.Away = []v1alpha1.Absence{{Username: "ada", From: f.date(3), To: f.date(4)}}
			if from < 0 {
				f.Ensure(applied, post)
				f.expectDays("aaaaaa")
			} else {
				f.Ensure(applied, post, post)
				f.expectDays("llaaaa")
			}
			servicetest.Says(t, f.Result.Active.Message, "ada is away on "+string(f.date(3)))
		})
	}
}

func TestSomeoneWhoLeavesKeepsNoSwapAfterTheirLastDay(t *testing.T) {
	f := newFixture(t, "ada", "grace", "linus")
	f.Ensure(applied, post, post, post)
	f.swap(1, "linus")
	f.swap(3, "linus")
	f.swap(5, "grace")
	f.Ensure(applied)
	f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(2), Users: []v1alpha1.Name{"grace", "ada"}}}
	f.Ensure(applied, post, post)
	f.expectDays("alggag")
}

func TestSomeoneWhoLeavesTodayFinishesTheDayAndIsNamed(t *testing.T) {
	f := newFixture(t, "linus")
	f.Object.Spec.StartDate = f.date(-9)
	f.Ensure(applied, post)
	f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(0), Users: []v1alpha1.Name{"ada"}}}
	f.Ensure(applied, post)
	f.expectDays("laaaaa")
	servicetest.Says(t, f.Result.Active.Message, "linus has left")

	f.Object.Spec.Layers[0].From = f.date(-1)
	f.Ensure(applied, post)
	f.expectDays("aaaaaa")
}

func TestWithoutARecordTheDaysOfAReplacedLayerAreNoSwaps(t *testing.T) {
	f := newFixture(t, "linus", "ada", "grace")
	f.Ensure(applied, post, post, post)
	f.swap(5, "ada")
	f.Object.Status = v1alpha1.TerdutScheduleStatus{}
	f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(2), Users: []v1alpha1.Name{"grace", "ada"}, ShiftDays: new(int64(7))}}
	f.Terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Times: 1, Status: http.StatusInternalServerError})
	f.Ensure(v1alpha1.ReasonServerError, post)
	f.Ensure(applied, post)
	f.expectDays("llggga")

	f.swap(2, "ada")
	f.Ensure(applied)
	servicetest.Equal(t, "the swaps, once there is a record", len(f.Object.Status.KeptDays), 2)
}

func TestTheDayOfADeletedUserIsRefilledThoughItsRowStays(t *testing.T) {
	for name, row := range map[string]string{
		"with no name":             `"username":""`,
		"with its name":            `"username":"bo"`,
		"with a name that is used": `"username":"ada"`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "ada")
			f.Object.Generation, f.Object.Spec.HorizonDays = 1, 1
			f.Ensure(applied, post)
			f.Terdut.Inject(faketerdut.Fault{
				Method: http.MethodGet, Route: "/api/teams/1/schedule", Times: 1, Status: http.StatusOK,
				Body: fmt.Sprintf(`[{"id":1,"date":%q,"user_id":99,%s}]`, f.date(0), row),
			})
			f.Ensure(applied, post)
		})
	}
}

func TestAnOverrideForSomeoneWhoIsAwayOrHasLeftIsNamed(t *testing.T) {
	for username, doubt := range map[v1alpha1.Name]string{"grace": "is away", "linus": "has left"} {
		f := newFixture(t, "linus")
		spec := &f.Object.Spec
		spec.Layers = []v1alpha1.Layer{{From: f.date(-9), Users: []v1alpha1.Name{"ada"}}}
		spec.Away = []v1alpha1.Absence{{Username: "grace", From: f.date(2), To: f.date(2)}}
		spec.Overrides = []v1alpha1.Override{{Username: username, From: f.date(2), To: f.date(2)}}
		f.Ensure(applied, post, post)
		servicetest.Equal(t, "Active", f.Result.Active.Message, fmt.Sprintf("%s %s, but overrides[0] gives them %s", username, doubt, f.date(2)))
	}
}

func TestAvailability(t *testing.T) {
	spec := v1alpha1.TerdutScheduleSpec{
		Users: names("abc"), StartDate: "2027-01-04", Layers: []v1alpha1.Layer{{From: "2027-02-01", Users: names("ab")}},
		Away: []v1alpha1.Absence{{Username: "a", From: "2027-02-02", To: "2027-02-02"}, {Username: "b", From: "2027-02-03", To: "2027-02-03"}},
	}
	now := time.Date(2027, 2, 2, 12, 0, 0, 0, time.UTC)
	today := Availability(spec, now, v1alpha1.Name.String)
	for username, want := range map[string]people.Unavailability{"a": people.Away, "b": "", "c": people.Left, "z": ""} {
		servicetest.Equal(t, username, today(username, now), want)
	}
	none := Availability(v1alpha1.TerdutScheduleSpec{}, now, v1alpha1.Name.String)
	servicetest.Equal(t, "with no schedule", none("a", now), people.Available)
}

func TestSomeoneWhoOnlyHelpedOutForAWhileHasNotLeft(t *testing.T) {
	f := newFixture(t, "ada")
	f.Object.Spec.StartDate = f.date(-30)
	f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(-20), To: f.date(-14), Users: []v1alpha1.Name{"grace"}}}
	f.Ensure(applied, post)
	f.swap(2, "grace")
	f.Ensure(applied)
	servicetest.Equal(t, "Active", f.Result.Active.Reason, v1alpha1.ReasonActive)
}

func TestOnlySomeoneWithADayToComeNeedsATopic(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(fixture)
		want string
	}{
		"a leaver after their last shift": {func(f fixture) {
			f.Object.Spec.Users, f.Object.Spec.StartDate = []v1alpha1.Name{"eve", "ada"}, f.date(-2)
			f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(2), Users: []v1alpha1.Name{"ada"}}}
		}, "Everyone here can be paged"},
		"a lead who is only away": {func(f fixture) {
			f.Object.Spec.Away = []v1alpha1.Absence{{Username: "eve", From: f.date(0), To: f.date(3)}}
		}, "Everyone here can be paged"},
		"a joiner beyond the horizon": {func(f fixture) {
			f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(30), Users: []v1alpha1.Name{"ada", "eve"}}}
		}, "Inactive users: [eve]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "ada")
			f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users, faketerdut.User{Username: "eve"}) })
			c.edit(f)
			f.Ensure(applied, post)
			servicetest.Equal(t, "Active", f.Result.Active.Message, c.want)
		})
	}
}
