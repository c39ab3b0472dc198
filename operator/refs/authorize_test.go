package refs

import (
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"payments", "payments", true}, {"payments", "payments-eu", false}, {"payments", "Payments", false},
		{"pay-*", "pay-", true}, {"pay-*", "pay-a/b", true}, {"pay-*", "repay-x", false},
		{"*", "", true}, {"*-eu", "pay-eu", true}, {"a*b*c", "a-c-b-c", true}, {"a*b*c", "a-c-b", false},
		{"ab*ba", "aba", false}, {"[a-z]", "a", false}, {"[a-z]", "[a-z]", true}, {"pa?", "pay", false},
	} {
		if matches(c.pattern, c.name) != c.want {
			t.Errorf("%q on %q: want %t", c.pattern, c.name, c.want)
		}
	}
}

func TestWhatABindingAllows(t *testing.T) {
	type bindings = []v1alpha1.TerdutServerBindingSpec
	byName, byID := bindings{{TeamNames: []v1alpha1.Name{"pay-*"}}}, bindings{{TeamIDs: []int64{7}}}
	for name, c := range map[string]struct {
		bindings bindings
		grant    Grant
		want     bool
	}{
		"no binding":                   {nil, Grant{TeamNames: []string{"pay-eu"}}, false},
		"unrestricted, the whole":      {bindings{{}}, Grant{}, true},
		"restricted, the whole":        {bindings{{TeamNames: []v1alpha1.Name{"*"}}}, Grant{}, false},
		"an empty list allows nothing": {bindings{{TeamNames: []v1alpha1.Name{}}}, Grant{TeamNames: []string{"pay-eu"}}, false},
		"a name":                       {byName, Grant{TeamNames: []string{"pay-eu"}}, true},
		"a rename from outside":        {byName, Grant{TeamNames: []string{"pay-eu", "search"}}, false},
		"an id, by names":              {byName, Grant{TeamID: 7}, false},
		"an id":                        {byID, Grant{TeamID: 7}, true},
		"another id":                   {byID, Grant{TeamID: 8}, false},
		"a name, by ids":               {byID, Grant{TeamNames: []string{"7"}}, false},
	} {
		if lacking := c.grant.lacking(c.bindings); (lacking == "") != c.want {
			t.Errorf("%s: lacking %q", name, lacking)
		}
	}
}
