package inventory

import (
	"context"
	"sync"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Team is the lists of one team.
type Team struct {
	Switches     *List[terdut.Switch]
	Integrations *List[terdut.Integration]
	Members      *Shared[[]terdut.Member]
	Escalation   *Shared[terdut.Escalation]

	client *terdut.Client
	id     int64
	now    func() time.Time
	used   time.Time // guarded by the inventory's lock

	mu           sync.Mutex
	schedule     *Shared[[]terdut.ScheduleEntry]
	scheduleFrom string
}

func newTeam(client *terdut.Client, id int64, now func() time.Time) *Team {
	return &Team{
		Switches:     newList(switchShape, ofTeam(id, client.Switches), now, nil),
		Integrations: newList(integrationShape, ofTeam(id, client.Integrations), now, nil),
		Members:      &Shared[[]terdut.Member]{fetch: ofTeam(id, client.Members), now: now},
		Escalation:   &Shared[terdut.Escalation]{fetch: ofTeam(id, client.Escalation), now: now},
		client:       client,
		id:           id,
		now:          now,
	}
}

// Schedule gives the list of schedule entries for ScheduleDays days, starting on the UTC day of now.
func (t *Team) Schedule(now time.Time) *Shared[[]terdut.ScheduleEntry] {
	t.mu.Lock()
	defer t.mu.Unlock()
	if from := now.UTC().Format(time.DateOnly); from != t.scheduleFrom {
		to := now.UTC().AddDate(0, 0, ScheduleDays-1).Format(time.DateOnly)
		t.scheduleFrom = from
		t.schedule = &Shared[[]terdut.ScheduleEntry]{now: t.now, fetch: func(ctx context.Context) ([]terdut.ScheduleEntry, error) {
			return t.client.Schedule(ctx, t.id, from, to)
		}}
	}
	return t.schedule
}

func (t *Team) invalidateUserData() {
	t.Members.Invalidate()
	t.Escalation.Invalidate()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.schedule != nil {
		t.schedule.Invalidate()
	}
}

func ofTeam[V any](id int64, fetch func(context.Context, int64) (V, error)) func(context.Context) (V, error) {
	return func(ctx context.Context) (V, error) { return fetch(ctx, id) }
}

var (
	switchShape = shape[terdut.Switch]{
		identify: func(s terdut.Switch) (int64, string, time.Time) { return s.ID, s.Name, s.CreatedAt },
	}
	integrationShape = shape[terdut.Integration]{
		identify: func(i terdut.Integration) (int64, string, time.Time) { return i.ID, i.Name, i.CreatedAt },
	}
)
