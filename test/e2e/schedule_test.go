package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const assignDays = "POST " + scheduleRoute

// rota gives who holds each of the days in the team payments, counted from today, with "-" for nobody.
func (b *backend) rota(from, to int) []string {
	state := b.Snapshot()
	return holders(state, payments(state).Schedule, from, to)
}

func holders(state faketerdut.State, shifts []faketerdut.Shift, from, to int) []string {
	names := slices.Repeat([]string{"-"}, to-from+1)
	for i := range names {
		if held := slices.IndexFunc(shifts, func(shift faketerdut.Shift) bool { return shift.Date == day(from+i) }); held >= 0 {
			names[i] = username(state, shifts[held].UserID)
		}
	}
	return names
}

// expectRota checks the days from today on, given as "ada ada grace -".
func (b *backend) expectRota(want string) {
	b.w.t.Helper()
	names := strings.Fields(want)
	equal(b.w.t, "the schedule from today", b.rota(0, len(names)-1), names)
}

// swap gives someone a day of the team payments by hand.
func (b *backend) swap(offset int, name string) {
	b.Edit(func(s *faketerdut.State) {
		team := payments(*s)
		others := slices.DeleteFunc(team.Schedule, func(shift faketerdut.Shift) bool { return shift.Date == day(offset) })
		team.Schedule = append(slices.Clip(others), faketerdut.Shift{Date: day(offset), UserID: s.User(name).ID})
	})
}

// shortRotation has shifts of two days, and fills six.
func (w *world) shortRotation(usernames ...v1alpha1.Name) *v1alpha1.TerdutSchedule {
	schedule := w.schedule("payments", "rotation", usernames...)
	schedule.Spec.ShiftDays, schedule.Spec.HorizonDays = 2, 6
	return schedule
}

func override(username v1alpha1.Name, from, to int) v1alpha1.Override {
	return v1alpha1.Override{Username: username, From: v1alpha1.Date(day(from)), To: v1alpha1.Date(day(to))}
}

func TestARotationIsFilledWithOnePostForEachUserAndKubectlShowsWhoIsOnCall(t *testing.T) {
	w := newWorld(t, withoutOperator, withoutDriftChecks, withUsers("ada", "grace", "linus"))
	// The operator lives where it is another day than in UTC.
	zone := "Etc/GMT+12"
	if time.Now().UTC().Hour() >= 11 {
		zone = "Etc/GMT-14"
	}
	w.startOperatorWith(sandbox.Command{Env: []string{"TZ=" + zone}})
	w.readyTeam("payments")
	w.terdut.swap(-1, "linus")

	schedule := w.schedule("payments", "weekly", "ada", "grace", "linus")
	schedule.Spec.StartDate = v1alpha1.Date(day(-10))
	w.apply(schedule)

	w.terdut.expectRoutes(assignDays, assignDays, assignDays)
	week := func(name string) []string { return slices.Repeat([]string{name}, 7) }
	rotation := slices.Repeat(slices.Concat(week("ada"), week("grace"), week("linus")), 4)
	equal(t, "the past", w.terdut.rota(-3, -1), []string{"-", "-", "linus"})
	equal(t, "the next sixty days", w.terdut.rota(0, 59), rotation[10:70])
	equal(t, "the day after", w.terdut.rota(60, 60), []string{"-"})
	equal(t, "status.filledUntil", schedule.Status.FilledUntil, day(59))

	table, err := cluster.Kubectl(t.Context(), "", "get", "terdutschedules", "--namespace", w.namespace)
	must(t, err)
	heading, row, _ := strings.Cut(table, "\n")
	equal(t, "the heading", strings.Fields(heading), strings.Fields("NAME READY REASON ACTIVE ON-CALL NEXT FROM AGE"))
	equal(t, "the row", strings.Fields(row)[:7], []string{"weekly", "True", "Applied", "True", "grace", "linus", day(4)})
}

func TestOverridesWinEvenTodayAndGiveTheirDaysBack(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace", "linus"))
	w.readyTeam("payments")
	schedule := w.shortRotation("ada", "grace")
	setOverrides := func(overrides ...v1alpha1.Override) {
		t.Helper()
		w.edit(schedule, func() { schedule.Spec.Overrides = overrides })
		w.awaitReady(schedule)
	}
	w.apply(schedule)
	w.terdut.expectRota("ada ada grace grace ada ada -")
	w.terdut.takeWrites()

	setOverrides(override("linus", 1, 4), override("ada", 3, 3), override("long-gone", -9, -2))
	w.terdut.expectRota("ada linus linus ada linus ada -")
	w.terdut.expectRoutes(assignDays, assignDays)

	setOverrides(override("linus", -2, 0))
	w.terdut.expectRota("linus ada grace grace ada ada -")
	equal(t, "the past", w.terdut.rota(-2, -1), []string{"-", "-"})
	equal(t, "status.onCall", schedule.Status.OnCall, "linus")
	w.terdut.takeWrites()

	// Nobody is relieved in the middle of a day, unless an override says so.
	setOverrides()
	w.terdut.expectWrites()
}

