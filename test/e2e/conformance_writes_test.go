package e2e

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestACreateThatLandsAfterItsRetryIsReportedAsADuplicate(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	watchdog := switchKind.manifest(w, "watchdog").object
	w.terdut.Inject(onWrite(switchKind.creates, faketerdut.Fault{Times: 1, Status: http.StatusGatewayTimeout}))
	w.apply(watchdog)

	w.terdut.Edit(switchKind.plant) // The first create lands only now.
	equal(t, "the type of the event", w.awaitEvent(watchdog, "Duplicate").Type, corev1.EventTypeWarning)
}

func TestAHandEditBetweenAWriteAndItsReadBackIsRepaired(t *testing.T) {
	all := newTroupe(t)
	interfere := func(k kind, writes []string) {
		all.terdut.Inject(onWrite(writes, faketerdut.Fault{Times: 1, Hook: func() { all.terdut.Edit(k.update.tamper) }}))
	}
	for _, k := range kinds {
		if updatable(k) {
			interfere(k, k.creates[len(k.creates)-1:])
		}
	}
	all.applyAll()

	// Only a switch is updated by another route than the one that made it.
	watchdog := all.subjects[slices.IndexFunc(kinds, func(k kind) bool { return k.name == switchKind.name })].(*v1alpha1.TerdutDeadmanSwitch)
	interfere(switchKind, switchKind.update.writes)
	all.edit(watchdog, func() { watchdog.Spec.Timeout = "90s" })
	all.awaitReady(watchdog)
	equal(t, "the switch in Terdut", switchKind.held(all.terdut.Snapshot()), switchKind.update.changed)

	for _, object := range all.subjects {
		equal(t, "the mismatches of "+describe(object), show(all.events(object), func(event corev1.Event) (string, bool) {
			return event.Message, event.Reason == v1alpha1.ReasonServerMismatch
		}), nil)
	}
}

func TestOneRefusedStepHoldsUpNoOtherChangeOfMembers(t *testing.T) {
	t.Parallel()
	owner := v1alpha1.Member{Username: "ada", Role: v1alpha1.RoleOwner}
	for name, askTooMuch := range map[string]func(*v1alpha1.TerdutTeamSpec){
		"the last owner leaves": func(spec *v1alpha1.TerdutTeamSpec) { spec.Members = asMembers("linus") },
		"the new name is taken": func(spec *v1alpha1.TerdutTeamSpec) {
			spec.Name, spec.Members = "taken", append(asMembers("linus"), owner)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withUsers("ada", "grace", "linus"))
			w.terdut.SetQuirks(faketerdut.Quirks{KeepLastOwner: true})
			w.terdut.addTeam("taken")
			team := w.team("payments")
			team.Spec.Members = append(asMembers("grace"), owner)
			w.apply(team)

			w.edit(team, func() { askTooMuch(&team.Spec) })
			awaitEqual(t, "the members", w.terdut.members, []string{"ada owner", "linus member"})
			w.awaitNotReady(team)
		})
	}
}

func TestAChildThatAnAdmissionPolicyAltersIsAMismatchAndIsLeftAlone(t *testing.T) {
	w := newWorld(t, withoutOperator)
	var writes atomic.Int64
	expression := regexp.MustCompile(`"expr":"[^"]*"`)
	w.startOperator(w.interceptKube(func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if r.Method != http.MethodGet && strings.Contains(r.URL.Path, "/prometheusrules") {
			writes.Add(1)
			body, err := io.ReadAll(r.Body)
			if err != nil {
				http.Error(reply, err.Error(), http.StatusBadRequest)
				return
			}
			body = expression.ReplaceAll(body, []byte(`"expr":"vector(2)"`))
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		}
		apiServer.ServeHTTP(reply, r)
	})...)
	w.readyTeam("payments")
	source := w.family("payments", "prometheus").source

	w.create(source)
	w.awaitReason(source, v1alpha1.ReasonServerMismatch, "admission")
	w.terdut.awaitChecks(2)
	before := writes.Load()
	w.terdut.awaitChecks(4)
	equal(t, "the writes of the rule", writes.Load(), before)
	w.awaitReason(source, v1alpha1.ReasonServerMismatch, "admission")
}
