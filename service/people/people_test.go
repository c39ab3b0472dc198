package people

import (
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// withResolver runs a test against a server that has ada, grace and linus, and Eve, who has no topic.
func withResolver(t *testing.T, applied []string, test func(*Resolver)) {
	obj := &v1alpha1.TerdutTeam{}
	f := servicetest.New[*v1alpha1.TerdutTeam](t, nil, obj, &obj.Status.ManagedStatus)
	f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users, faketerdut.User{Username: "Eve"}) })
	f.Call(v1alpha1.ReasonApplied, nil, func(scope converge.Scope) error {
		users, err := scope.Reader().Users(t.Context())
		if err == nil {
			test(NewResolver(scope, users, applied))
		}
		return err
	})
}

func TestANameIsFoundInAnyLetterCase(t *testing.T) {
	withResolver(t, nil, func(r *Resolver) {
		servicetest.Equal(t, "ADA", r.Spell("ADA"), "ada")
		servicetest.Equal(t, "bob", r.Spell("bob"), "")
		servicetest.Equal(t, "the error", r.Missing("nothing is done"), nil)
	})
}

func TestANameThatWasFoundOnceNeverMeansAnotherUser(t *testing.T) {
	withResolver(t, []string{"eve"}, func(r *Resolver) {
		_, found := r.Require("eve")
		r.Require("bob")
		servicetest.Equal(t, "eve is found", found, false)
		servicetest.Equal(t, "the users who are gone", r.Gone(), []string{"eve"})
		servicetest.Says(t, r.Missing("nothing is done").Error(), "Missing users: [bob, eve]; nothing is done")
	})
}

func TestOnlySomeoneWhoIsPagedNeedsATopic(t *testing.T) {
	withResolver(t, nil, func(r *Resolver) {
		eve, _ := r.Require("eve")
		servicetest.Equal(t, "before she is paged", r.ActiveCondition(), converge.Active("Everyone here can be paged"))

		r.Include(eve.ID)
		r.Require("bob")
		servicetest.Equal(t, "afterwards", r.ActiveCondition(NobodyToday),
			converge.Inactive("Missing users: [bob], Inactive users: [Eve], Nobody is on call today"))
		servicetest.Equal(t, "who cannot be paged", r.CannotBePaged(), []string{"Eve", "bob"})
	})
}

func TestTheDayOfOnCallIsInUTC(t *testing.T) {
	days := []terdut.ScheduleEntry{{Date: "2027-01-01", UserID: 1}, {Date: "2027-01-02", UserID: 2}}
	evening := time.Date(2027, 1, 1, 16, 0, 0, 0, time.FixedZone("San Francisco", -8*60*60))
	servicetest.Equal(t, "before midnight", OnCall(days, evening.Add(-time.Second)), 1)
	servicetest.Equal(t, "at midnight", OnCall(days, evening), 2)
	servicetest.Equal(t, "after the last day", OnCall(days, evening.AddDate(0, 0, 1)), 0)
}

func TestATopicFaultNeverShowsTheTopic(t *testing.T) {
	for topic, want := range map[string]string{"pages": "", "": "no ntfy topic", "my desk": "a topic that ntfy refuses"} {
		servicetest.Equal(t, topic, TopicFault(terdut.User{NtfyTopic: topic}), want)
	}
}
