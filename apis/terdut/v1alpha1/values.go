package v1alpha1

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// The values in this file stay strings until they are used. Parsing them while a list is decoded
// would let one bad object hide all the others, and would respell what the user wrote.

// Name is the name of something in Terdut, in any script. Space around it is dropped.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule="size(self) == 0 || self.matches('[^[:space:]]')",message="must not be blank; give a name such as payments or ada"
type Name string

// String gives the name as it is sent to Terdut.
func (n Name) String() string { return strings.TrimSpace(string(n)) }

// Duration is a whole number of seconds, from 1s to 3650d, such as 90s, 15m, 1h30m, 1.5h, 1d or 1w.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]') && (self.matches('^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$') || (self.matches('^([0-9]{1,5}([.][0-9]+)?[hms]|[0-9]{1,12}ms|[0-9]{1,15}[nuµ]s)+$') && timestamp(0) + duration(self) == timestamp(duration(self).getSeconds())))",message="must be a duration with a unit, in whole seconds and above zero, such as 90s, 15m, 1h30m, 1.5h, 1d or 1w"
type Duration string

const longestDuration = 3650 * 24 * time.Hour

// Parse gives the length of time, or says what a good value looks like.
func (d Duration) Parse() (time.Duration, error) { return d.parse(time.Second) }

func (d Duration) parse(shortest time.Duration) (time.Duration, error) {
	// Prometheus knows days and weeks, Go knows fractions.
	parsed, err := time.ParseDuration(string(d))
	if long, longErr := model.ParseDuration(string(d)); longErr == nil {
		parsed, err = time.Duration(long), nil
	}
	switch {
	case err != nil:
		return 0, fmt.Errorf("%q is not a duration such as 90s, 15m, 1h30m, 1.5h, 1d or 1w", d)
	case parsed < shortest || parsed > longestDuration:
		return 0, fmt.Errorf("%q is not between %s and 3650d", d, shortest)
	case parsed%time.Second != 0:
		return 0, fmt.Errorf("%q is not a whole number of seconds", d)
	}
	return parsed, nil
}

// UnmarshalJSON also takes a value that is not a string, such as a bare number that an older
// schema let through, and leaves it for Parse to refuse.
func (d *Duration) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(d)) != nil {
		*d = Duration(data)
	}
	return nil
}

// Delay is a Duration that may also be 0s.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$') || (self.matches('^([0-9]{1,5}([.][0-9]+)?[hms]|[0-9]{1,12}ms|[0-9]{1,15}[nuµ]s)+$') && timestamp(0) + duration(self) == timestamp(duration(self).getSeconds()))",message="must be a duration with a unit, in whole seconds, such as 0s, 30s or 1m30s"
type Delay string

// Parse gives the length of time, or says what a good value looks like.
func (d Delay) Parse() (time.Duration, error) { return Duration(d).parse(0) }

// Date is a calendar day in UTC, such as 2027-01-04. The `T00:00:00Z` that kustomize appends to
// an unquoted date is accepted.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')",message="must be a day that exists, such as 2027-01-04"
type Date string

// Parse gives midnight UTC at the start of the day.
func (d Date) Parse() (time.Time, error) {
	day, err := time.Parse(time.DateOnly, strings.TrimSuffix(string(d), "T00:00:00Z"))
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is not a day that exists, such as 2027-01-04", d)
	}
	return day, nil
}

// Weekday is a day of the week: its English name or at least three letters of it, in any letter case.
// +kubebuilder:validation:MaxLength=9
// +kubebuilder:validation:XValidation:rule="size(self) >= 3 && ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'].exists(name, name.startsWith(self.lowerAscii()))",message="must be a day of the week, such as Sat or saturday"
type Weekday string

// Parse gives the day.
func (w Weekday) Parse() (time.Weekday, error) {
	for day := range time.Saturday + 1 {
		if len(w) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), strings.ToLower(string(w))) {
			return day, nil
		}
	}
	return 0, fmt.Errorf("%q is not a day of the week, such as Sat or saturday", w)
}

// Timestamp is a moment with its time zone, such as 2027-01-10T06:00:00Z.
// +kubebuilder:validation:MaxLength=40
// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})$') && timestamp(self) > timestamp(0)",message="must be a time with its zone, such as 2027-01-10T06:00:00Z"
type Timestamp string

// Parse gives the moment in UTC.
func (t Timestamp) Parse() (time.Time, error) {
	moment, err := time.Parse(time.RFC3339, string(t))
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is not a time with its zone, such as 2027-01-10T06:00:00Z", t)
	}
	return moment.UTC(), nil
}
