package e2e

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// leastSpecs are valid, so that a case need give only the fields that it is about.
var leastSpecs = map[string]string{
	"TerdutServer":         `{endpoint: "https://terdut.example.com", apiKeySecretRef: {name: terdut}}`,
	"TerdutServerBinding":  `{}`,
	"TerdutTeam":           `{}`,
	"TerdutDeadmanSwitch":  `{teamRef: {name: payments}, matcher: alertname=Watchdog, timeout: 15m}`,
	"TerdutUser":           `{}`,
	"TerdutEscalationRule": `{teamRef: {name: payments}, levels: [{timeout: 5m, targets: [{type: OnCall}]}]}`,
	"TerdutSchedule":       `{teamRef: {name: payments}, users: [ada], startDate: "2027-01-04"}`,
	"TerdutAlertSource":    `{teamRef: {name: payments}}`,
}

// typed is a manifest as a person might type it, which the Go types could not always hold. A field set to null is left out.
func typed(t *testing.T, kind, fields string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	manifest := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: default, name: typed}, spec: %s}",
		v1alpha1.SchemeGroupVersion, kind, leastSpecs[kind])
	must(t, yaml.Unmarshal([]byte(manifest), object))
	spec := object.Object["spec"].(map[string]any)
	must(t, yaml.Unmarshal([]byte("{"+fields+"}"), &spec))
	return object
}

func dryRun(t *testing.T, object client.Object) error {
	return kube.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict"))
}

