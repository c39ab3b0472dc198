package shifts

import (
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-ical"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/load"
)

const payments = `apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: payments, namespace: pay}
spec:
  teamRef: {name: payments}
  users: [ada, grace]
  startDate: 2027-02-01
`

// fortnight starts on a Monday, which is also today.
func fortnight() Options {
	monday := time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)
	return Options{Now: monday.Add(time.Hour), From: monday, Days: 14}
}

func read(t *testing.T, text string) Manifests {
	t.Helper()
	manifests, err := loadFrom(t, "-", text)
	equal(t, "the error", err, nil)
	return manifests
}

func loadFrom(t *testing.T, path, stdin string) (Manifests, error) {
	files, err := load.Load(t.Context(), load.Options{Files: []string{path}, Stdin: strings.NewReader(stdin)})
	if err != nil {
		return nil, err
	}
	return Schedules(files.New)
}

func report(t *testing.T, manifests, old Manifests, options Options) Report {
	t.Helper()
	result, err := FromManifests(manifests, old, options)
	equal(t, "the error", err, nil)
	return result
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestTheTextSaysWhatDecidedEachShiftAndCountsTheDays(t *testing.T) {
	manifests := read(t, payments+`  layers: [{from: 2027-02-13, days: [Sat, Sun], users: ["b\eo"]}]
  away: [{username: Ada, from: 2027-02-02, to: 2027-02-02}]
  overrides: [{username: cy, from: 2027-02-07, to: 2027-02-07}]
`)
	equal(t, "the text", report(t, manifests, nil, fortnight()).Text(false), `pay/payments: 14 day(s)

FROM        TO          ON CALL  DECIDED BY
2027-02-01  2027-02-01  ada      users
2027-02-02  2027-02-02  grace    users, as ada is away
2027-02-03  2027-02-06  ada      users
2027-02-07  2027-02-07  cy       overrides[0]
2027-02-08  2027-02-12  grace    users
2027-02-13  2027-02-14  b\x1bo   layers[0]

PERSON  DAYS  WEEKEND DAYS
ada     5     1
b\x1bo  2     2
cy      1     1
grace   6     0
`)

	options := fortnight()
	options.User, options.Zone = "CY", time.FixedZone("PST", -8*60*60)
	_, shown, _ := strings.Cut(report(t, manifests, nil, options).Text(true), "DECIDED BY\n")
	equal(t, "one person's hand-overs", strings.Split(shown, "\n\n")[0],
		"2027-02-07  2027-02-07  cy       Sat 2027-02-06 16:00 PST  Sun 2027-02-07 16:00 PST  overrides[0]")
}

func TestAnEditListsTheDaysThatChangeHandsAndTodayStays(t *testing.T) {
	options := fortnight()
	options.Days = 3
	old := read(t, payments)
	equal(t, "a new order", report(t, read(t, strings.Replace(payments, "ada, grace", "grace, ada", 1)), old, options).ChangesText(),
		"pay/payments: 2 of 3 day(s) change hands, the first on 2027-02-02\n\nFROM        TO          WAS  NOW\n2027-02-02  2027-02-03  ada  grace\n")
	equal(t, "no edit", report(t, old, old, options).ChangesText(), "No day changes hands\n")
	equal(t, "a new schedule", report(t, old, Manifests{}, options).Schedules[0].Changes[0], Change{Date: "2027-02-01", Now: "ada"})
	equal(t, "a removed schedule", len(report(t, Manifests{}, old, options).Schedules[0].Uncovered), 3)
}

func TestFilesWorkAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(payments)
	equal(t, "the error", err, nil)
	asJSON, err := yaml.YAMLToJSON([]byte(payments))
	equal(t, "the error", err, nil)
	for name, text := range map[string]string{
		"a byte-order mark": "\ufeff" + payments,
		"CRLF":              strings.ReplaceAll("---\n"+payments+"---\n", "\n", "\r\n"),
		"UTF-16":            utf16,
		"other documents":   "---\n# nothing\n---\n- op: add\n---\nkind: Secret\nitems: 3\n---\n" + payments + "---\n",
		"kustomize's date":  strings.Replace(payments, "2027-02-01", `"2027-02-01T00:00:00Z"`, 1),
		"a List":            `{"kind": "List", "items": [` + string(asJSON) + `]}`,
	} {
		equal(t, name, report(t, read(t, text), nil, fortnight()).Text(false), report(t, read(t, payments), nil, fortnight()).Text(false))
	}
}

func TestBadInputNamesTheFileAndTheField(t *testing.T) {
	for text, want := range map[string]string{
		payments + "  layer: []\n":                                        `:8: TerdutSchedule pay/payments: spec.layer: unknown field; did you mean "layers"?`,
		payments + "  layers: [{from: 2027-01-01, users: [a], Days: []}]": "spec.layers[0].Days: unknown field",
		payments + "  layers: [{from: 2027-01-01, users: [a], days: []}]": "spec.layers[0].days",
		payments + "  layers: [{from: 2027-02-30, users: [a]}]":           "spec.layers[0].from",
		payments + "  layers: [{from: 2027-01-01, users: [' ']}]":         "spec.layers[0].users[0]",
		payments + "  away: [{from: 2027-01-01, to: 2027-01-02}]":         "spec.away[0].username",
		payments + "  shiftDays: 0":                                       "spec.shiftDays",
		payments + "  horizonDays: many":                                  "spec.horizonDays",
		payments + "  swapPolicy: keep":                                   "spec.swapPolicy",
		payments + "---\n" + payments:                                     "also in",
		payments + "\tusers: []":                                          "tab",
		payments + "  away: []\n  away: []":                               `:9: mapping key "away" already defined at line 8`,
		strings.Replace(payments, "v1alpha1", "v1", 1):                    "apiVersion",
	} {
		dir := t.TempDir()
		equal(t, "the error", os.WriteFile(filepath.Join(dir, "bad.yml"), []byte(text), 0o600), nil)
		if _, err := loadFrom(t, dir, ""); err == nil || !strings.Contains(err.Error(), "bad.yml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with the file and %q", err, want)
		}
	}
}

