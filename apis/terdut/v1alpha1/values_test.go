package v1alpha1_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[v1alpha1.Duration]time.Duration{
		"90s": 90 * time.Second, "60m": time.Hour, "1h30m": 90 * time.Minute, "30m1h": 90 * time.Minute,
		"1.5h": 90 * time.Minute, "1.1h": 66 * time.Minute, "0.5m": 30 * time.Second,
		"1d": day, "1w": 7 * day, "1w2d3h": 9*day + 3*time.Hour, "3650d": 3650 * day,
	} {
		if got, err := text.Parse(); got != want || err != nil {
			t.Errorf("%q gave %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestABadDurationSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[v1alpha1.Duration]string{
		"": "such as 90s", "300": "such as 90s", "15 m": "such as 90s", "99999999999w": "such as 90s",
		"0s": "between", "0": "between", "-5m": "between", "500ms": "between", "3651d": "between",
		"1.5s": "whole number", "1m1ms": "whole number",
	} {
		if _, err := text.Parse(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want an error with %q", text, err, want)
		}
	}
}

func TestANumberForADurationHidesNoOtherObject(t *testing.T) {
	var list v1alpha1.TerdutDeadmanSwitchList
	if err := json.Unmarshal([]byte(`{"items": [{"spec": {"timeout": 300}}, {"spec": {"timeout": "5m"}}]}`), &list); err != nil {
		t.Fatal(err)
	}
	if bad, good := list.Items[0].Spec.Timeout, list.Items[1].Spec.Timeout; bad != "300" || good != "5m" {
		t.Errorf("got %q and %q, want 300 and 5m", bad, good)
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90s", "1h30m", "1.5h", "1w1d", "0", "1.5s", "-1h", "9223372036s", "1y", "1µs"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := v1alpha1.Duration(text).Parse()
		if err != nil {
			return
		}
		if parsed < time.Second || parsed%time.Second != 0 {
			t.Fatalf("%q gave %s, which Terdut cannot store", text, parsed)
		}
		inSeconds := v1alpha1.Duration(fmt.Sprintf("%ds", parsed/time.Second))
		if again, err := inSeconds.Parse(); again != parsed || err != nil {
			t.Fatalf("%q gave %s, but %q gave %s, %v", text, parsed, inSeconds, again, err)
		}
	})
}

func TestDates(t *testing.T) {
	for _, text := range []v1alpha1.Date{"2028-02-29", "2028-02-29T00:00:00Z"} {
		if got, err := text.Parse(); !got.Equal(time.Date(2028, 2, 29, 0, 0, 0, 0, time.UTC)) || err != nil {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
	for _, text := range []v1alpha1.Date{"2027-02-29", "2027-02-30", "04/01/2027", "2027-01-04T09:00:00Z", ""} {
		if got, err := text.Parse(); err == nil {
			t.Errorf("%q gave %s, want an error", text, got)
		}
	}
}