func TestTheSchemaRefusesWhatCanNeverWork(t *testing.T) {
	t.Parallel()
	const aDuration, aDay = "such as 90s, 15m, 1h30m", "such as 2027-01-04"
	for kind, cases := range map[string][]struct{ fields, path, hint string }{
		"TerdutServer": {
			{`endpoint: terdut.example.com`, "spec.endpoint", "such as https://terdut.example.com"},
			{`endpoint: "ftp://terdut.example.com"`, "spec.endpoint", "http or https"},
			{`endpoint: "https://ada:password@terdut.example.com"`, "spec.endpoint", "without a password"},
			{`endpoint: "https://terdut.example.com?key=1"`, "spec.endpoint", "or a query"},
			{`apiKeySecretRef: null`, "spec.apiKeySecretRef", "Required"},
			{`caPEM: LS0tLS1CRUdJTg==`, "spec.caPEM", "not base64"},
			{`clusterName: "prod,eu"`, "spec.clusterName", "such as prod-eu"},
		},
		"TerdutServerBinding": {
			{`teamNames: []`, "spec.teamNames", "such as [payments]"},
			{`teamNames: [" "]`, "spec.teamNames[0]", "must not be blank"},
			{`teamIDs: []`, "spec.teamIDs", "such as [7]"},
			{`teamIDs: [0]`, "spec.teamIDs[0]", "greater than or equal to 1"},
		},
		"TerdutTeam": {
			{`teamID: 7, name: payments`, "spec", "either teamID, or name and members"},
			{`teamID: 7, members: [{username: ada}]`, "spec", "either teamID, or name and members"},
			{`teamID: 0`, "spec.teamID", "greater than or equal to 1"},
			{`name: " "`, "spec.name", "such as payments"},
			{`members: [{username: ada}, {username: ada, role: Owner}]`, "spec.members[1]", "Duplicate"},
			{`members: [{username: ada, role: Boss}]`, "spec.members[0].role", `"Owner", "Member"`},
			{`allowedNamespaces: ["pay.*"]`, "spec.allowedNamespaces[0]", "such as payments or pay-*"},
			{`deletionPolicy: Retain`, "spec.deletionPolicy", `"Delete", "Orphan"`},
		},
		"TerdutDeadmanSwitch": {
			{`timeout: 900`, "spec.timeout", "must be of type string"},
			{`timeout: "900"`, "spec.timeout", aDuration},
			{`timeout: 0s`, "spec.timeout", aDuration},
			{`timeout: -5m`, "spec.timeout", aDuration},
			{`timeout: 500ms`, "spec.timeout", aDuration},
			{`timeout: 1.5s`, "spec.timeout", aDuration},
			{`timeout: 15 minutes`, "spec.timeout", aDuration},
			{`timeout: null`, "spec.timeout", "Required"},
			{`matcher: "\n"`, "spec.matcher", "such as alertname=Watchdog"},
			{`severity: " "`, "spec.severity", "such as critical"},
			{`name: ` + strings.Repeat("n", 513), "spec.name", "512"},
			{`teamRef: {name: Payments Team}`, "spec.teamRef.name", "such as payments"},
			{`pauseUntil: tomorrow`, "spec.pauseUntil", "such as 2027-01-10T06:00:00Z"},
			{`pauseUntil: "2027-01-10T06:00:00"`, "spec.pauseUntil", "with its zone"},
			{`pauseFrom: "2027-01-10T06:00:00Z"`, "spec", "pauseFrom needs a pauseUntil"},
			{`pauseFrom: "2027-01-10T06:00:00Z", pauseUntil: "2027-01-10T07:00:00+01:00"`, "spec", "that is after it"},
			{`pauseFrom: "2027-06-01T00:00:00Z", pauseUntil: "2027-07-01T00:00:01Z"`, "spec", "at most 30 days"},
			{`timout: 5m`, "spec.timout", "unknown field"},
		},
		"TerdutUser": {
			{`email: ada`, "spec.email", "such as ada@example.com"},
			{`username: " "`, "spec.username", "must not be blank"},
			{`ntfyTopic: pages, ntfyTopicSecretRef: {name: topics, key: ada}`, "spec", "not both"},
			{`ntfyTopic: night desk`, "spec.ntfyTopic", "ntfy accepts"},
			{`ntfyTopic: "https://ntfy.sh/pages"`, "spec.ntfyTopic", "ntfy accepts"},
			{`ntfyTopic: ` + strings.Repeat("n", 65), "spec.ntfyTopic", "ntfy accepts"},
			{`ntfyTopicSecretRef: {name: topics}`, "spec.ntfyTopicSecretRef.key", "Required"},
		},
		"TerdutEscalationRule": {
			{`levels: []`, "spec.levels", "such as {timeout: 5m"},
			{`levels: [{timeout: 5m, targets: []}]`, "spec.levels[0].targets", "such as {type: OnCall}"},
			{`levels: [{timeout: "5", targets: [{type: OnCall}]}]`, "spec.levels[0].timeout", aDuration},
			{`levels: [{timeout: 5m, targets: [{type: User}]}]`, "spec.levels[0].targets[0]", "username: ada"},
			{`levels: [{timeout: 5m, targets: [{type: OnCall, username: ada}]}]`, "spec.levels[0].targets[0]", "{type: OnCall}"},
			{`fallbackTopic: night.desk`, "spec.fallbackTopic", "ntfy accepts"},
			{`repeatCount: -1`, "spec.repeatCount", "greater than or equal to 0"},
		},
		"TerdutSchedule": {
			{`users: []`, "spec.users", "such as [ada, grace]"},
			{`startDate: "2027-02-30"`, "spec.startDate", aDay},
			{`startDate: "2100-02-29"`, "spec.startDate", aDay},
			{`startDate: 04/01/2027`, "spec.startDate", aDay},
			{`startDate: "2027-01-04T09:00:00Z"`, "spec.startDate", aDay},
			{`shiftDays: 0`, "spec.shiftDays", "greater than or equal to 1"},
			{`horizonDays: 367`, "spec.horizonDays", "less than or equal to 366"},
			{`overrides: [{username: ada, from: "2027-01-12", to: "2027-01-10"}]`, "spec.overrides[0]", "from must not be after to"},
			{`overrides: [{username: ada, from: soon, to: "2027-01-10"}]`, "spec.overrides[0].from", aDay},
			{`serverRef: {name: default}`, "spec", "either teamRef"},
			{`teamRef: null`, "spec", "either teamRef"},
			{`swapPolicy: Allow`, "spec.swapPolicy", `"Keep", "Revert"`},
		},
		"TerdutAlertSource": {
			{`secretName: hook, existingURLSecretRef: {name: hook, key: url}`, "spec", "not both"},
			{`secretName: My_Hook`, "spec.secretName", "such as prometheus-webhook"},
			{`childLabels: {terdut.ryuvia.com/managed: "false"}`, "spec.childLabels", "the operator's own"},
			{`childLabels: {release: two words}`, "spec.childLabels", "such as monitoring"},
			{`route: {matchers: [{name: severity, matchType: "=="}]}`, "spec.route.matchers[0].matchType", `"=", "!=", "=~", "!~"`},
			{`route: {groupBy: [job, job]}`, "spec.route.groupBy[1]", "Duplicate"},
			{`route: {groupBy: [job, "..."]}`, "spec.route.groupBy", "the only entry"},
			{`route: {groupBy: [app.kubernetes.io/name]}`, "spec.route.groupBy[0]", "such as alertname"},
			{`route: {groupWait: 500ms}`, "spec.route.groupWait", "such as 0s, 30s"},
			{`route: {groupInterval: 0s}`, "spec.route.groupInterval", aDuration},
			{`route: {repeatInterval: 0s}`, "spec.route.repeatInterval", aDuration},
			{`heartbeat: {expr: " "}`, "spec.heartbeat.expr", "must not be blank"},
			{`heartbeat: {pauseFrom: "2027-01-10T06:00:00Z"}`, "spec.heartbeat", "pauseFrom needs a pauseUntil"},
			{`heartbeat: {timeout: 179s}`, "spec.heartbeat.timeout", "at least 3m"},
			{`heartbeat: {timeout: "300"}`, "spec.heartbeat.timeout", aDuration},
		},
	} {
		for _, c := range cases {
			t.Run(fmt.Sprintf("%s/%.60s", kind, c.fields), func(t *testing.T) {
				says(t, "the refusal", fmt.Sprint(dryRun(t, typed(t, kind, c.fields))), c.path, c.hint)
			})
		}
	}
}

