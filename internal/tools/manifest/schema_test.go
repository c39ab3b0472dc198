package manifest

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/manifests"
)

// The tests in test/schemas show that each counterpart agrees with the API server. This one needs no API server.
func TestEveryRuleHasACounterpartAndEveryCounterpartARule(t *testing.T) {
	var messages strings.Builder
	var check func(path string, s *schema)
	check = func(path string, s *schema) {
		if s == nil {
			return
		}
		for _, rule := range s.Rules {
			messages.WriteString("\n" + rule.message)
			if rule.holds == nil && !strings.Contains(rule.message, " is immutable") {
				t.Errorf("%s: add the rule %q to counterparts", path, rule.message)
			}
		}
		check(path+"[]", s.Items)
		check(path+"{}", s.AdditionalProperties.of)
		for name, property := range s.Properties {
			check(path+"."+name, property)
		}
	}
	for kind, root := range schemas() {
		check(kind, root)
	}
	for start := range counterparts {
		if !strings.Contains(messages.String(), "\n"+start) {
			t.Errorf("no rule's message starts with %q", start)
		}
	}
}

func TestEveryKeywordOfTheSchemasIsApplied(t *testing.T) {
	var check func(node map[string]any)
	check = func(node map[string]any) {
		for keyword, value := range node {
			_, known := reflect.TypeFor[schema]().FieldByNameFunc(func(name string) bool {
				field, _ := reflect.TypeFor[schema]().FieldByName(name)
				return strings.EqualFold(cmp.Or(field.Tag.Get("json"), name), keyword)
			})
			if !known && keyword != "description" && keyword != "$schema" {
				t.Errorf("%s: %v is not understood", keyword, value)
			}
			inner, _ := value.(map[string]any)
			switch keyword {
			case "items", "additionalProperties":
				check(inner)
			case "properties":
				for _, property := range inner {
					check(property.(map[string]any))
				}
			}
		}
	}
	files, _ := fs.Glob(manifests.Schemas, "schemas/*")
	for _, file := range files {
		var root map[string]any
		content, _ := manifests.Schemas.ReadFile(file)
		if err := cmp.Or(json.Unmarshal(content, &root), json.Unmarshal(content, &schema{})); err != nil {
			t.Fatal(err)
		}
		check(root)
	}
	if len(files) == 0 || len(schemas()) != len(files) {
		t.Errorf("%d files gave %d schemas", len(files), len(schemas()))
	}
}

func TestARefusalHasTheMessageOfItsRule(t *testing.T) {
	const team = "teamRef: {name: pay}, "
	const aSwitch, server = team + "matcher: a=b, ", "endpoint: 'http://a', apiKeySecretRef: {name: a}, "
	for _, c := range []struct{ kind, spec, want string }{
		{"DeadmanSwitch", aSwitch + `timeout: 5m, pauseUntil: ""`, "spec.pauseUntil: must be a time with its zone"},
		{"DeadmanSwitch", aSwitch + "timeout: 1y", "spec.timeout: must be a duration with a unit"},
		{"AlertSource", team + `route: {groupWait: "0"}`, "spec.route.groupWait: must be a duration with a unit"},
		{"AlertSource", team + "secretName: pay_webhook", "spec.secretName: must be a valid name for a Secret"},
		{"Server", server + "clusterName: prod/eu", "spec.clusterName: must be letters, digits"},
		{"Server", "endpoint: '${URL}'", "spec.apiKeySecretRef: must be given"},
		{"Server", "endpoint: '${URL}', apiKeySecretRef: {name: a}", "spec.endpoint: must be an http or https URL"},
		{"Team", `allowedNamespaces: ["pay, shop"]`, "spec.allowedNamespaces[0]: must be a namespace or a pattern"},
		{"Team", "members: [{username: a}, {username: a}]", "spec.members[1]: is a duplicate of spec.members[0]"},
		{"Team", "membres: ", `spec.membres: unknown field; did you mean "members"?`},
		{"User", "email: x@", "spec.email: must be an e-mail address"},
		{"Schedule", team + "serverRef: {}, users: [a], startDate: 2027-01-04", "spec: give either teamRef"},
	} {
		text := "{apiVersion: terdut.ryuvia.com/v1alpha1, kind: Terdut" + c.kind +
			", metadata: {name: a}, spec: {" + c.spec + "}}"
		set, err := read("a.yaml", text)
		if err != nil {
			t.Fatal(err)
		}
		if fault := set.Objects[0].Fault; fault == nil || !strings.HasPrefix(fault.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.spec, fault, c.want)
		}
	}
}

func TestKeysWithNothingAfterThemAreNoted(t *testing.T) {
	text := named("rota, creationTimestamp: null") + "  away:\n  layers: [{from: 2027-03-01, users: [a], days: ~}]\n"
	set, err := read("a.yaml", text)
	if err != nil || set.Objects[0].Fault != nil {
		t.Fatal(err, set)
	}
	if got, want := set.Objects[0].EmptyKeys, []string{"spec.away", "spec.layers[0].days"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
