//go:build !race

package prove

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

var (
	seed = flag.Uint64("seed", 1, "the seed of the year")
	days = flag.Int("days", 400, "the length of the year")
)

// year is a company of five teams, and the operator that serves it.
type year struct {
	*world
	cluster *memcluster.Cluster
	random  *rand.Rand
	teams   []*team
	today   int
	hired   int

	// These begin at 00:30 on their first day, and end at that time on the day after their last.
	operatorAway, terdutDown period
	resetDay                 int
	// steadyFrom is the day from which one process runs to the end, so that a leak can show.
	steadyFrom int
	// changed has the teams to which something has happened today.
	changed map[*team]bool
	// repairs is the operator's count of drift repairs, as last seen.
	repairs float64
}

// TestAYear is not parallel, since it measures the heap.
func TestAYear(t *testing.T) {
	inMemory(t, func(t *testing.T) {
		y := newYear(t)
		var statusSizes, heaps []int
		var goroutines int
		for y.today = range *days {
			y.liveADay()
			statusSizes = append(statusSizes, y.statusSize())
			if y.today == y.steadyFrom+(*days-y.steadyFrom)/4 {
				goroutines = runtime.NumGoroutine()
			}
			if goroutines > 0 {
				heaps = append(heaps, heapInUse())
			}
		}
		early, late := slices.Max(statusSizes[:*days/4]), slices.Max(statusSizes[*days*3/4:])
		// A leak raises the least heap of a period. Buffers that happen to be in use on one day do not.
		grown := slices.Min(heaps[len(heaps)*3/4:]) - slices.Min(heaps[:len(heaps)/4])
		more := runtime.NumGoroutine() - goroutines
		t.Logf("statuses: at most %d bytes in the first quarter, %d in the last; heap: %+d KiB; goroutines: %+d", early, late, grown>>10, more)
		y.expect(late < early*11/10, "the statuses have grown from %d to %d bytes", early, late)
		// client-go remembers up to 4,096 events, which accounts for about 200 KiB of growth in this time.
		y.expect(grown < 512<<10 && more <= 0, "the heap has grown by %d KiB, and there are %d more goroutines", grown>>10, more)
	})
}

func newYear(t *testing.T) *year {
	cluster, random := memcluster.New(setDefaults), rand.New(rand.NewPCG(*seed, 0))
	// A swap or a reset at 00:30 is noticed by the check at 11:00, and all else must not need the resync.
	y := &year{world: newWorld(t, cluster.Config(), "year", 10*time.Hour), cluster: cluster, random: random, steadyFrom: *days * 6 / 10}
	y.faultAt, y.landed = func(write) fault { return "" }, func(write, []byte) {}
	someDay := func(tenth int) int { return *days*tenth/10 + random.IntN(*days/20) }
	away, down := someDay(1), someDay(4)
	y.operatorAway, y.terdutDown, y.resetDay = period{from: away, to: away + 6}, period{from: down, to: down}, someDay(5)

	y.put(y.server())
	for i, shiftDays := range []int{7, 7, 1, 3, 14} {
		team := &team{name: fmt.Sprint("team", i), shiftDays: shiftDays, swaps: map[int]string{}, pause: period{from: -9, to: -9}}
		team.lineUps = []lineUp{{0, []string{y.hire(team), y.hire(team), y.hire(team), y.hire(team)}}}
		team.lead, team.manager = y.hire(team), y.hire(team)
		if i == 1 {
			team.weekend = []string{y.hire(team), y.hire(team)}
		}
		y.teams = append(y.teams, team)
		y.put(team.manifests(0, "year"))
	}
	y.start(0)
	return y
}

func (y *year) hire(t *team) string {
	y.hired++
	t.members = append(t.members, fmt.Sprintf("person%03d", y.hired))
	return t.members[len(t.members)-1]
}

func (y *year) put(objects []*memcluster.Object) {
	for _, obj := range objects {
		err := y.cluster.Apply(obj)
		y.expect(err == nil, "applying %s: %v", obj.GetName(), err)
	}
}

