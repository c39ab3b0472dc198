package service

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// UserResolver looks up the users that an object names, and notes those who are missing or cannot be paged.
type UserResolver struct {
	users *inventory.Index[terdut.User]
	// earlier is the usernames, as Terdut spells them, that the spec's names resolved to before.
	earlier  []string
	missing  sets.Set[string]
	inactive sets.Set[string]
}

// NewUserResolver makes a resolver over a server's users. Applied is the usernames that the object last applied.
func (s Scope) NewUserResolver(users *inventory.Index[terdut.User], applied []string) *UserResolver {
	return &UserResolver{users: users, earlier: slices.Concat(applied, s.Status.GoneUsers), missing: sets.New[string](), inactive: sets.New[string]()}
}

// Lookup finds a user that the spec names, or notes that the user is missing.
func (r *UserResolver) Lookup(username v1alpha1.Name) (terdut.User, bool) {
	named := r.users.Resolve(username.String(), r.earlier...)
	if len(named) == 0 {
		r.missing.Insert(username.String())
		return terdut.User{}, false
	}
	r.Include(named[0].ID)
	return named[0], true
}

// Gone gives the missing users who had been found before, for status.goneUsers.
func (r *UserResolver) Gone() (gone []string) {
	for _, typed := range sets.List(r.missing) {
		if meant := inventory.Meant(typed, r.earlier); meant != "" {
			gone = append(gone, meant)
		}
	}
	return gone
}

// Include makes Activity cover a user whom Terdut would page, even if the spec does not name them.
func (r *UserResolver) Include(id int64) {
	if user, ok := r.users.ByID(id); ok && user.NtfyTopic == "" {
		r.inactive.Insert(user.Username)
	}
}

// Missing is the error for named users that the server lacks, or nil. The consequence says what
// the object does meanwhile.
func (r *UserResolver) Missing(consequence string) error {
	if len(r.missing) == 0 {
		return nil
	}
	return Errorf(v1alpha1.ReasonMissingUsers, "Missing users: %s; %s. Create them, or correct the names", bracketed(r.missing), consequence)
}

// Activity says whether every user can be paged. Gaps are further reasons to report Inactive, such as NobodyToday.
func (r *UserResolver) Activity(gaps ...string) *Activity {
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

// NobodyToday is reported by a schedule, or a ladder that pages whoever is on call, when today has nobody.
const NobodyToday = "Nobody is on call today"

func bracketed(names sets.Set[string]) string {
	return fmt.Sprintf("[%s]", Enumerate(sets.List(names)))
}
