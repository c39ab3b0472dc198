package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

const rota = `apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: rota}
spec:
  teamRef: {name: search}
  startDate: 2027-02-01
  users:
    - ada
    - grace
`

const rotaJSON = `{"apiVersion": "terdut.ryuvia.com\/v1alpha1", "kind": "TerdutSchedule", "metadata": {"name": "rota"},
	"spec": {"teamRef": {"name": "search"}, "startDate": "2027-02-01", "shiftDays": 14, "suspend": false, "away": null,
		"users": ["no",
			"\ud83d\ude00"]}}
`

func named(name string) string { return strings.Replace(rota, "rota", name, 1) }

func read(name, content string) (*Set, error) {
	text, err := ReadText(name, strings.NewReader(content))
	if err != nil {
		return nil, err
	}
	file, err := Parse(name, text, "on-call")
	if err != nil {
		return nil, err
	}
	return NewSet(file), nil
}

func TestAnObjectHasItsDefaultsAndItsLines(t *testing.T) {
	set, err := read("a.yaml", "kind: Secret\n---\n"+rota+"  shiftDays:\n  away: [&one {username: ada, from: 2027-02-01, to: 2027-02-01}, {<<: *one, username: 'no'}]\n")
	if err != nil || set.Objects[0].Fault != nil {
		t.Fatal(err, set)
	}
	obj := set.Objects[0]
	spec := obj.Typed.(*v1alpha1.TerdutSchedule).Spec
	got := fmt.Sprintln(obj.Key, spec.ShiftDays, spec.HorizonDays, spec.Away[1], obj.At(""), obj.At("spec.users[1]: is wrong"), obj.At("spec.layers[0]"))
	if want := "TerdutSchedule on-call/rota 7 60 {no 2027-02-01 2027-02-01} a.yaml:3 a.yaml:11 a.yaml:6\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyTheNamesOfASecretsKeysAreKept(t *testing.T) {
	set, err := read("a.yaml", `
{kind: Secret, metadata: {name: topics}, data: {ada: "ENC[AES256_GCM,data:x]"}, stringData: {bo: x}, sops: {}}
---
{kind: Secret, metadata: {name: odd}, data: text}`)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(set.Objects, set.SecretKeys), "[] map[Secret on-call/topics:[ada bo]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnObjectWithAFaultStillHasItsFields(t *testing.T) {
	set, err := read("a.yaml", rota+"  shiftDays: many")
	if err != nil {
		t.Fatal(err)
	}
	obj := set.Objects[0]
	if obj.Fault == nil || !obj.NamespaceAssumed || !strings.Contains(fmt.Sprint(obj.Fields()), "shiftDays:many") {
		t.Errorf("got %+v with %v", obj, obj.Fields())
	}
}

func TestJSONMayHaveSeveralObjectsAndItsOwnEscapes(t *testing.T) {
	set, err := read("a.json", "\t{}"+strings.Replace(rotaJSON, "rota", "first", 1)+rotaJSON)
	if err != nil || len(set.Objects) != 2 || set.Objects[1].Fault != nil {
		t.Fatal(err, set)
	}
	obj := set.Objects[1]
	spec := obj.Typed.(*v1alpha1.TerdutSchedule).Spec
	if got, want := fmt.Sprint(spec.Users, spec.ShiftDays, obj.At(""), obj.At("spec.users[1]")), "[no 😀] 14 a.json:5 a.json:8"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAKeyThatIsGivenTwiceIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"apiVersion: v1\nkind: Secret\n" + rota:                         `a.yaml:3: mapping key "apiVersion" already defined`,
		rota + "apiVersion: v1\nkind: Secret\n":                         `a.yaml:10: mapping key "apiVersion" already defined`,
		strings.Replace(rotaJSON, `"suspend": false`, `"users": []`, 1): `a.yaml:3: mapping key "users" already defined`,
	} {
		if _, err := read("a.yaml", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWhatTheAPIServerWouldRefuseIsAFault(t *testing.T) {
	for text, want := range map[string]string{
		rota + "    - no":                                   "a.yaml:10: TerdutSchedule on-call/rota: spec.users[2]: must be text",
		rota + strings.Repeat("    - a\n", 99):              "a.yaml:7: TerdutSchedule on-call/rota: spec.users: must have at most 100 items",
		rota + "  shiftDays: 1.5":                           "spec.shiftDays: must be a whole number",
		rota + "  horizonDays: 367":                         "spec.horizonDays: must be at most 366",
		rota + "  layers: [{users: [a]}]":                   "spec.layers[0].from: must be given",
		rota + "---\n" + rota:                               "a.yaml:11: TerdutSchedule on-call/rota: it is also in a.yaml:1",
		rota + "items: []":                                  "items: unknown field",
		named("Rota"):                                       "a.yaml:3: TerdutSchedule on-call/Rota: metadata.name: Invalid value",
		named("rota, namspace: x"):                          `unknown field "metadata.namspace"`,
		strings.Replace(rota, "Schedule", "Shedule", 1):     "none of the operator's kinds",
		strings.Replace(rota, "kind", "Kind", 1):            "none of the operator's kinds",
		strings.Replace(rota, "ryuvia.com", "ryuvia.io", 1): "apiVersion: must be terdut.ryuvia.com/v1alpha1",
	} {
		set, err := read("a.yaml", text)
		if err != nil {
			t.Fatal(err)
		}
		if last := set.Objects[len(set.Objects)-1]; last.Fault == nil || !strings.Contains(last.Explain(last.Fault).Error(), want) {
			t.Errorf("got %v, want %s", last.Fault, want)
		}
	}
}