func (y *year) expect(holds bool, format string, args ...any) {
	if y.t.Helper(); !holds {
		y.t.Fatalf("day %d, %s: %s\n\n%s\nTo repeat it: CGO_ENABLED=0 go -C test test ./prove -run TestAYear -seed %d -days %d",
			y.today, time.Now().UTC().Format("Mon 2006-01-02 15:04"), fmt.Sprintf(format, args...), y.takeJournal(), *seed, *days)
	}
}

func (y *year) until(sinceMidnight time.Duration) {
	time.Sleep(time.Until(midnight(y.today).Add(sinceMidnight)))
}

// cutOff says whether the operator cannot reach Terdut after 00:30 on a day.
func (y *year) cutOff(day int) bool { return y.operatorAway.has(day) || y.terdutDown.has(day) }

func (y *year) liveADay() {
	y.changed = map[*team]bool{}
	y.until(time.Minute)
	y.checkCalendars(!y.cutOff(y.today - 1))
	y.checkAlertsAt(14 * time.Minute)
	y.until(30 * time.Minute)
	y.befallTheCompany()
	for _, t := range y.teams {
		y.befall(t)
		if y.today == t.pause.to {
			y.beat(t, "Nightly") // The outage ends well before its pause, since Active lags by a resync interval.
		}
	}
	y.checkAlertsAt(44 * time.Minute)
	y.until(10*time.Hour + 58*time.Minute)
	y.checkCalendars(!y.cutOff(y.today))
	if !y.terdutDown.has(y.today) {
		y.checkPages()
	}
	y.checkAlertsAt(18*time.Hour + 14*time.Minute)
	y.checkAlertsAt(24*time.Hour - time.Second)
	y.checkWrites()
	y.terdut.ClearRequests()
	y.takeJournal()
}

func (y *year) befallTheCompany() {
	y.bringUp(terdut)
	switch {
	case y.today == y.operatorAway.from:
		y.restart(7 * 24 * time.Hour)
	case y.today == y.terdutDown.from:
		y.takeDown(terdut)
	case y.today == y.resetDay:
		y.note("the database is reset")
		y.terdut.Reset()
		for _, t := range y.teams {
			clear(t.swaps)
		}
	case y.today < y.steadyFrom && !y.cutOff(y.today) && y.random.IntN(15) == 0:
		y.restart(time.Minute) // It must cause no write, so the day stays one without a change.
	}
}

// befall may make one thing happen to a team. An edit concerns only days that the operator can still reach in time.
func (y *year) befall(t *team) {
	from := y.today + 1 + y.random.IntN(10)
	for y.cutOff(y.today) && y.cutOff(from-1) {
		from++
	}
	staying := slices.DeleteFunc(slices.Clone(t.latest().people), func(person string) bool { return !slices.Contains(t.lineUpOn(y.today).people, person) })
	person, inTouch := staying[y.random.IntN(len(staying))], !y.cutOff(y.today) && y.today != y.resetDay
	comesLater := func(p period) bool { return p.to >= y.today }
	mayChangeLineUp := t.latest().from < y.today

	switch roll := y.random.IntN(60); {
	case mayChangeLineUp && len(t.members) > len(t.staff()):
		y.letGo(t)
	case roll < 3 && !slices.ContainsFunc(t.away, comesLater):
		if roll == 0 && inTouch {
			from = y.today // They have fallen ill.
		}
		anyone := slices.Concat(t.weekend, staying, []string{t.lead})
		t.away = append(t.away, period{anyone[y.random.IntN(len(anyone))], from, from + y.random.IntN(14)})
	case roll == 3:
		t.overrides = append(t.overrides, period{person, from, from + y.random.IntN(3)})
	case roll == 4 && mayChangeLineUp && len(staying) < 5:
		t.lineUps = append(t.lineUps, lineUp{from, append(staying, y.hire(t))})
	case roll == 5 && mayChangeLineUp && len(staying) > 3 && !slices.ContainsFunc(slices.Concat(t.away, t.overrides), comesLater):
		t.lineUps = append(t.lineUps, lineUp{from, slices.DeleteFunc(staying, func(other string) bool { return other == person })})
	case roll == 6 && t.pause.to < y.today-1 && y.isCalm(from, from+4):
		t.pause = period{from: from, to: from + y.random.IntN(3)}
	case roll > 6 && roll < 10 && inTouch && person != t.onCall(from):
		y.swap(t, from, person)
	default:
		return
	}
	t.dropOverrides()
	t.dropSwaps()
	y.note("%s is now %+v", t.name, *t)
	y.changed[t] = true
	y.put(t.manifests(y.today, "year"))
}

