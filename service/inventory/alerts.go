package inventory

import (
	"context"
	"iter"
	"slices"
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

	// byLabel has the alerts of each label, the most recently received first.
	byLabel map[teamLabel][]*terdut.Alert
	// hasTeams says that the server tells which team an alert is for.
	hasTeams bool
}

type teamLabel struct {
	team        int64
	name, value string
}

// newAlerts keeps failures, since no write waits for this list and every switch would ask for it again.
func newAlerts(client *terdut.Client) *Shared[Alerts] {
	return &Shared[Alerts]{keepsFailures: true, fetch: func(ctx context.Context) (Alerts, error) {
		alerts := Alerts{ReadAt: time.Now(), byLabel: map[teamLabel][]*terdut.Alert{}}
		listed, err := client.Alerts(ctx, alertLimit)
		alerts.Cut = len(listed) >= alertLimit
		slices.SortFunc(listed, func(a, b terdut.Alert) int { return b.ReceivedAt.Compare(a.ReceivedAt) })
		for i, alert := range listed {
			alerts.hasTeams = alerts.hasTeams || alert.TeamID != 0
			for name, value := range alert.Labels {
				key := teamLabel{alert.TeamID, name, value}
				alerts.byLabel[key] = append(alerts.byLabel[key], &listed[i])
			}
		}
		return alerts, err
	}}
}

// Matching gives a team's alerts that have all of the labels, the most recently received first. It
// looks only at the alerts that have the rarest of those labels.
func (a Alerts) Matching(team int64, wanted labels.Set) iter.Seq[*terdut.Alert] {
	if !a.hasTeams {
		team = 0
	}
	return func(yield func(*terdut.Alert) bool) {
		var rarest []*terdut.Alert
		for name, value := range wanted {
			withLabel := a.byLabel[teamLabel{team, name, value}]
			if len(withLabel) == 0 {
				return
			}
			if rarest == nil || len(withLabel) < len(rarest) {
				rarest = withLabel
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