func TestASwapMadeInTerdutIsKeptUntilSomethingOutranksIt(t *testing.T) {
	w := newWorld(t, withUsers("ada", "grace", "linus", "ken"))
	w.readyTeam("payments")
	schedule := w.shortRotation("ada", "grace", "linus")
	change := func(edit func(), want string) {
		t.Helper()
		w.edit(schedule, edit)
		w.awaitReady(schedule)
		w.terdut.expectRota(want)
	}
	w.apply(schedule)
	w.terdut.takeWrites()

	w.terdut.Edit(func(s *faketerdut.State) { s.User("ken").NtfyTopic = "" })
	w.terdut.swap(1, "linus")
	w.terdut.swap(3, "ken")
	w.terdut.swap(4, "ada")
	w.terdut.swap(5, "ken")
	w.awaitReason(schedule, v1alpha1.ReasonApplied, "4 swapped")
	equal(t, "status.keptDays", schedule.Status.KeptDays, []v1alpha1.Shift{
		{Username: "linus", From: day(1), To: day(1)}, {Username: "ken", From: day(3), To: day(3)},
		{Username: "ada", From: day(4), To: day(4)}, {Username: "ken", From: day(5), To: day(5)},
	})
	equal(t, "who is next, and from when", []string{schedule.Status.Next, schedule.Status.NextFrom}, []string{"linus", day(1)})
	w.awaitInactive("Inactive users: [ken]", schedule)

	w.restartOperator()
	w.terdut.awaitReads(scheduleRoute, 2)
	w.terdut.expectWrites()

	// Whoever leaves the rotation also leaves the days that they had swapped into.
	change(func() { schedule.Spec.Users = []v1alpha1.Name{"ada", "grace"} }, "ada ada grace ken ada ken")
	change(func() { schedule.Spec.Overrides = []v1alpha1.Override{override("linus", 3, 3)} }, "ada ada grace linus ada ken")

	// Ada's swap stays although the rotation has come to agree with it, since the schedule never wrote that day.
	w.remove(schedule)
	w.terdut.expectRota("ada - - - ada ken")
}

func TestUnderRevertASwapIsUndoneButNotInTheMiddleOfADay(t *testing.T) {
	w := newWorld(t, withUsers("ada", "grace", "linus"))
	w.readyTeam("payments")
	schedule := w.shortRotation("ada", "grace")
	schedule.Spec.SwapPolicy = v1alpha1.SwapRevert
	w.apply(schedule)
	w.terdut.takeWrites()

	w.terdut.swap(0, "linus")
	w.terdut.swap(2, "linus")
	w.awaitEvent(schedule, "DriftRepaired", "grace", day(2))
	w.terdut.expectRota("linus ada grace grace ada ada")
	w.await(schedule, "to show who really is on call", func() bool { return schedule.Status.OnCall == "linus" })
	w.terdut.awaitReads(scheduleRoute, 2)
	w.terdut.expectRoutes(assignDays)
}

func TestAMissingUsersDaysGoToTheNextPersonAndComeBack(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada", "linus"))
	w.readyTeam("payments")
	schedule := w.shortRotation("ada", "grace", "linus")
	w.create(schedule)
	w.awaitReason(schedule, v1alpha1.ReasonMissingUsers, "[grace]", "next person")
	w.terdut.expectRota("ada ada linus linus linus linus")
	w.terdut.takeWrites()

	w.apply(w.user("grace"))
	w.awaitReady(schedule)
	w.terdut.expectRota("ada ada grace grace linus linus")
	w.terdut.expectRoutes("POST "+usersRoute, "PUT "+usersRoute+"/{id}/notify", assignDays)
}

func TestTheServerWideScheduleWorksOnAServerFromBeforeTeams(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withProfile(faketerdut.BeforeTeams), withUsers("ada"))
	serverWide := func() string {
		state := w.terdut.Snapshot()
		return strings.Join(holders(state, state.Schedule, 0, 3), " ")
	}
	w.apply(w.user("grace"))
	w.terdut.takeWrites()
	team, schedule := w.team("payments"), w.shortRotation("ada", "grace")
	schedule.Spec.TeamRef, schedule.Spec.ServerRef, schedule.Spec.HorizonDays = nil, new(w.terdut.ref()), 3

	w.create(team, schedule)
	w.awaitReason(team, v1alpha1.ReasonUnsupported, teamsRoute)
	w.awaitReady(schedule)
	w.awaitActive(schedule)
	equal(t, "the schedule", serverWide(), "ada ada grace -")
	w.terdut.expectWrites("POST /api/schedule", "POST /api/schedule")

	w.remove(team, schedule)
	equal(t, "the schedule", serverWide(), "ada - - -")
}

func TestWhatNeedsAnAbsentRouteIsUnsupportedAndTheRestWorks(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withProfile(faketerdut.SwitchesOnly), withUsers("ada"))
	team := w.team("payments")
	team.Spec.TeamID = w.terdut.addTeam("payments")
	rule, schedule, source := w.escalationRule("payments", "ladder", "ada"), w.shortRotation("ada"), w.alertSource("payments", "prometheus")
	serverWide := w.schedule("", "server-wide", "ada")
	serverWide.Spec.TeamRef, serverWide.Spec.ServerRef = nil, new(w.terdut.ref())

	w.create(rule, schedule, source)
	w.apply(team, serverWide, w.deadmanSwitch("payments", "watchdog"))
	w.awaitReason(rule, v1alpha1.ReasonUnsupported, escalationRoute)
	w.awaitReason(schedule, v1alpha1.ReasonUnsupported, scheduleRoute)
	w.awaitReason(source, v1alpha1.ReasonUnsupported, integrationsRoute)
	equal(t, "Active", condition(schedule, v1alpha1.ConditionActive).Status, "Unknown")

	w.remove(rule, schedule, source)
	w.terdut.expectRoutes("POST /api/schedule", "POST "+switchesRoute)
}