func TestTheSchemaAcceptsWhatPeopleType(t *testing.T) {
	t.Parallel()
	for kind, cases := range map[string][]string{
		"TerdutServer": {
			`endpoint: "http://terdut.terdut.svc:8080"`, `endpoint: "https://example.com/terdut/"`, `endpoint: "https://example.com\n"`,
			`endpoint: "http://[::1]:8080"`, `caPEM: ""`, `clusterName: Prod_EU.1`,
		},
		"TerdutServerBinding": {`teamNames: [payments, "pay-*", 支払い], teamIDs: [7]`},
		"TerdutTeam":          {`teamID: 7`, `name: Équipe de nuit 🌙`, `members: []`, `allowedNamespaces: ["*"]`},
		"TerdutDeadmanSwitch": {
			`timeout: 90s`, `timeout: 1h30m`, `timeout: 1.5h`, `timeout: 0.5m`, `timeout: 1d`, `timeout: 1w`, `timeout: 1d12h`,
			`severity: Critical`, `severity: page`, `matcher: "alertname=Watchdog\n"`, `name: Сторож`,
			`pauseUntil: "2027-01-10T06:00:00+01:00"`, `pauseFrom: "2027-06-01T00:00:00Z", pauseUntil: "2027-07-01T00:00:00Z"`,
		},
		"TerdutUser":           {`username: Ada Lovelace, email: ada+pages@example.com`, `ntfyTopic: ""`, `ntfyTopic: " Ada_pages-1\n"`},
		"TerdutEscalationRule": {`levels: [{timeout: 1.5h, targets: [{type: OnCall}, {type: User, username: Ada}]}], repeatCount: 0`},
		"TerdutSchedule": {
			`startDate: "2028-02-29"`, `startDate: "2000-02-29"`, `startDate: "2027-01-04T00:00:00Z"`, `users: [ada, grace, ada]`,
			`horizonDays: 366`, `teamRef: null, serverRef: {}`,
			`overrides: [{username: ada, from: "2027-01-10T00:00:00Z", to: "2027-01-10"}]`,
		},
		"TerdutAlertSource": {
			`route: {}, heartbeat: {}`, `heartbeat: {timeout: 3m}`, `heartbeat: {timeout: 1d}`, `route: {matchers: [{name: team}]}`,
			`childLabels: {app.kubernetes.io/part-of: monitoring, empty: ""}`,
			`route: {groupBy: [...], groupWait: 0s}`, `route: {groupBy: [_a1], groupWait: 0.5m, groupInterval: 1.5h, repeatInterval: 1d}`,
		},
	} {
		for _, fields := range cases {
			t.Run(fmt.Sprintf("%s/%.60s", kind, fields), func(t *testing.T) { must(t, dryRun(t, typed(t, kind, fields))) })
		}
	}
}

func TestDefaultsAreFilledInAndANewObjectIsNotHealthy(t *testing.T) {
	t.Parallel()
	for kind, want := range map[string][]string{
		"TerdutServer":         {`"key":"api-key"`, `"controllerName":"terdut.ryuvia.com/operator"`},
		"TerdutServerBinding":  {`"serverRef":{"name":"default"}`},
		"TerdutTeam":           {`"serverRef":{"name":"default"}`, `"deletionPolicy":"Orphan"`},
		"TerdutUser":           {`"serverRef":{"name":"default"}`, `"deletionPolicy":"Orphan"`},
		"TerdutDeadmanSwitch":  {`"severity":"critical"`, `"deletionPolicy":"Delete"`},
		"TerdutEscalationRule": {`"repeatCount":0`, `"deletionPolicy":"Delete"`},
		"TerdutSchedule":       {`"shiftDays":7`, `"horizonDays":60`, `"swapPolicy":"Keep"`, `"deletionPolicy":"Delete"`},
		"TerdutAlertSource":    {`"deletionPolicy":"Delete"`},
	} {
		t.Run(kind, func(t *testing.T) {
			object := typed(t, kind, "")
			if leastSpecs[kind] == "{}" {
				delete(object.Object, "spec")
			}
			must(t, dryRun(t, object))
			stored, err := object.MarshalJSON()
			must(t, err)
			says(t, "the stored object", string(stored), append(want, `"status":{"observedGeneration":-1}`)...)
		})
	}
}

