package inventory

import (
	"context"
	"iter"
	"slices"
	"time"
	"unique"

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
	byLabel map[teamLabel][]*Alert
	// hasTeams says that the server tells which team an alert is for.
	hasTeams bool
}

// Alert is what is kept of an alert. A list may have ten thousand, so its labels are not a map.
type Alert struct {
	StartsAt, ReceivedAt time.Time
	// Firing is false once the alert has expired, or Alertmanager has said that it is Resolved.
	Firing, Resolved bool
	labels           []unique.Handle[label]
}

type label struct{ name, value string }

// Labels gives the alert's labels.
func (a *Alert) Labels() labels.Set {
	set := make(labels.Set, len(a.labels))
	for _, l := range a.labels {
		set[l.Value().name] = l.Value().value
	}
	return set
}

type teamLabel struct {
	team  int64
	label unique.Handle[label]
}

// newAlerts keeps failures, since no write waits for this list and every switch would ask for it again.
func newAlerts(client *terdut.Client) *Shared[Alerts] {
	return &Shared[Alerts]{keepsFailures: true, fetch: func(ctx context.Context) (Alerts, error) {
		alerts, listed := Alerts{ReadAt: time.Now(), byLabel: map[teamLabel][]*Alert{}}, 0
		err := client.EachAlert(ctx, alertLimit, func(alert terdut.Alert) {
			listed++
			alerts.add(alert)
		})
		if err != nil {
			return Alerts{}, err
		}
		alerts.Cut = listed >= alertLimit
		for _, withLabel := range alerts.byLabel {
			slices.SortStableFunc(withLabel, func(a, b *Alert) int { return b.ReceivedAt.Compare(a.ReceivedAt) })
		}
		return alerts, nil
	}}
}

func (a *Alerts) add(alert terdut.Alert) {
	kept := &Alert{
		StartsAt: alert.StartsAt, ReceivedAt: alert.ReceivedAt, Firing: alert.Status == "firing", Resolved: alert.ResolutionSource == "alertmanager",
		labels: make([]unique.Handle[label], 0, len(alert.Labels)),
	}
	a.hasTeams = a.hasTeams || alert.TeamID != 0
	for name, value := range alert.Labels {
		key := teamLabel{alert.TeamID, unique.Make(label{name, value})}
		kept.labels, a.byLabel[key] = append(kept.labels, key.label), append(a.byLabel[key], kept)
	}
}

// Matching gives a team's alerts that have all of the labels, the most recently received first. It
// looks only at the alerts that have the rarest of those labels.
func (a Alerts) Matching(team int64, wanted labels.Set) iter.Seq[*Alert] {
	if !a.hasTeams {
		team = 0
	}
	return func(yield func(*Alert) bool) {
		var rarest []*Alert
		for name, value := range wanted {
			withLabel := a.byLabel[teamLabel{team, unique.Make(label{name, value})}]
			if len(withLabel) == 0 {
				return
			}
			if rarest == nil || len(withLabel) < len(rarest) {
				rarest = withLabel
			}
		}
		selector := labels.ValidatedSetSelector(wanted)
		for _, alert := range rarest {
			if selector.Matches(alert.Labels()) && !yield(alert) {
				return
			}
		}
	}
}
