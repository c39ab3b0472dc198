package export

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

var pieces = []string{
	"a", "A", "b", " ", "-", ".", "yes", "No", "null", "~", "123", "0x1f", "1e3", "1d", "1:30", "2027-01-04", "é", "支付", "🔥",
	"#", ": ", "- ", "'", `"`, `\`, "<<", "=", "*", "&", "!", "|", "{", "[", ",", "@", "%", "\n---\n", "\t", "\r", "\x00",
	"\x1b[2J", "\x7f", "\u0085", "\u00a0", "\u2028", "\u202e", "\ufeff", strings.Repeat("long", 75),
}

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range 1 + random.IntN(3) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestAnyTextStaysTextInYAMLAndInATerminal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		text := randomText(random)
		written := manifest("TerdutTeam", "", "name", v1alpha1.TerdutTeamSpec{Name: v1alpha1.Name(text)})
		if strings.ContainsFunc(written, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Fatalf("%q reaches the terminal unescaped", text)
		}
		// With no type to guide it, the parser guesses as kubectl does.
		var read map[string]any
		if err := yaml.Unmarshal([]byte(written), &read); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		equal[any](t, written, read["spec"], map[string]any{"name": text})
	}
}

func TestAnyNamesGiveValidAndDistinctObjectNames(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	itself := func(name string) string { return name }
	for range 200 {
		remote := make([]string, 20)
		for i := range remote {
			remote[i] = randomText(random)
		}
		remote = slices.Concat(remote, objectNames(remote, "team", itself)) // These get in the way of the hashed names.
		names := objectNames(remote, "team", itself)
		for i, name := range names {
			if len(validation.IsDNS1123Label(name)) > 0 || slices.Contains(names[:i], name) {
				t.Fatalf("%q gave %q, which is invalid or taken", remote[i], name)
			}
		}
	}
}

func TestObjectNamesStayReadable(t *testing.T) {
	names := objectNames([]string{"Équipe Paiements!", "123", "Ops", "ops", "支付"}, "team", func(name string) string { return name })
	equal(t, "plain names", []string{names[0], names[1], names[3]}, []string{"equipe-paiements", "123", "ops"})
	equal(t, "hashed names", []string{names[2][:4], names[4][:5]}, []string{"ops-", "team-"})
}

func TestAnyTimeoutIsReadBackTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 1000 {
		seconds := 1 + random.Int64N(3650*24*60*60)>>random.IntN(28)
		text, err := duration(seconds)
		parsed, parseErr := text.Parse()
		if err != nil || parseErr != nil || parsed != time.Duration(seconds)*time.Second {
			t.Fatalf("%d seconds gave %q, which is %s (%v, %v)", seconds, text, parsed, err, parseErr)
		}
	}
}

type schema struct {
	Properties map[string]schema `json:"properties"`
	Items      *schema           `json:"items"`
	MaxLength  int               `json:"maxLength"`
	MaxItems   int               `json:"maxItems"`
	Maximum    int               `json:"maximum"`
}

func specSchema(t *testing.T, plural string) map[string]schema {
	t.Helper()
	text, err := os.ReadFile(fmt.Sprintf("../../../manifests/crds/terdut.ryuvia.com_%s.yaml", plural))
	if err != nil {
		t.Fatal(err)
	}
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct{ OpenAPIV3Schema schema }
			}
		}
	}
	if err := yaml.Unmarshal(text, &crd); err != nil {
		t.Fatal(err)
	}
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
}

func TestTheLimitsAreThoseOfTheCRDs(t *testing.T) {
	sw, rule := specSchema(t, "terdutdeadmanswitches"), specSchema(t, "terdutescalationrules")
	equal(t, "name", maxName, sw["name"].MaxLength)
	equal(t, "matcher", maxMatcher, sw["matcher"].MaxLength)
	equal(t, "severity", maxSeverity, sw["severity"].MaxLength)
	equal(t, "email", maxEmail, specSchema(t, "terdutusers")["email"].MaxLength)
	equal(t, "members", maxMembers, specSchema(t, "terdutteams")["members"].MaxItems)
	equal(t, "levels", maxLevels, rule["levels"].MaxItems)
	equal(t, "targets", maxTargets, rule["levels"].Items.Properties["targets"].MaxItems)
	equal(t, "repeats", maxRepeatCount, rule["repeatCount"].Maximum)
}
