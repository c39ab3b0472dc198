package shifts

import (
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-ical"
)

func calendarOf(t *testing.T, manifest string, now time.Time) *ical.Calendar {
	t.Helper()
	calendar, err := ical.NewDecoder(strings.NewReader(report(t, read(t, manifest), nil, fortnight()).ICS(now))).Decode()
	equal(t, "the error", err, nil)
	return calendar
}

func rotaOf(owner string) string {
	return strings.NewReplacer("{name: payments, namespace: pay}", "{name: rota}", "teamRef: {name: payments}", owner).Replace(payments)
}

func TestSchedulesOfOneNameWithoutANamespaceHaveCalendarsOfTheirOwn(t *testing.T) {
	uids := map[string]bool{}
	for owner, want := range map[string]string{
		"teamRef: {name: payments}":               "rota (payments)",
		"teamRef: {name: search}":                 "rota (search)",
		"teamRef: {name: search, namespace: web}": "rota (web/search)",
		"serverRef: {name: search}":               "rota (server search)",
	} {
		calendar := calendarOf(t, rotaOf(owner), fortnight().Now)
		event := calendar.Events()[0]
		uid := event.Props.Get(ical.PropUID).Value
		equal(t, "the UID is another schedule's", uids[uid], false)
		uids[uid] = true
		equal(t, "the summary", event.Props.Get(ical.PropSummary).Value, "ada is on call for "+want)
		for _, property := range []string{ical.PropName, "X-WR-CALNAME"} {
			name, _ := calendar.Props.Text(property)
			equal(t, property, name, "On call: "+want)
		}
	}
}

// A new UID would double each event in the calendars that have imported it.
func TestAScheduleWithANamespaceKeepsItsReleasedUIDs(t *testing.T) {
	equal(t, "the UID", calendarOf(t, payments, fortnight().Now).Events()[0].Props.Get(ical.PropUID).Value, "2027-02-01-a9325dafc6185d33@terdut-operator")
}

func TestALaterCalendarSupersedesAnEarlierOne(t *testing.T) {
	sequence := func(now time.Time) int {
		property := calendarOf(t, payments, now).Events()[0].Props.Get(ical.PropSequence)
		equal(t, "there is a SEQUENCE", property != nil, true)
		number, err := property.Int()
		equal(t, "the error", err, nil)
		return number
	}
	now := fortnight().Now
	equal(t, "it grows", 0 < sequence(now) && sequence(now) < sequence(now.Add(time.Second)), true)
	equal(t, "it fits 32 bits in fifty years", sequence(now.AddDate(50, 0, 0)) < 1<<31, true)
}
