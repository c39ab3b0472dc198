package e2e

import (
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// kubectlApply applies an object with the real kubectl.
func kubectlApply(t *testing.T, object *unstructured.Unstructured, flags ...string) {
	t.Helper()
	manifest, err := object.MarshalJSON()
	must(t, err)
	_, err = cluster.Kubectl(t.Context(), string(manifest), append([]string{"apply", "-f", "-"}, flags...)...)
	must(t, err)
}

// typed is the function of that name, for an object that is stored in this world.
func (w *world) typed(kind, name, fields string) *unstructured.Unstructured {
	w.t.Helper()
	object := typed(w.t, kind, fields)
	object.SetNamespace(w.namespace)
	object.SetName(name)
	maps.DeleteFunc(object.Object["spec"].(map[string]any), func(_ string, value any) bool { return value == nil })
	return object
}

func TestTheOperatorLeavesOtherManagersFieldsAsTheyWere(t *testing.T) {
	all := newTroupe(t, withoutOperator, unconnected)
	objects := append([]client.Object{all.terdut.server, all.terdut.binding}, all.objects()...)
	all.create(all.terdut.secret)
	theirs := map[client.Object]metav1.ManagedFieldsEntry{}
	for _, object := range objects {
		object.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: "{}", "example.com/note": "kept"})
		all.create(object)
		theirs[object] = *object.GetManagedFields()[0].DeepCopy()
	}

	all.startOperator()
	all.awaitReady(objects...)
	for _, object := range objects {
		was := theirs[object]
		equal(t, "what "+was.Manager+" manages of "+describe(object), show(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) (string, bool) {
			return entry.String(), entry.Manager == was.Manager
		}), []string{was.String()})
	}
}

func TestServerSideApplyDropsAFieldThatClientSideApplyHadSet(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.readyTeam("payments")
	source, watchdog := w.alertSource("payments", "prometheus"), w.deadmanSwitch("payments", "watchdog")
	kubectlApply(t, w.typed("TerdutAlertSource", source.Name, `childLabels: {release: main, tier: gold}`))
	kubectlApply(t, w.typed("TerdutDeadmanSwitch", watchdog.Name, `suspend: true`))
	w.awaitReady(source)
	w.awaitReason(watchdog, v1alpha1.ReasonSuspended)

	kubectlApply(t, w.typed("TerdutAlertSource", source.Name, `childLabels: {release: main}`), "--server-side")
	kubectlApply(t, w.typed("TerdutDeadmanSwitch", watchdog.Name, ``), "--server-side")
	w.refresh(source, watchdog)
	equal(t, "spec.childLabels", source.Spec.ChildLabels, map[string]v1alpha1.LabelValue{"release": "main"})
	equal(t, "spec.suspend", watchdog.Spec.Suspend, false)
}

func TestServerSideApplyMayEmptyWhatHadContent(t *testing.T) {
	w := newWorld(t, withoutOperator, unconnected)
	for name, c := range map[string]struct{ kind, full, emptied, stays string }{
		"route":        {"TerdutAlertSource", `route: {matchers: [{name: severity, value: critical}]}`, `route: {}`, "route"},
		"child-labels": {"TerdutAlertSource", `childLabels: {release: main}`, `childLabels: {}`, "childLabels"},
		"heartbeat":    {"TerdutAlertSource", `heartbeat: {timeout: 10m}`, `heartbeat: {}`, "heartbeat"},
		"members":      {"TerdutTeam", `members: [{username: ada}]`, `members: []`, ""},
		"overrides":    {"TerdutSchedule", `overrides: [{username: ada, from: "2027-01-04", to: "2027-01-04"}]`, `overrides: []`, ""},
		"server-ref":   {"TerdutSchedule", `teamRef: null, serverRef: {name: default}`, `teamRef: null, serverRef: {}`, "serverRef"},
		"team-spec":    {"TerdutTeam", `members: [{username: ada}]`, ``, ""},
		"user-spec":    {"TerdutUser", `email: ada@example.com`, ``, ""},
		"binding-spec": {"TerdutServerBinding", `teamNames: [payments]`, ``, ""},
	} {
		full, emptied := w.typed(c.kind, w.namespace+"-"+name, c.full), w.typed(c.kind, w.namespace+"-"+name, c.emptied)
		t.Run(name, func(t *testing.T) {
			kubectlApply(t, full, "--server-side")
			kubectlApply(t, emptied, "--server-side")

			if c.stays != "" {
				must(t, kube.Get(t.Context(), client.ObjectKeyFromObject(emptied), emptied))
				_, found, err := unstructured.NestedMap(emptied.Object, "spec", c.stays)
				must(t, err)
				equal(t, "whether spec."+c.stays+" is stored", found, true)
			}
		})
	}
}

// An earlier schema stored these defaults, and the first server-side apply after an upgrade drops them.
func TestDroppingASourcesStoredDefaultsChangesNothing(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.readyTeam("payments")
	f := w.family("payments", "prometheus")
	apply := func(fields string) (generations []int64) {
		kubectlApply(t, w.typed("TerdutAlertSource", f.source.Name, fields), "--server-side")
		w.awaitReady(f.source)
		w.refresh(f.children()...)
		return []int64{f.route.Generation, f.beatRoute.Generation, f.rule.Generation, f.deadman.Generation}
	}
	before := apply(`route: {matchers: [{name: team, matchType: "="}]}, heartbeat: {timeout: 5m, severity: critical}`)
	w.terdut.takeWrites()

	equal(t, "the children's generations", apply(`route: {matchers: [{name: team}]}, heartbeat: {}`), before)
	equal(t, "spec.heartbeat", *f.source.Spec.Heartbeat, v1alpha1.Heartbeat{})
	w.terdut.expectWrites()
}

func TestAnAppliedScheduleMayNameTheDefaultServerOrLeaveItOut(t *testing.T) {
	w := newWorld(t, withoutOperator, unconnected)
	schedule := w.schedule("", "everyone", "ada")
	schedule.Spec.TeamRef, schedule.Spec.ServerRef = nil, &v1alpha1.ServerReference{Name: "default"}
	w.create(schedule)
	w.editStatus(schedule, func() { schedule.Status.Remote = &v1alpha1.Remote{Server: "default"} })

	w.edit(schedule, func() { schedule.Spec.ServerRef.Name = "" })
	err := w.tryEdit(schedule, func() { schedule.Spec.ServerRef.Name = "other" })
	says(t, "the refusal", fmt.Sprint(err), "serverRef is immutable")
	w.edit(schedule, func() { schedule.Spec.ServerRef.Name = "default" })
}
