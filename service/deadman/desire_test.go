package deadman

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

var noon = time.Date(2027, 1, 10, 12, 0, 0, 0, time.UTC)

func watchdog() *v1alpha1.TerdutDeadmanSwitch {
	return &v1alpha1.TerdutDeadmanSwitch{
		ObjectMeta: metav1.ObjectMeta{Namespace: "monitoring", Name: "prometheus"},
		Spec:       v1alpha1.TerdutDeadmanSwitchSpec{Matcher: "alertname=Watchdog\n", Timeout: "15m", Severity: "Critical"},
	}
}

func TestASpecIsSentAsPeopleMeanIt(t *testing.T) {
	got, err := desire(watchdog(), "prod-eu", noon)
	want := terdut.SwitchSettings{Name: "prod-eu/monitoring/prometheus", Matcher: "alertname=Watchdog", TimeoutSeconds: 900, Severity: "critical"}
	if got.SwitchSettings != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got.SwitchSettings, err, want)
	}
}

func TestAPauseLengthensTheTimeoutOnceAndEndsOnTime(t *testing.T) {
	obj := watchdog()
	obj.Spec.PauseUntil = "2027-01-10T15:00:00+01:00"
	for _, c := range []struct {
		after   time.Duration
		timeout int64
	}{{0, 900 + 7200}, {time.Hour, 900 + 7200}, {2*time.Hour - time.Second, 900 + 7200}, {2 * time.Hour, 900}} {
		want, err := desire(obj, "", noon.Add(c.after))
		if want.TimeoutSeconds != c.timeout || err != nil {
			t.Errorf("after %s: timeout %d, %v; want %d", c.after, want.TimeoutSeconds, err, c.timeout)
		}
		obj.Status.LastApplied = want.applied()
	}
}

func TestAPauseOfMoreThanThirtyDaysIsInvalid(t *testing.T) {
	obj := watchdog()
	obj.Spec.PauseUntil = "2027-02-09T12:00:01Z"
	if _, err := desire(obj, "", noon); err == nil || !strings.HasPrefix(err.Error(), "spec.pauseUntil: ") {
		t.Errorf("got %v", err)
	}
}

func TestARespellingIsNotAnotherMatcher(t *testing.T) {
	for stored, want := range map[string]bool{
		"a=1,b=2": true, "b=2, a = 1": true, `{a="1", b="2"}`: true,
		"a=1": false, "a=2,b=1": false, "A=1,b=2": false, "": false,
	} {
		if sameMatcher(stored, "a=1,b=2") != want {
			t.Errorf("%q: want %t", stored, want)
		}
	}
}
