package people

import (
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Unavailability is the reason why someone should not be paged on a day. It is worded to follow a username.
type Unavailability string

// The values of Unavailability. A schedule's status.onCallDoubt has the same words.
const (
	Available Unavailability = ""
	Away      Unavailability = "is away"
	Left      Unavailability = "has left"
)

// Availability says whether someone is away or has left on a day. Terdut does not know that; only the team's
// TerdutSchedule does. The username is as Terdut spells it.
type Availability func(username string, date time.Time) Unavailability

// Everyone is the Availability of a team that has no TerdutSchedule.
func Everyone(string, time.Time) Unavailability { return Available }

// Spelling gives a username of a spec as Terdut spells it, or "" if Terdut has no such user.
type Spelling func(v1alpha1.Name) string
