package inventory

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// alertLimit is how many alerts are asked for.
const alertLimit = 10000

// Alerts is a server's alerts, firing or resolved, at one moment.
type Alerts struct {
	ReadAt time.Time
	// Cut says that the server may hold more than it listed.
	Cut bool
	// HasTeams says that the server tells which team an alert is for.
	HasTeams bool
	// Awaited is used only if HasTeams is false. The first reader that needs Awaited fills it in for all readers.
	Awaited *Awaited

	// withLabel has the alerts that carry each label, the most recently received first.
	withLabel map[label][]*terdut.Alert
}

// Awaited says which teams have a switch that matches an alert.
type Awaited struct {
	sync.Once
	// Teams is by the id of the alert.
	Teams map[int64][]int64
	Err   error
}

// label is a label of some of one team's alerts.
type label struct {
	team        int64
	name, value string
}

func newAlerts(client *terdut.Client, now func() time.Time) *Shared[Alerts] {
	fetch := func(ctx context.Context) (Alerts, error) { return readAlerts(ctx, client, now()) }
	return &Shared[Alerts]{fetch: fetch, now: now, oncePerCheck: true}
}

func readAlerts(ctx context.Context, client *terdut.Client, now time.Time) (Alerts, error) {
	alerts := Alerts{ReadAt: now, Awaited: &Awaited{}, withLabel: map[label][]*terdut.Alert{}}
	listed, err := client.Alerts(ctx, alertLimit)
	if err != nil {
		return Alerts{}, err
	}
	alerts.Cut = len(listed) >= alertLimit
	slices.SortStableFunc(listed, func(a, b terdut.Alert) int { return b.ReceivedAt.Compare(a.ReceivedAt) })
	for i, alert := range listed {
		alerts.HasTeams = alerts.HasTeams || alert.TeamID != 0
		for name, value := range alert.Labels {
			l := label{alert.TeamID, name, value}
			alerts.withLabel[l] = append(alerts.withLabel[l], &listed[i])
		}
	}
	return alerts, nil
}

// Matching gives a team's alerts that have all of the labels, the most recently received first. It
// looks only at the alerts that have the rarest of those labels.
func (a Alerts) Matching(team int64, wanted labels.Set) iter.Seq[*terdut.Alert] {
	if !a.HasTeams {
		team = 0
	}
	return func(yield func(*terdut.Alert) bool) {
		var rarest []*terdut.Alert
		for name, value := range wanted {
			alerts := a.withLabel[label{team, name, value}]
			if len(alerts) == 0 {
				return
			}
			if rarest == nil || len(alerts) < len(rarest) {
				rarest = alerts
			}
		}
		selector := labels.ValidatedSetSelector(wanted)
		for _, alert := range rarest {
			if selector.Matches(labels.Set(alert.Labels)) && !yield(alert) {
				return
			}
		}
	}
}