func TestAnImmutableFieldOfAnAppliedObjectCanBeNeitherChangedNorAddedNorRemoved(t *testing.T) {
	w := newWorld(t, withClusterName("prod-eu"))
	byName, byID := w.team("by-name"), w.team("by-id")
	byID.Spec.TeamID = 7
	named, unnamed := w.user("ada"), w.user("grace")
	unnamed.Spec.Username = ""
	rotation := w.schedule("by-name", "rotation", "ada")
	w.create(byID)
	w.apply(byName, named, unnamed, rotation)
	w.awaitReady(w.terdut.binding)

	for _, c := range []struct {
		object client.Object
		field  string
		values []string
	}{
		{w.terdut.server, "clusterName", []string{`"prod-us"`, `null`}},
		{w.terdut.server, "controllerName", []string{`"example.com/other"`, `null`}},
		{w.terdut.binding, "serverRef", []string{`{"name":"other"}`, `null`}},
		{byName, "serverRef", []string{`{"name":"other"}`, `null`}},
		{byName, "teamID", []string{`7`}},
		{byID, "teamID", []string{`8`, `null`}},
		{named, "serverRef", []string{`{"name":"other"}`, `null`}},
		{named, "username", []string{`"linus"`, `null`}},
		{unnamed, "username", []string{`"linus"`}},
		{rotation, "serverRef", []string{`{"name":"other"}`}},
	} {
		for _, value := range c.values {
			patch := mergePatch(fmt.Sprintf(`{"spec":{%q:%s}}`, c.field, value))
			err := kube.Patch(t.Context(), c.object, patch, client.DryRunAll)
			says(t, fmt.Sprintf("setting %s of %s to %s", c.field, describe(c.object), value), fmt.Sprint(err), c.field+" is immutable")
		}
	}
}

func TestEveryStringAndListInASpecHasAMaximum(t *testing.T) {
	t.Parallel()
	for _, crd := range terdutCRDs(t) {
		spec := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		walkSchema(&spec, crd.Spec.Names.Kind+".spec", func(path string, field *apiextensionsv1.JSONSchemaProps) {
			if field.Type == "string" && field.MaxLength == nil && field.Enum == nil || field.Type == "array" && field.MaxItems == nil {
				t.Errorf("%s has no maximum", path)
			}
		})
	}
}

// Under server-side apply, Argo CD expects an atomic value to be stored as it was written. One that gains a default is
// OutOfSync for ever, so the operator has to supply such defaults itself.
func TestNoDefaultIsInsideAnAtomicValue(t *testing.T) {
	t.Parallel()
	for _, crd := range terdutCRDs(t) {
		spec := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		walkSchema(&spec, crd.Spec.Names.Kind+".spec", func(outer string, value *apiextensionsv1.JSONSchemaProps) {
			atomic := ptr.Deref(value.XMapType, "granular") == "atomic" || value.Type == "array" && ptr.Deref(value.XListType, "atomic") != "map"
			walkSchema(value, outer, func(path string, field *apiextensionsv1.JSONSchemaProps) {
				if atomic && path != outer && field.Default != nil {
					t.Errorf("%s has a default, and %s is atomic", path, outer)
				}
			})
		})
	}
}

func terdutCRDs(t *testing.T) []apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	var all apiextensionsv1.CustomResourceDefinitionList
	must(t, kube.List(t.Context(), &all))
	var crds []apiextensionsv1.CustomResourceDefinition
	for _, crd := range all.Items {
		if crd.Spec.Group == v1alpha1.SchemeGroupVersion.Group {
			crds = append(crds, crd)
		}
	}
	equal(t, "the number of kinds", len(crds), len(leastSpecs))
	return crds
}

// walkSchema visits a field and all the fields in it, and keeps what visit changes.
func walkSchema(field *apiextensionsv1.JSONSchemaProps, path string, visit func(string, *apiextensionsv1.JSONSchemaProps)) {
	visit(path, field)
	for name, inner := range field.Properties {
		walkSchema(&inner, path+"."+name, visit)
		field.Properties[name] = inner
	}
	if field.Items != nil {
		walkSchema(field.Items.Schema, path+"[]", visit)
	}
	if field.AdditionalProperties != nil {
		walkSchema(field.AdditionalProperties.Schema, path+"{}", visit)
	}
}
