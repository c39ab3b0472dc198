package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// Mentions gives every username in a spec, also in the parts that are over.
func Mentions(spec v1alpha1.TerdutScheduleSpec) []people.Mention {
	return mentionsOutside(spec, nil)
}

// MentionsToCome gives the usernames that Terdut must have. It leaves out the layers, absences and overrides that are
// over, since those may name someone who has been deleted. Nothing is left out of a spec that is invalid.
func MentionsToCome(spec v1alpha1.TerdutScheduleSpec, now time.Time) []people.Mention {
	r, err := offlineRotation(spec, dayOf(now))
	if err != nil {
		return Mentions(spec)
	}
	return mentionsOutside(spec, r.partsOver(dayOf(now)))
}

// mentionsOutside gives the usernames of a spec, except in the skipped parts, such as layers[0].
func mentionsOutside(spec v1alpha1.TerdutScheduleSpec, skipped map[string]bool) (mentions []people.Mention) {
	add := func(part, field string, username v1alpha1.Name) {
		if !skipped[part] {
			mentions = append(mentions, people.Mention{Field: "spec." + part + field, Username: username})
		}
	}
	for i, username := range spec.Users {
		add("users", indexed("", i), username)
	}
	for i, layer := range spec.Layers {
		for j, username := range layer.Users {
			add(indexed("layers", i), indexed(".users", j), username)
		}
	}
	for i, absence := range spec.Away {
		add(indexed("away", i), ".username", absence.Username)
	}
	for i, override := range spec.Overrides {
		add(indexed("overrides", i), ".username", override.Username)
	}
	return mentions
}

func indexed(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

// partsOver says of each part of the spec whether its last day has passed.
func (r rotation) partsOver(today day) map[string]bool {
	over := map[string]bool{}
	for _, l := range r.layers {
		over[l.field] = l.until < today
	}
	for i, absence := range r.away {
		over[indexed("away", i)] = absence.to < today
	}
	for i, override := range r.overrides {
		over[indexed("overrides", i)] = override.to < today
	}
	return over
}

// UsersInUse gives the users who must not be deleted while the schedule is as it is. It has no clock to tell which
// layers and overrides are over, so it goes by status.lastApplied, which has only what is still to come.
func UsersInUse(obj *v1alpha1.TerdutSchedule) (usernames []string) {
	hasLayers := len(obj.Spec.Layers) > 0
	if !hasLayers {
		for _, username := range obj.Spec.Users {
			usernames = append(usernames, username.String())
		}
	}
	applied := obj.Status.LastApplied
	if applied == nil {
		return usernames
	}
	usernames = append(usernames, applied.Users...)
	for i, shift := range applied.Shifts {
		// A shift normally keeps its holder from being deleted. Two kinds of shift do not, since their holder may have
		// left. One is a first shift of a single day, which the holder is only finishing. The other is a shift in a
		// spec with layers, if no override names the holder. applied.Users already has the layers' present users.
		onlyToday := i == 0 && shift.From == shift.To
		hasOverride := slices.ContainsFunc(obj.Spec.Overrides, func(override v1alpha1.Override) bool {
			return strings.EqualFold(override.Username.String(), shift.Username)
		})
		if !onlyToday && (hasOverride || !hasLayers) {
			usernames = append(usernames, shift.Username)
		}
	}
	return usernames
}
