package inventory

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// slowServer takes a second to answer with what it held when it was asked.
type slowServer struct {
	users []terdut.User
	err   error
	reads int
}

func (s *slowServer) list(onChange func(terdut.User, bool)) *List[terdut.User] {
	return newList(userShape, func(context.Context) ([]terdut.User, error) {
		s.reads++
		users := slices.Clone(s.users)
		time.Sleep(time.Second)
		return users, s.err
	}, time.Now, onChange)
}

func get(t *testing.T, list *List[terdut.User], notBefore time.Time) *Index[terdut.User] {
	t.Helper()
	index, err := list.Get(t.Context(), notBefore)
	if err != nil {
		t.Error(err)
	}
	return index
}

func TestManyReadersShareOneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, start := &slowServer{}, time.Now()
		list := server.list(nil)
		for range 100 {
			go get(t, list, start)
		}
		time.Sleep(time.Minute)
		get(t, list, start)
		if server.reads != 1 {
			t.Errorf("%d reads, want 1", server.reads)
		}
		if get(t, list, time.Now()); server.reads != 2 {
			t.Errorf("%d reads after asking for a newer list, want 2", server.reads)
		}
	})
}

func TestAListInFlightLearnsOfOurCreate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list := (&slowServer{}).list(nil)
		go func() {
			time.Sleep(time.Second / 2)
			list.Add(terdut.User{ID: 1, Username: "ada"})
		}()
		if len(get(t, list, time.Now()).Resolve("ada")) != 1 {
			t.Error("the list lacks ada, who would be created again")
		}
	})
}

func TestAListFromBeforeAWriteIsNoReadBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, start := &slowServer{users: []terdut.User{{ID: 1}}}, time.Now()
		list := server.list(nil)
		go get(t, list, start)
		time.Sleep(time.Second / 2)
		synctest.Wait()
		server.users = nil
		list.Invalidate()
		if _, still := get(t, list, start).ByID(1); still {
			t.Error("the deleted user is still listed")
		}
	})
}

func TestAFailureIsSharedBrieflyAndAnAnswerForLonger(t *testing.T) {
	for kind, wantReads := range map[terdut.Kind]int{terdut.Failed: 2, terdut.Absent: 1} {
		synctest.Test(t, func(t *testing.T) {
			server, start := &slowServer{err: &terdut.Error{Kind: kind}}, time.Now()
			list := server.list(nil)
			for _, pause := range []time.Duration{0, failureLife / 2, failureLife} {
				time.Sleep(pause)
				if _, err := list.Get(t.Context(), start); !errors.Is(err, server.err) {
					t.Errorf("got %v, want the failure", err)
				}
			}
			if server.reads != wantReads {
				t.Errorf("kind %d: %d reads, want %d", kind, server.reads, wantReads)
			}
		})
	}
}

func TestOnlyWhatChangedIsToldOf(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		zone := func() *time.Location { return time.FixedZone("", 3600) } // Each decoding makes its own.
		users := func(topic string) []terdut.User {
			return []terdut.User{
				{ID: 1, Username: "ada", CreatedAt: time.Date(2027, 1, 4, 0, 0, 0, 0, zone())},
				{ID: 2, Username: "eve", NtfyTopic: topic},
			}
		}
		var told []string
		server := &slowServer{users: users("")}
		list := server.list(func(user terdut.User, _ bool) { told = append(told, user.Username) })
		get(t, list, time.Now())
		server.users = append(users("eve-pages"), terdut.User{ID: 3, Username: "bob"})
		get(t, list, time.Now())
		if slices.Sort(told); !slices.Equal(slices.Compact(told), []string{"bob", "eve"}) {
			t.Errorf("told of %v, want bob and eve", told)
		}
	})
}

func TestAUserIsFoundInAnotherCaseOnlyIfThatIsUnambiguous(t *testing.T) {
	index := newIndex(userShape, []terdut.User{{ID: 1, Username: "Ada"}, {ID: 2, Username: "Eve"}, {ID: 3, Username: "eve"}})
	for name, want := range map[string][]int64{"ada": {1}, "Ada": {1}, "Eve": {2}, "eve": {3}, "EVE": nil, "bob": nil} {
		var got []int64
		for _, user := range index.Resolve(name) {
			got = append(got, user.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q found %v, want %v", name, got, want)
		}
	}
}

func TestARenameKeepsATeamsListsInPlace(t *testing.T) {
	inv := New(nil, Watcher{TeamChanged: func(int64) {}}, time.Now)
	before := inv.Team(7)
	inv.Teams.Add(terdut.Team{ID: 7, Name: "renamed"})
	if inv.Team(7) != before || before.Switches.staleBefore.IsZero() {
		t.Error("a write under way would invalidate one list, and read back from another")
	}
}
