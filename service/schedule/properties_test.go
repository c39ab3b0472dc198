package schedule_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"k8s.io/utils/clock"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

var people = []v1alpha1.Name{"ada", "grace", "linus", "eve"}

// story is one schedule's life against the fake Terdut, under a clock of its own.
type story struct {
	*testing.T
	rand   *rand.Rand
	server *faketerdut.Server
	client *terdut.Client
	obj    v1alpha1.TerdutSchedule
	now    time.Time
	// swapped is the days that were given to somebody by hand.
	swapped map[string]v1alpha1.Name
}

func TestAnyRotationThroughAnyEditsSwapsAndDays(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newStory(t, seed)
			for range 25 {
				before := s.held()
				s.server.ClearRequests()
				provisional := s.obj.Status.LastApplied != nil && s.obj.Status.LastApplied.ProvisionalDay == s.date(0)
				s.ensure()
				s.checkDays(before, provisional)
				if posts := s.count(http.MethodPost); posts > len(people) {
					t.Fatalf("%d POSTs for %d people", posts, len(people))
				}

				s.server.ClearRequests()
				s.ensure()
				if writes := s.count(http.MethodPost) + s.count(http.MethodDelete); writes > 0 {
					t.Fatalf("a second pass wrote %d times", writes)
				}
				s.somethingHappens()
			}
		})
	}
}

func newStory(t *testing.T, seed uint64) *story {
	s := &story{T: t, rand: rand.New(rand.NewPCG(seed, 0)), swapped: map[string]v1alpha1.Name{}}
	s.now = time.Date(2028, 2, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(s.rand.Int64N(int64(60 * 24 * time.Hour))))
	s.server = faketerdut.New(faketerdut.Options{APIKey: "key"})
	s.server.Edit(func(state *faketerdut.State) {
		for _, name := range people {
			state.Users = append(state.Users, faketerdut.User{Username: string(name), NtfyTopic: "topic"})
		}
	})
	listener := httptest.NewServer(s.server)
	t.Cleanup(listener.Close)
	var err error
	if s.client, err = terdut.New(terdut.Config{Endpoint: listener.URL, APIKey: "key"}); err != nil {
		t.Fatal(err)
	}
	for _, edit := range s.edits() {
		edit()
	}
	return s
}

func (s *story) date(daysFromToday int) string {
	return s.now.AddDate(0, 0, daysFromToday).Format(time.DateOnly)
}

func (s *story) anyone() v1alpha1.Name { return people[s.rand.IntN(len(people))] }

func (s *story) edits() []func() {
	spec := &s.obj.Spec
	return []func(){
		func() {
			spec.Users = []v1alpha1.Name{s.anyone(), s.anyone(), "missing", s.anyone()}[:1+s.rand.IntN(4)]
			s.rand.Shuffle(len(spec.Users), func(i, j int) { spec.Users[i], spec.Users[j] = spec.Users[j], spec.Users[i] })
		},
		func() { spec.StartDate = v1alpha1.Date(s.date(s.rand.IntN(50) - 40)) },
		func() { spec.ShiftDays = 1 + s.rand.Int64N(8) },
		func() { spec.HorizonDays = 1 + s.rand.Int64N(20) },
		func() {
			spec.SwapPolicy = []v1alpha1.SwapPolicy{v1alpha1.SwapKeep, v1alpha1.SwapRevert}[s.rand.IntN(2)]
		},
		func() {
			spec.Overrides = nil
			for range s.rand.IntN(3) {
				from := s.rand.IntN(12) - 3
				spec.Overrides = append(spec.Overrides, v1alpha1.Override{
					Username: s.anyone(), From: v1alpha1.Date(s.date(from)), To: v1alpha1.Date(s.date(from + s.rand.IntN(4))),
				})
			}
		},
	}
}

func (s *story) somethingHappens() {
	for range 1 + s.rand.IntN(2) {
		switch edits, date := s.edits(), s.date(s.rand.IntN(12)); s.rand.IntN(5) {
		case 0:
			s.now = s.now.Add(time.Duration(s.rand.Int64N(int64(72 * time.Hour))))
		case 1:
			s.byHand(date, s.anyone())
		case 2:
			s.byHand(date, "")
		default:
			edits[s.rand.IntN(len(edits))]()
		}
	}
}

