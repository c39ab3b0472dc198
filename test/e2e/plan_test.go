package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// The second edit starts from what the first has left behind, which only Terdut and the statuses can tell a plan.
func TestTerdutChangesExactlyAsPlanned(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, waitingForSuccessors(10*time.Second))
			author := author{w, rand.New(rand.NewPCG(21, seed))}
			old := author.repository()
			w.sync(nil, old)
			for round := range 2 {
				edited := author.edit(old, round)
				stored := repository{}
				stored.add(w.terdutObjects(t.Context())...)
				plans := [][]string{w.plan(stored, edited, "--endpoint", w.terdut.url)}
				if round == 0 {
					plans = append(plans, w.plan(old, edited), w.plan(stored, edited), w.plan(old, edited, "--endpoint", w.terdut.url))
				}
				before := w.terdut.Snapshot()
				w.sync(old, edited)
				happened := changesBetween(before, w.terdut.Snapshot())
				t.Logf("round %d: %d changes", round, len(happened))
				for i, planned := range plans {
					equal(t, fmt.Sprintf("round %d, plan %d", round, i), planned, happened)
				}
				old = edited
			}
		})
	}
}

// The files here are as people really keep them. Some teams, the binding and the server may be in another repository,
// and some objects have a flaw that the running cluster never got. Each round makes one small edit.
func TestAPlanThatPassesLosesNothing(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t)
			author := author{w, rand.New(rand.NewPCG(26, seed))}
			old := author.repository()
			w.sync(nil, old)
			inFiles, flaws := author.layout(), author.flaws(old)
			for round := range 8 {
				key := author.pick(inFiles(old), old)
				edited, newFlaws := author.editOne(old, key), maps.Clone(flaws)
				flaw, wasFlawed := flaws[key]
				if !strings.Contains(flaw.value, "${") || author.IntN(2) == 0 {
					delete(newFlaws, key) // The edit mends it. Only a variable can stay and still be applied.
				}
				oldFile, newFile := w.write(inFiles(old), flaws), w.write(inFiles(edited), newFlaws)
				process := w.startCommand("", "plan", "-f", newFile, "--against", oldFile)
				status, err := process.Wait(t.Context())
				must(t, err)

				before := w.terdut.Snapshot()
				w.sync(old, edited)
				lost := lossesBetween(before, w.terdut.Snapshot())
				t.Logf("round %d: %s with the flaw %v: exit status %d, %d lost", round, key, flaw, status, len(lost))
				switch {
				case status > 1:
					t.Fatalf("there is no plan:\n%s", process.Log())
				case status == 0 && len(lost) > 0:
					t.Errorf("the plan passed, and Terdut lost %q:\n%s", lost, process.Log())
				case status == 1 && len(lost) == 0 && !wasFlawed:
					t.Errorf("the plan blocked a harmless edit:\n%s", process.Log())
				}
				old, flaws = edited, newFlaws
			}
		})
	}
}

// plan gives what the command says will change in Terdut, in the words of changesBetween.
func (w *world) plan(old, edited repository, flags ...string) (changes []string) {
	w.t.Helper()
	files := []string{"plan", "-f", w.write(edited, nil), "--against", w.write(old, nil), "--allow-destroy", "-o", "json"}
	process := w.startCommand(w.terdut.key, append(files, flags...)...)
	_, err := process.Wait(w.t.Context())
	must(w.t, err)
	var report struct {
		Changes []struct{ Action, Resource, Team, Name string }
		Days    []struct{ Team, Date, Was, Now string }
	}
	if err := json.Unmarshal([]byte(process.Log()), &report); err != nil {
		w.t.Fatal(err, process.Log())
	}
	for _, c := range report.Changes {
		if c.Action != "adopt" && c.Action != "orphan" {
			changes = append(changes, fmt.Sprintln(c.Action, c.Resource, c.Team, uidPart.ReplaceAllString(c.Name, "")))
		}
	}
	for _, d := range report.Days {
		changes = append(changes, fmt.Sprintln(d.Date, d.Team, d.Was, "to", d.Now))
	}
	slices.Sort(changes)
	return changes
}
