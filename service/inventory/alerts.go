package inventory

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"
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

	// postings has an entry for each label of each alert. It is sorted by label, and then the most recently received first.
	postings []posting
	// hasTeams says that the server tells which team an alert is for.
	hasTeams bool
}

// Alert is what is kept of an alert. A list may have ten thousand, so they share their labels.
type Alert struct {
	StartsAt, ReceivedAt time.Time
	// Firing is false once the alert has expired, or Alertmanager has said that it is Resolved.
	Firing, Resolved bool
	labels           []*label
}

// label is a label of some of one team's alerts.
type label struct {
	team        int64
	name, value string
}

func (l *label) compare(other *label) int {
	return cmp.Or(cmp.Compare(l.team, other.team), cmp.Compare(l.name, other.name), cmp.Compare(l.value, other.value))
}

type posting struct {
	label *label
	alert *Alert
}

// Labels gives the alert's labels.
func (a *Alert) Labels() labels.Set {
	set := make(labels.Set, len(a.labels))
	for _, l := range a.labels {
		set[l.name] = l.value
	}
	return set
}

func newAlerts(client *terdut.Client) *Shared[Alerts] {
	return &Shared[Alerts]{oncePerCheck: true, fetch: func(ctx context.Context) (Alerts, error) { return readAlerts(ctx, client) }}
}

func readAlerts(ctx context.Context, client *terdut.Client) (Alerts, error) {
	alerts, shared := Alerts{ReadAt: time.Now()}, map[label]*label{}
	listed, err := client.Alerts(ctx, alertLimit)
	if err != nil {
		return Alerts{}, err
	}
	for _, alert := range listed {
		alerts.hasTeams = alerts.hasTeams || alert.TeamID != 0
		kept := &Alert{StartsAt: alert.StartsAt, ReceivedAt: alert.ReceivedAt, Firing: alert.Status == "firing", Resolved: alert.ResolutionSource == "alertmanager"}
		for name, value := range alert.Labels {
			l := label{alert.TeamID, name, value}
			if shared[l] == nil {
				shared[l] = new(l)
			}
			kept.labels, alerts.postings = append(kept.labels, shared[l]), append(alerts.postings, posting{shared[l], kept})
		}
	}
	alerts.Cut = len(listed) >= alertLimit
	slices.SortStableFunc(alerts.postings, func(a, b posting) int {
		return cmp.Or(a.label.compare(b.label), b.alert.ReceivedAt.Compare(a.alert.ReceivedAt))
	})
	return alerts, nil
}

func (a Alerts) withLabel(l label) []posting {
	start := sort.Search(len(a.postings), func(i int) bool { return a.postings[i].label.compare(&l) >= 0 })
	end := sort.Search(len(a.postings), func(i int) bool { return a.postings[i].label.compare(&l) > 0 })
	return a.postings[start:end]
}

// Matching gives a team's alerts that have all of the labels, the most recently received first. It
// looks only at the alerts that have the rarest of those labels.
func (a Alerts) Matching(team int64, wanted labels.Set) iter.Seq[*Alert] {
	if !a.hasTeams {
		team = 0
	}
	return func(yield func(*Alert) bool) {
		var rarest []posting
		for name, value := range wanted {
			withLabel := a.withLabel(label{team, name, value})
			if len(withLabel) == 0 {
				return
			}
			if rarest == nil || len(withLabel) < len(rarest) {
				rarest = withLabel
			}
		}
		selector := labels.ValidatedSetSelector(wanted)
		for _, p := range rarest {
			if selector.Matches(p.alert.Labels()) && !yield(p.alert) {
				return
			}
		}
	}
}
