package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestAnExportOfAnyServerIsReadyWithoutAWrite(t *testing.T) {
	for seed, profile := range []faketerdut.Profile{faketerdut.Full, faketerdut.Full, faketerdut.Full, faketerdut.NoCreatedAt} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, withProfile(profile))
			w.terdut.SetQuirks(faketerdut.Quirks{ReverseOrder: seed%2 == 1})
			w.terdut.Edit(func(s *faketerdut.State) { *s = handMade(rand.New(rand.NewPCG(uint64(seed), 0))) })
			before := w.terdut.Snapshot()

			objects := w.applyExport("--active")
			w.awaitReady(objects...)
			w.terdut.awaitChecks(2)
			w.terdut.expectWrites()
			equal(t, "the objects of each kind", countManaged(objects), expressible(before))
		})
	}
}

func TestMigratingATeam(t *testing.T) {
	w := newWorld(t, unconnected)
	w.create(w.terdut.secret, w.terdut.server)
	w.terdut.addUsers("ada")
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Teams = []faketerdut.Team{{
			Name:     "Payments",
			Members:  []faketerdut.Member{{UserID: 1, Role: "owner"}},
			Switches: []faketerdut.Switch{{Name: "Prometheus", Matcher: "alertname=Watchdog", TimeoutSeconds: 900, Severity: "critical"}},
		}}
	})
	w.awaitReady(w.applyExport("--team", "Payments")...)

	// Someone edits by hand meanwhile. The suspended object says so, and changes nothing.
	w.terdut.Edit(func(s *faketerdut.State) { s.Teams[0].Switches[0].TimeoutSeconds = 600 })
	exported := &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: w.meta("payments.prometheus")}
	w.awaitReason(exported, v1alpha1.ReasonSuspended, "timeout")

	objects := w.applyExport("--team", "Payments", "--active")
	w.awaitReady(objects...)
	w.refresh(exported)
	equal(t, "suspended", exported.Spec.Suspend, false)

	w.remove(objects...)
	w.terdut.expectWrites()
}

func TestAnExportByIDIsReadyOnAServerWithOnlySwitches(t *testing.T) {
	w := newWorld(t, unconnected, withProfile(faketerdut.SwitchesOnly))
	w.create(w.terdut.secret, w.terdut.server)
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Teams = []faketerdut.Team{{ID: 7, Switches: []faketerdut.Switch{{Name: "123", Matcher: "a=b", TimeoutSeconds: 90, Severity: "info"}}}}
	})
	objects := w.applyExport("--team-id", "7", "--active")
	w.awaitReady(objects...)
	equal(t, "the objects of each kind", countManaged(objects), map[string]int{"TerdutTeam": 1, "TerdutDeadmanSwitch": 1})
	w.terdut.expectWrites()
}

// applyExport pipes the export command into kubectl, and returns all the world's objects but its server.
func (w *world) applyExport(flags ...string) []client.Object {
	w.t.Helper()
	ctx := w.t.Context()
	binary, err := sandbox.BuildOperator(ctx)
	must(w.t, err)
	command := []string{
		"TERDUT_API_KEY=" + w.terdut.key, binary, "export",
		"--endpoint", w.terdut.url, "--namespace", w.namespace, "--server", w.terdut.server.Name,
	}
	manifests, err := cluster.Run(ctx, "", "env", append(command, flags...)...)
	must(w.t, err)
	_, err = cluster.Kubectl(ctx, manifests, "apply", "--validate=strict", "-f", "-")
	must(w.t, err)

	var objects []client.Object
	for _, object := range w.terdutObjects(ctx) {
		if kindOf(object) != "TerdutServer" {
			objects = append(objects, object)
		}
	}
	return objects
}

func countManaged(objects []client.Object) map[string]int {
	counts := map[string]int{}
	for _, object := range objects {
		counts[kindOf(object)]++
	}
	delete(counts, "TerdutServerBinding")
	return counts
}

// expressible counts what an export of a handMade server must hold, so that leaving things out cannot pass the test.
func expressible(state faketerdut.State) map[string]int {
	counts := map[string]int{"TerdutUser": len(state.Users), "TerdutTeam": len(state.Teams)}
	for _, team := range state.Teams {
		for _, sw := range team.Switches {
			if team.Switch(sw.Name).ID == sw.ID && strings.TrimSpace(sw.Name) == sw.Name && sw.Severity != "Critical" {
				counts["TerdutDeadmanSwitch"]++
			}
		}
		if len(team.Escalation.Levels) > 0 {
			counts["TerdutEscalationRule"]++
		}
	}
	return counts
}

var awkwardNames = []string{
	"ops", "Ops", "OPS", "ops!", "yes", "123", "null", "1e3", "two words", "Équipe", "支付", "Дежурство", "🔥", "a: b # c", "pay-*",
	"line\n---\nbreak", "\x1b[31mred", "\u202eevil", `"quoted" \`, strings.Repeat("long ", 60) + "1", strings.Repeat("long ", 60) + "2",
}

// handMade is a server as years of clicking might leave it.
func handMade(random *rand.Rand) faketerdut.State {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	timeout := func() int64 { return 1 + random.Int64N(3650*24*60*60)>>random.IntN(28) }

	var state faketerdut.State
	for i, n := range random.Perm(len(awkwardNames))[:8] {
		state.Users = append(state.Users, faketerdut.User{
			ID: int64(i + 1), Username: awkwardNames[n], Email: pick("a@example.com", "none", ""), NtfyTopic: pick("topic", ""),
		})
	}
	for _, n := range random.Perm(len(awkwardNames))[:4] {
		team := faketerdut.Team{Name: awkwardNames[n] + pick("", "", "", " ")}
		for _, user := range random.Perm(len(state.Users))[:random.IntN(5)] {
			team.Members = append(team.Members, faketerdut.Member{UserID: int64(user + 1), Role: pick("owner", "member", "admin")})
		}
		for range random.IntN(8) {
			team.Switches = append(team.Switches, faketerdut.Switch{
				Name:           pick(awkwardNames...) + pick("", "", "", "", "\n"),
				Matcher:        pick("alertname=Watchdog", "b = 2,  a=1", "job=~"+pick(awkwardNames...)),
				TimeoutSeconds: timeout(),
				Severity:       pick("critical", "warning", "on", "1", "Critical"),
			})
		}
		for range random.IntN(3) {
			level := faketerdut.Level{TimeoutSeconds: timeout()}
			for range 1 + random.IntN(4) {
				target := faketerdut.Target{Kind: pick("oncall", "user", "user")}
				if target.Kind == "user" {
					target.UserID = 1 + random.Int64N(int64(len(state.Users)))
				}
				level.Targets = append(level.Targets, target)
			}
			team.Escalation.Levels = append(team.Escalation.Levels, level)
		}
		team.Escalation.RepeatCount, team.Escalation.FallbackTopic = random.IntN(3), pick("", "everyone", "007")
		state.Teams = append(state.Teams, team)
	}
	return state
}
