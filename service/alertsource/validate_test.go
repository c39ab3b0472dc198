package alertsource

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

func TestOnlyMatchersThatAlertmanagerTakesAreHandedOn(t *testing.T) {
	for matcher, valid := range map[v1alpha1.RouteMatcher]bool{
		{Name: "severity", Value: "(["}:                   true,
		{Name: "app_name", Value: "a \"b\"\n"}:            true,
		{Name: "app.kubernetes.io/name"}:                  false,
		{Name: "cost-centre"}:                             false,
		{Name: "2nd"}:                                     false,
		{Name: "größe"}:                                   false,
		{Name: "severity", Value: "a|b", MatchType: "!~"}: true,
		{Name: "severity", Value: "([", MatchType: "=~"}:  false,
		{Name: "severity", Value: `\Qa`, MatchType: "=~"}: false,
		{Name: "severity "}:                               false,
		{Name: "severity=critical"}:                       false,
		{Name: "\ufeffseverity"}:                          false,
	} {
		err := validate(v1alpha1.TerdutAlertSourceSpec{Route: &v1alpha1.Route{Matchers: []v1alpha1.RouteMatcher{matcher}}})
		if (err == nil) != valid {
			t.Errorf("%+v: got %v", matcher, err)
		}
	}
}

func TestOnlyGroupingThatAlertmanagerTakesIsHandedOn(t *testing.T) {
	for says, route := range map[string]v1alpha1.Route{
		"<nil>":                              {GroupBy: []string{"..."}, GroupWait: "0s", GroupInterval: "1.5m", RepeatInterval: "1d"},
		"groupBy[1]: ... stands for all":     {GroupBy: []string{"job", "..."}},
		`groupBy[2]: "job" is listed twice`:  {GroupBy: []string{"job", "pod", "job"}},
		"groupBy[0]: must be a label name":   {GroupBy: []string{"app.kubernetes.io/name"}},
		"groupBy[1]: must be a label name":   {GroupBy: []string{"job", ""}},
		`groupWait: "-1s" is not between 0s`: {GroupWait: "-1s"},
		`groupInterval: "0s" is not between`: {GroupInterval: "0s"},
		`repeatInterval: "999w" is not`:      {RepeatInterval: "999w"},
	} {
		servicetest.Says(t, fmt.Sprint(validate(v1alpha1.TerdutAlertSourceSpec{Route: &route})), says)
	}
}

func TestOnlyACleanURLIsHandedOn(t *testing.T) {
	const clean = "https://terdut.example.com/api/integrations/key/alertmanager"
	for url, valid := range map[string]struct{ routed, mounted bool }{
		clean:                     {true, true},
		clean + "\n":              {false, true},
		"\ufeff" + clean:          {},
		"\xff\xfeh\x00t\x00":      {},
		"terdut.example.com/hook": {},
		"https:///hook":           {},
	} {
		for route, want := range map[*v1alpha1.Route]bool{{}: valid.routed, nil: valid.mounted} {
			source := &v1alpha1.TerdutAlertSource{Spec: v1alpha1.TerdutAlertSourceSpec{Route: route, ExistingURLSecretRef: &v1alpha1.SecretKeyReference{Key: "url"}}}
			if err := checkGivenURL(source, &corev1.Secret{Data: map[string][]byte{"url": []byte(url)}}); (err == nil) != want {
				t.Errorf("%q with the route %v: got %v", url, route, err)
			}
		}
	}
}