func (y *year) isCalm(from, to int) bool {
	for day := from - 1; day <= to; day++ {
		if y.cutOff(day) || day == y.resetDay {
			return false
		}
	}
	return true
}

// letGo deletes the user who has been in no layer since yesterday.
func (y *year) letGo(t *team) {
	i := slices.IndexFunc(t.members, func(person string) bool { return !slices.Contains(t.staff(), person) })
	y.cluster.Delete(memcluster.Key{Kind: kindUser, Name: t.members[i]}, metav1.DeletePropagationBackground)
	t.members = slices.Delete(t.members, i, i+1)
}

func (y *year) swap(t *team, day int, person string) {
	t.swaps[day] = person
	y.terdut.Edit(func(state *faketerdut.State) {
		shifts := state.Team(t.name).Schedule
		shifts[slices.IndexFunc(shifts, func(s faketerdut.Shift) bool { return s.Date == date(day) })].UserID = state.User(person).ID
	})
}

// checkCalendars checks today's holder. If the operator is in touch, it checks all days, who is second, and every object.
func (y *year) checkCalendars(inTouch bool) {
	held, _ := factsOf(y.terdut.Snapshot(), midnight(y.today))
	for _, t := range y.teams {
		for ahead := range map[bool]int{false: 1, true: horizon}[inTouch] {
			got, want := held[day(t.name, ahead)], t.onCall(y.today+ahead)
			y.expect(got == want, "%s has %q on call on %s, want %q", t.name, got, date(y.today+ahead), want)
		}
		if inTouch {
			y.expect(held[day(t.name, horizon)] == "", "%s has a day beyond the horizon", t.name)
			ladder := held[thing{t.name, "ladder", ""}]
			y.expect(ladder == t.ladder(y.today), "%s has the ladder %q, want %q", t.name, ladder, t.ladder(y.today))
		}
	}
	for kind := range schemas {
		for _, obj := range y.cluster.List(kind) {
			conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
			isReady := func(c any) bool {
				return c.(map[string]any)["type"] == "Ready" && c.(map[string]any)["status"] == "True"
			}
			y.expect(!inTouch || slices.ContainsFunc(conditions, isReady), "%v is not Ready: %v", memcluster.KeyOf(obj), conditions)
		}
	}
}