func (s *story) byHand(date string, user v1alpha1.Name) {
	s.swapped[date] = user
	s.server.Edit(func(state *faketerdut.State) {
		state.Schedule = slices.DeleteFunc(state.Schedule, func(shift faketerdut.Shift) bool { return shift.Date == date })
		if user != "" {
			state.Schedule = append(state.Schedule, faketerdut.Shift{Date: date, UserID: state.User(string(user)).ID})
		}
	})
}

func (s *story) ensure() {
	target := converge.Target{Client: s.client, Inventory: inventory.New(s.client, inventory.Watcher{UserChanged: func(string) {}}, time.Now)}
	scope := converge.Scope{
		Clock:  clock.RealClock{},
		Target: target, Now: s.now, Generation: 1,
		Status: &s.obj.Status.ManagedStatus, State: &converge.ObjectState{}, Save: func(context.Context) error { return nil },
		Events: &converge.EventRecorder{},
	}
	if _, err := (schedule.Service{}).Ensure(s.Context(), scope, &s.obj); err != nil && converge.Classify(err).Reason != v1alpha1.ReasonMissingUsers {
		s.Fatal(err)
	}
}

func (s *story) count(method string) int {
	return len(slices.DeleteFunc(s.server.Requests(), func(r faketerdut.Request) bool { return r.Method != method }))
}

type holding struct {
	entry int64
	user  v1alpha1.Name
}

func (s *story) held() map[string]holding {
	held := map[string]holding{}
	for _, shift := range s.server.Snapshot().Schedule {
		if _, twice := held[shift.Date]; twice {
			s.Fatalf("%s has two people", shift.Date)
		}
		held[shift.Date] = holding{shift.ID, people[shift.UserID-1]}
	}
	return held
}

func (s *story) checkDays(before map[string]holding, provisional bool) {
	after := s.held()
	for ago := 1; ago < 100; ago++ {
		if date := s.date(-ago); after[date] != before[date] {
			s.Fatalf("the past was written: %s went from %v to %v", date, before[date], after[date])
		}
	}
	for ahead := range int(s.obj.Spec.HorizonDays) {
		date := s.date(ahead)
		want, overridden := s.expected(date)
		got, had := after[date].user, before[date].user
		switch {
		case !overridden && ahead == 0 && provisional && got == want:
		case want == "" && ahead > 0 && had != "" && !slices.Contains(s.obj.Spec.Users, had) && got != had:
			want, _ = s.expected(string(s.obj.Spec.StartDate))
		case !overridden && (ahead == 0 || want == "") && had != "":
			want = had
		case !overridden && got == had && got == s.swapped[date] && got != "" && (want == "" || s.obj.Spec.SwapPolicy == v1alpha1.SwapKeep):
			want = got // Which swaps must stay is pinned by TestThePolicy.
		}
		if got != want {
			s.Fatalf("on %s, %s has %q, want %q; spec: %+v", s.date(0), date, got, want, s.obj.Spec)
		}
	}
}

// expected walks the rotation a day at a time, as a person with a wall calendar would.
func (s *story) expected(date string) (user v1alpha1.Name, overridden bool) {
	spec := s.obj.Spec
	for _, override := range spec.Overrides {
		if string(override.From) <= date && date <= string(override.To) {
			user, overridden = override.Username, true
		}
	}
	if overridden || date < string(spec.StartDate) {
		return user, overridden
	}
	turn, served := 0, int64(0)
	for d, _ := time.Parse(time.DateOnly, string(spec.StartDate)); d.Format(time.DateOnly) < date; d = d.AddDate(0, 0, 1) {
		if served++; served == spec.ShiftDays {
			turn, served = turn+1, 0
		}
	}
	if spec.Users[turn%len(spec.Users)] == "missing" {
		turn++
	}
	return spec.Users[turn%len(spec.Users)], false
}
