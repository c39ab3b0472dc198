package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// deadmanSwitches are so many manifests for one team.
func (w *world) deadmanSwitches(team string, n int) []client.Object {
	switches := make([]client.Object, n)
	for i := range switches {
		switches[i] = w.deadmanSwitch(team, fmt.Sprintf("%s-%d", team, i))
	}
	return switches
}

func (w *world) teamsWithSwitches(teams, switchesEach int) []client.Object {
	var objects []client.Object
	for i := range teams {
		name := fmt.Sprint("team-", i)
		objects = append(append(objects, w.team(name)), w.deadmanSwitches(name, switchesEach)...)
	}
	return objects
}

func TestAHundredSwitchesInFiveTeamsCostFiveListsAnIntervalAndNoWrite(t *testing.T) {
	const teams, interval, rounds = 5, 2 * time.Second, 3
	// Alone, since every operator watches every object, and all of them would have to follow this burst.
	w := newWorld(t, alone, withoutOperator, withFlags("--resync-interval", interval.String()))
	api := w.logKubeRequests()
	w.startOperator()
	objects := w.teamsWithSwitches(teams, 20)
	w.apply(objects...)
	equal(t, "the writes for five teams and a hundred switches", len(w.terdut.takeWrites()), len(objects))

	expectRest := func() {
		t.Helper()
		since := time.Now()
		w.terdut.ClearRequests()
		w.terdut.awaitReads(switchesRoute, teams*rounds)
		w.terdut.expectWrites()
		for id := 1; id <= teams; id++ {
			lists := w.terdut.count(http.MethodGet, fmt.Sprintf("/api/teams/%d/deadman/switches", id))
			// The time taken overlaps an interval more at each end.
			if most := int(time.Since(since)/interval) + 2; lists < 1 || lists > most {
				t.Errorf("the switches of team %d were listed %d times, and not from 1 to %d", id, lists, most)
			}
		}
	}
	api.awaitSilence(w.terdut)
	expectRest()
	w.restartOperator()
	expectRest()
	equal(t, "the writes to Kubernetes", api.takeWrites(), nil)
}

func TestTheDriftChecksOfObjectsThatStartTogetherSpreadOut(t *testing.T) {
	const teams, interval, parts = 16, 4 * time.Second, 8
	w := newWorld(t, withoutOperator, withFlags("--resync-interval", interval.String()))
	objects := w.teamsWithSwitches(teams, 1)
	w.create(objects...)
	w.startOperator()
	w.awaitReady(objects...)

	w.terdut.ClearRequests()
	w.terdut.awaitReads(switchesRoute, 2*teams)
	used := map[time.Duration]bool{}
	for _, moment := range w.terdut.timesOf("GET " + switchesRoute) {
		used[moment.Sub(moment.Truncate(interval))/(interval/parts)] = true
	}
	if len(used) <= parts/2 {
		t.Errorf("the checks fall into only %d of the interval's %d parts", len(used), parts)
	}
}