// checkPages sends each team's heartbeats once, to the URL in its Secret, and sees who is paged when no more Watchdog comes.
// A paused team sends none after its first day, until Nightly comes back on the last.
func (y *year) checkPages() {
	y.terdut.Edit(func(state *faketerdut.State) { // The heap that is measured holds the fake Terdut too.
		state.Incidents = slices.DeleteFunc(state.Incidents, func(i faketerdut.Incident) bool { return !i.ResolvedAt.IsZero() })
		for i := range state.Teams {
			state.Teams[i].Schedule = slices.DeleteFunc(state.Teams[i].Schedule, func(s faketerdut.Shift) bool { return s.Date < date(y.today) })
		}
	})
	for _, t := range y.teams {
		if y.today == t.pause.to+1 {
			y.expect(y.openIncident(t) != nil, "the pause of %s is over, and its silence has paged nobody", t.name)
		}
		if !t.pause.has(y.today) || y.today == t.pause.from {
			y.beat(t, "Watchdog")
		}
		if !t.pause.has(y.today) || y.today == t.pause.from || y.today == t.pause.to {
			y.beat(t, "Nightly")
		}
	}
	y.until(18*time.Hour - time.Second)
	for _, t := range y.teams {
		incident := y.openIncident(t)
		y.expect((incident == nil) == t.pause.has(y.today), "%s, whose pause is %+v, has the incident %+v", t.name, t.pause, incident)
		if incident != nil {
			first, second := incident.Pages[0].Topic, incident.Pages[1].Topic
			y.expect(incident.OpenedAt.After(midnight(y.today)) && first == t.onCall(y.today) && (second == cmp.Or(t.second(y.today), first) || y.cutOff(y.today)),
				"%s has the incident %+v, which should page %s and then %s", t.name, incident, t.onCall(y.today), t.second(y.today))
		}
	}
}

func (y *year) beat(t *team, alertname string) {
	url := urlIn(y.cluster.Get(memcluster.Key{Kind: "Secret", Namespace: t.name, Name: "webhook"}))
	reply := httptest.NewRecorder()
	y.terdut.ServeHTTP(reply, httptest.NewRequestWithContext(y.t.Context(), http.MethodPost, url,
		strings.NewReader(`{"alerts": [{"status": "firing", "labels": {"alertname": "`+alertname+`"}}]}`)))
	y.expect(reply.Code == http.StatusOK, "the heartbeat of %s was answered with %d", t.name, reply.Code)
}

func (y *year) openIncident(t *team) *faketerdut.Incident {
	state := y.terdut.Snapshot()
	switches := state.Team(t.name).Switches
	watchdog := slices.IndexFunc(switches, func(s faketerdut.Switch) bool { return s.Name == t.name+"/watchdog" })
	for _, incident := range state.Incidents {
		if incident.ID == switches[watchdog].IncidentID {
			return &incident
		}
	}
	return nil
}

// checkWrites allows a team to which nothing has happened its new day, and a new ladder if that differs.
func (y *year) checkWrites() {
	if y.today == 0 || !y.isCalm(y.today, y.today) {
		return
	}
	state := y.terdut.Snapshot()
	sent := map[string][]string{}
	for _, r := range y.terdut.Requests() {
		if r.Method != http.MethodGet && !strings.HasSuffix(r.Path, "/alertmanager") {
			var body struct{ Dates []string }
			_ = json.Unmarshal([]byte(r.Body), &body) // Only a write of days has dates.
			id, what, _ := strings.Cut(strings.TrimPrefix(r.Path, "/api/teams/"), "/")
			sent[id] = append(sent[id], fmt.Sprint(r.Method, " ", what, " ", body.Dates))
			y.expect(strings.HasPrefix(r.Path, "/api/teams/") || len(y.changed) > 0, "nothing has changed, and yet: %s %s", r.Method, r.Path)
		}
	}
	for _, t := range y.teams {
		if y.changed[t] || y.today == t.pause.from || y.today == t.pause.to {
			continue
		}
		want := []string{fmt.Sprintf("POST schedule [%s]", date(y.today+horizon-1))}
		if t.ladder(y.today) != t.ladder(y.today-1) {
			want = append(want, "PUT escalation []")
		}
		got := slices.Sorted(slices.Values(sent[fmt.Sprint(state.Team(t.name).ID)]))
		y.expect(slices.Equal(got, want), "nothing has changed in %s, and the writes were %q, want %q", t.name, got, want)
	}
}

// statusSize leaves out the users, whose number goes up and down.
func (y *year) statusSize() (bytes int) {
	for _, kind := range []string{kindTeam, kindSchedule, kindRule, kindSwitch, kindSource} {
		for _, obj := range y.cluster.List(kind) {
			bytes += len(must(json.Marshal(obj.Object["status"])))
		}
	}
	return bytes
}

func heapInUse() int {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
