package service

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Roll looks up the people of an object, and keeps note of those who cannot be paged.
type Roll struct {
	users *inventory.Index[terdut.User]
	// earlier is the usernames that the spec's names have meant before.
	earlier  []string
	missing  map[string]bool
	inactive map[string]bool
}

// NewRoll starts a roll over a server's users, given those whom the object has applied.
func (p *Pass) NewRoll(users *inventory.Index[terdut.User], applied []string) *Roll {
	return &Roll{users: users, earlier: slices.Concat(applied, p.Status.GoneUsers), missing: map[string]bool{}, inactive: map[string]bool{}}
}

// Call looks up a user that the spec names.
func (r *Roll) Call(username v1alpha1.Name) (terdut.User, bool) {
	named := r.users.Resolve(username.String(), r.earlier...)
	if len(named) == 0 {
		r.missing[username.String()] = true
		return terdut.User{}, false
	}
	r.Include(named[0].ID)
	return named[0], true
}

// Gone gives the missing users who had been found before, for status.goneUsers.
func (r *Roll) Gone() (gone []string) {
	for _, typed := range slices.Sorted(maps.Keys(r.missing)) {
		if meant := inventory.Meant(typed, r.earlier); meant != "" {
			gone = append(gone, meant)
		}
	}
	return gone
}

// Include adds someone whom Terdut would page, though the spec may not name them.
func (r *Roll) Include(id int64) {
	if user, ok := r.users.ByID(id); ok && user.NtfyTopic == "" {
		r.inactive[user.Username] = true
	}
}

// Missing is the error for named users that the server lacks, or nil. The consequence says what
// the object does meanwhile.
func (r *Roll) Missing(consequence string) error {
	if len(r.missing) == 0 {
		return nil
	}
	return Errorf(v1alpha1.ReasonMissingUsers, "Missing users: %s; %s. Create them, or correct the names", bracketed(r.missing), consequence)
}

// Activity answers "can everyone here be paged?". Gaps are further reasons why not.
func (r *Roll) Activity(gaps ...string) *Activity {
	var faults []string
	if len(r.missing) > 0 {
		faults = append(faults, "Missing users: "+bracketed(r.missing))
	}
	if len(r.inactive) > 0 {
		faults = append(faults, "Inactive users: "+bracketed(r.inactive))
	}
	if faults = append(faults, gaps...); len(faults) > 0 {
		return &Activity{Reason: v1alpha1.ReasonInactive, Message: strings.Join(faults, ", ")}
	}
	return &Activity{Reason: v1alpha1.ReasonActive, Message: "Everyone here can be paged"}
}

// NobodyToday is the gap of a schedule, or of a ladder that relies on one, with an empty day.
const NobodyToday = "Nobody is on call today"

func bracketed(names map[string]bool) string {
	return fmt.Sprintf("[%s]", Enumerate(slices.Sorted(maps.Keys(names))))
}
