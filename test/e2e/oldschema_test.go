package e2e

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestAValueThatGotPastAnOlderSchemaHarmsOnlyItsOwnObject(t *testing.T) {
	// The schema is the whole cluster's, so the test runs beside the others only once it is restored.
	w := newWorld(t, alone, withoutOperator)
	w.terdut.addUsers("ada")

	server := w.addBackend("no-scheme").server
	server.Spec.Endpoint, server.Spec.APIKeySecretRef.Name = "terdut", w.terdut.secret.Name
	team := w.team("id-and-name")
	team.Spec.TeamID, team.Spec.Name = 7, "checkout"
	user := w.user("two-topics")
	user.Spec.NtfyTopicSecretRef = &v1alpha1.SecretKeyReference{Name: "topics", Key: "ada"}
	words, number := w.deadmanSwitch("payments", "words"), w.deadmanSwitch("payments", "number")
	words.Spec.Timeout, number.Spec.Timeout = "15 minutes", "900"
	rule := w.escalationRule("payments", "no-target", "ada")
	rule.Spec.Levels[0].Targets = []v1alpha1.Target{}
	rotation := w.schedule("payments", "no-such-day", "ada")
	rotation.Spec.StartDate = "2027-02-30"
	source := w.alertSource("payments", "hasty")
	source.Spec.Heartbeat = &v1alpha1.Heartbeat{Timeout: "10s"}
	fields := map[client.Object]string{
		server: "spec.endpoint", team: "teamID", user: "ntfyTopic", words: "spec.timeout",
		rule: "spec.levels[0].targets", rotation: "spec.startDate", source: "spec.heartbeat.timeout",
	}

	w.createUnderLooseSchema(func() {
		must(t, kube.Patch(t.Context(), number, mergePatch(`{"spec":{"timeout":900}}`)))
	}, server, team, user, words, number, rule, rotation, source)
	t.Parallel()

	w.startOperator()
	w.apply(w.team("payments"), w.deadmanSwitch("payments", "good"))
	for object, field := range fields {
		w.awaitReason(object, v1alpha1.ReasonInvalidSpec, field)
		equal(t, describe(object)+"'s Stalled", condition(object, v1alpha1.ConditionStalled).Status, "True")
	}
	w.terdut.expectWrites("POST /api/teams", "POST /api/teams/1/deadman/switches")

	// The API server takes no write to an object with a value of the wrong type, not even a status, until it is corrected.
	w.edit(number, func() { number.Spec.Timeout = "900s" })
	w.awaitReady(number)
	w.terdut.expectWrites("POST /api/teams/1/deadman/switches")

	// To the others, the way out stays open.
	for _, object := range []client.Object{team, user, words, rule, rotation, source} {
		must(t, kube.Patch(t.Context(), object, mergePatch(`{"spec":{"deletionPolicy":"Orphan","suspend":true}}`)))
		w.remove(object)
	}
	w.terdut.expectWrites()
}

// createUnderLooseSchema creates invalid objects and calls meanwhile, under a schema with no rules that also takes a
// number for a timeout. It then restores the shipped schema.
func (w *world) createUnderLooseSchema(meanwhile func(), objects ...client.Object) {
	w.t.Helper()
	awaitSchema := func(accepts bool) {
		for _, object := range objects {
			w.eventually("the schema of "+describe(object)+" to change", func() bool {
				probe := object.DeepCopyObject().(client.Object)
				probe.SetName("probe")
				probe.SetResourceVersion("")
				return (dryRun(w.t, probe) == nil) == accepts
			})
		}
	}
	defer func() {
		must(w.t, cluster.InstallCRDs(w.t.Context()))
		awaitSchema(false)
	}()
	for _, crd := range terdutCRDs(w.t) {
		w.edit(&crd, func() {
			walkSchema(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, "", func(path string, field *apiextensionsv1.JSONSchemaProps) {
				field.XValidations = nil
				if strings.HasSuffix(path, ".spec.timeout") {
					field.Type, field.XIntOrString = "", true
				}
			})
		})
	}
	awaitSchema(true)
	w.create(objects...)
	meanwhile()
}
