// Package people resolves usernames, and says who can be paged. The kinds that name users share it.
package people

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Resolver looks up the users that an object names, and notes those who are missing or cannot be paged.
type Resolver struct {
	users *inventory.Index[terdut.User]
	// earlier is the usernames, as Terdut spells them, that the spec's names resolved to before.
	earlier  []string
	missing  sets.Set[string]
	inactive sets.Set[string]
}

// NewResolver makes a resolver over a server's users. Applied is the usernames that the object last applied.
func NewResolver(scope converge.Scope, users *inventory.Index[terdut.User], applied []string) *Resolver {
	return &Resolver{
		users: users, earlier: slices.Concat(applied, scope.Status.GoneUsers),
		missing: sets.New[string](), inactive: sets.New[string](),
	}
}

// Find finds a user that the spec names, and notes nothing.
func (r *Resolver) Find(username v1alpha1.Name) (terdut.User, bool) {
	named := r.users.Resolve(username.String(), r.earlier...)
	if len(named) == 0 {
		return terdut.User{}, false
	}
	return named[0], true
}

// Spell is the server's Spelling.
func (r *Resolver) Spell(username v1alpha1.Name) string {
	user, _ := r.Find(username)
	return user.Username
}

// Require is Find for a user who has to exist. It notes the name if Terdut lacks them.
func (r *Resolver) Require(username v1alpha1.Name) (terdut.User, bool) {
	user, exists := r.Find(username)
	if !exists {
		r.missing.Insert(username.String())
	}
	return user, exists
}

// Gone gives the missing users who had been found before, for status.goneUsers. Remembering them keeps the name of a
// deleted ada from resolving to Ada.
func (r *Resolver) Gone() (gone []string) {
	for _, typed := range sets.List(r.missing) {
		if known := inventory.MatchUsername(typed, r.earlier); known != "" {
			gone = append(gone, known)
		}
	}
	return gone
}

// Include is for a user whom Terdut would page. It notes them if they have no topic that works.
func (r *Resolver) Include(id int64) {
	if user, ok := r.users.ByID(id); ok && !terdut.IsTopic(user.NtfyTopic) {
		r.inactive.Insert(user.Username)
	}
}

// Missing is the error for named users that the server lacks, or nil. The consequence says what
// the object does meanwhile.
func (r *Resolver) Missing(consequence string) error {
	if len(r.missing) == 0 {
		return nil
	}
	return converge.Errorf(v1alpha1.ReasonMissingUsers,
		"Missing users: %s; %s. Create them, or correct the names", bracketed(r.missing), consequence)
}

// CannotBePaged gives the users who have been noted, as missing or as having no topic.
func (r *Resolver) CannotBePaged() []string { return sets.List(r.missing.Union(r.inactive)) }

// ActiveCondition is false if a user has been noted, or if there is a gap, such as NobodyToday.
func (r *Resolver) ActiveCondition(gaps ...string) *converge.ActiveCondition {
	var faults []string
	if len(r.missing) > 0 {
		faults = append(faults, "Missing users: "+bracketed(r.missing))
	}
	if len(r.inactive) > 0 {
		faults = append(faults, "Inactive users: "+bracketed(r.inactive))
	}
	faults = append(faults, gaps...)
	if len(faults) > 0 {
		return converge.Inactive("%s", strings.Join(faults, ", "))
	}
	return converge.Active("Everyone here can be paged")
}

// ByID gives a function that finds a user by id, or gives the zero user.
func ByID(users *inventory.Index[terdut.User]) func(id int64) terdut.User {
	return func(id int64) terdut.User {
		user, _ := users.ByID(id)
		return user
	}
}

// TopicFault says why a user cannot be paged, as in "ada has ...", or is "". It never shows the topic.
func TopicFault(user terdut.User) string {
	switch {
	case terdut.IsTopic(user.NtfyTopic):
		return ""
	case user.NtfyTopic == "":
		return "no ntfy topic"
	default:
		return "a topic that ntfy refuses"
	}
}

func bracketed(names sets.Set[string]) string {
	return fmt.Sprintf("[%s]", converge.Enumerate(sets.List(names)))
}