func TestAnotherParserReadsTheCalendarAndItsUIDsLast(t *testing.T) {
	name := "a,b;c\\d\nEND:VEVENT " + strings.Repeat("å", 80)
	events := func(text string, options Options) []ical.Event {
		ics := report(t, read(t, text), nil, options).ICS(options.Now)
		for line := range strings.SplitSeq(ics, "\r\n") {
			equal(t, "a line is short and whole", len(line) <= 75 && utf8.ValidString(line), true)
		}
		calendar, err := ical.NewDecoder(strings.NewReader(ics)).Decode()
		equal(t, "the error", err, nil)
		equal(t, "what the encoder finds missing", ical.NewEncoder(io.Discard).Encode(calendar), nil)
		return calendar.Events()
	}
	first := events(strings.Replace(payments, "[ada", "["+strconv.Quote(name), 1), fortnight())
	summary, _ := first[0].Props.Text(ical.PropSummary)
	end, _ := first[0].DateTimeEnd(nil)
	equal(t, "the first event", fmt.Sprint(summary, end), fmt.Sprint(name+" is on call for pay/payments", fortnight().From.AddDate(0, 0, 7)))

	later := fortnight()
	later.From = later.From.AddDate(0, 0, 3)
	uid := func(event ical.Event) string { return event.Props.Get(ical.PropUID).Value }
	second := events(payments, later)
	equal(t, "the UIDs, three days later and with another person", []string{uid(second[0]), uid(second[1])}, []string{uid(first[0]), uid(first[1])})
	equal(t, "two shifts share a UID", uid(first[0]) == uid(first[1]), false)
}

func TestTheServersOwnDaysAreShown(t *testing.T) {
	server := faketerdut.New(faketerdut.Options{APIKey: "key"})
	server.Edit(func(s *faketerdut.State) {
		s.Users = []faketerdut.User{{Username: "ada"}}
		s.Teams = []faketerdut.Team{{Name: "payments", Schedule: []faketerdut.Shift{{Date: "2027-01-31", UserID: 1}, {Date: "2027-02-01", UserID: 1}}}}
	})
	listener := httptest.NewServer(server)
	defer listener.Close()
	client, err := terdut.New(terdut.Config{Endpoint: listener.URL, APIKey: "key"})
	equal(t, "the error", err, nil)

	held, err := FromServer(t.Context(), client, "payments", fortnight())
	equal(t, "the error", err, nil)
	equal(t, "the people", held.Schedules[0].People, []Total{{Username: "ada", Days: 1}})
	equal(t, "the first empty day", held.Schedules[0].Uncovered[0], "2027-02-02")
	_, err = FromServer(t.Context(), client, "Payments", fortnight())
	equal(t, "another name", fmt.Sprint(err), `--team: the server lists no team named "Payments"`)
}

func TestWhatTheDaysDoNotShowIsNoted(t *testing.T) {
	const week = ", from: 2027-02-02, to: 2027-02-03}"
	for edit, want := range map[string]string{
		"away: [{username: grace, from: 2027-03-08, to: 2027-03-21}]":                          "days change hands after the range, the first on 2027-03-08; see them with --days 49",
		"away: [{username: grcae" + week + "]":                                                 "spec.away[0] names grcae, who is in no layer",
		"away: [{username: ada" + week + ", {username: grace" + week + "]":                     "ada is on call from 2027-02-02, but is away, as everyone is",
		"away: [{username: bo" + week + "]\n  layers: [{from: 2027-01-01, users: [bo]}]":       "bo is on call from 2027-02-02, but is away, as everyone is",
		"away: [{username: ada" + week + "]\n  overrides: [{username: ada" + week + "]":        "ada is on call from 2027-02-02, but is away",
		"overrides: [{username: ada" + week + "]\n  layers: [{from: 2027-01-01, users: [bo]}]": "ada is on call from 2027-02-02, but is only in a layer that has been replaced",
		"layers: [{from: 2027-02-01, days: [Mon, Tue, Wed, Thu, Fri], shiftDays: 1, users: [a, b, c, d, e, f, g]}]": "spec.layers[0] never gives a turn to f, g: " +
			"theirs always fall on days of the week that it does not decide. Use a layer with days and countOwnDays",
		"suspend: true": "it is suspended, so the operator writes none of this",
	} {
		equal(t, edit, report(t, read(t, payments+"  "+edit), read(t, payments), fortnight()).Schedules[0].Notes, []string{want})
	}
}

func TestARenamedScheduleMovesNoDay(t *testing.T) {
	renamed := read(t, strings.Replace(payments, "{name: payments, namespace", "{name: rota, namespace", 1))
	equal(t, "the text", report(t, renamed, read(t, payments), fortnight()).ChangesText(), "No day changes hands\n")
	moved := read(t, strings.Replace(payments, "namespace: pay", "namespace: billing", 1))
	equal(t, "in another namespace", report(t, moved, read(t, payments), fortnight()).ChangesText(), "No day changes hands\n")
}
