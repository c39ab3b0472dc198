package deadman

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// mostSenders bounds how many of the alerts that feed one switch are compared with each other.
const mostSenders = 10

const eventSeveralSenders = "SeveralSenders"

// Heartbeat is the alert that a switch waits for.
type Heartbeat struct {
	Labels  labels.Set
	Timeout time.Duration
	// Switch is the record of the switch that waits for the heartbeat, or nil.
	Switch *v1alpha1.Remote
	// Advice tells the user what to check if the heartbeat does not arrive.
	Advice string
}

// ActiveCondition says whether Terdut has received the heartbeat within the timeout. It also gives the alerts that
// carried the heartbeat, newest first. The message changes only when the answer does, so the status stays quiet.
func (h Heartbeat) ActiveCondition(
	ctx context.Context, scope converge.Scope,
) (active *converge.ActiveCondition, recent []*terdut.Alert) {
	const question = "whether the heartbeat arrives"
	alerts, err := converge.CachedList(ctx, scope, scope.Inventory.Alerts, scope.ServerDriftCheck)
	if err != nil {
		return converge.CannotTell(question, err), nil
	}
	var late, ended *terdut.Alert
	madeAt := h.switchMadeAt()
	for alert := range alerts.Matching(scope.Team.ID, h.Labels) {
		if resolved(alert) {
			ended = cmp.Or(ended, alert)
			continue
		}
		if alerts.ReadAt.Sub(alert.ReceivedAt) > h.Timeout || alert.ReceivedAt.Before(madeAt) || len(recent) == mostSenders {
			late = alert
			break
		}
		recent = append(recent, alert)
	}
	silence := "Terdut has had no heartbeat within " + model.Duration(h.Timeout).String()
	switch {
	case len(recent) > 0:
		if err := checkAttribution(ctx, scope, alerts, recent); err != nil {
			return converge.CannotTell(question, err), nil
		}
		return converge.Active("The heartbeat arrives in Terdut"), recent
	case alerts.Cut:
		return converge.CannotTell(question, converge.Errorf(v1alpha1.ReasonUnsupported, "Terdut has too many alerts to list them all")), nil
	case ended != nil:
		return converge.Inactive("The heartbeat has stopped: its alert was resolved at %s. %s", ended.ReceivedAt.UTC().Format(time.RFC3339), h.Advice), nil
	case late == nil:
		return converge.Inactive("%s, and has never seen one, so the switch may not be armed. %s", silence, h.Advice), nil
	case late.ReceivedAt.IsZero():
		return converge.CannotTell(question, converge.Errorf(v1alpha1.ReasonUnsupported, "Terdut lists it, but not when it last arrived")), nil
	case alerts.ReadAt.Sub(late.ReceivedAt) <= h.Timeout:
		return converge.Inactive("Terdut has had no heartbeat since the switch was made, so it is not armed; the last came at %s. %s",
			late.ReceivedAt.UTC().Format(time.RFC3339), h.Advice), nil
	default:
		return converge.Inactive("%s; the last came at %s. %s", silence, late.ReceivedAt.UTC().Format(time.RFC3339), h.Advice), nil
	}
}

// switchMadeAt gives the time at which the operator created the switch, or zero if someone else did. An earlier
// heartbeat has not armed the switch. Terdut's timestamp is preferred, since Terdut's clock also dates the heartbeats.
func (h Heartbeat) switchMadeAt() time.Time {
	if h.Switch == nil || h.Switch.MadeAt == "" {
		return time.Time{}
	}
	madeAt, _ := time.Parse(time.RFC3339, cmp.Or(h.Switch.CreatedAt, h.Switch.MadeAt)) // The operator formatted both.
	return madeAt
}

// activeCondition goes by the switch that Terdut holds and not by the spec, so the timeout includes any pause.
func activeCondition(
	ctx context.Context, scope converge.Scope, observed terdut.Switch, obj *v1alpha1.TerdutDeadmanSwitch,
) *converge.ActiveCondition {
	if observed.ID == 0 {
		return converge.Inactive("Terdut does not list the switch; see the Ready condition")
	}
	wanted, ok := parseMatcher(observed.Matcher)
	if !ok && child.IsGenerated(obj) {
		// A source sets heartbeat.matcher when its server needs another syntax. Reporting False here would raise an
		// alert that the user could do nothing about.
		return converge.CannotTell("what the matcher matches", converge.Errorf(v1alpha1.ReasonUnsupported, "it is not label=value terms; see the TerdutAlertSource's Active condition"))
	}
	if !ok {
		return converge.Inactive("The matcher is not label=value terms, so it may never match; write it %s", plainSpelling(observed.Matcher))
	}
	active, recent := Heartbeat{
		Labels: wanted, Timeout: time.Duration(observed.TimeoutSeconds) * time.Second, Switch: obj.Status.Remote,
		Advice: "Check that an alert with the matcher's labels is firing, and that Alertmanager routes it to this team's webhook",
	}.ActiveCondition(ctx, scope)
	differing := differingLabels(recent)
	if len(differing) > 0 {
		warning := "Several alerts feed this switch, so one that lives may hide one that dies. They differ in " +
			converge.Enumerate(differing) + "; give each its own switch, with such a label in its matcher"
		active.Message += ". " + warning
		if !obj.Status.SeveralSenders {
			scope.Events.Warning(eventSeveralSenders, warning)
		}
	}
	if len(recent) > 0 {
		obj.Status.SeveralSenders = len(differing) > 0
	}
	return active
}

// differingLabels names the labels in which the newest alert differs from others that fire at the same time. It leaves
// out the values, since the alerts may belong to another team.
func differingLabels(recent []*terdut.Alert) []string {
	names := sets.New[string]()
	for _, other := range recent {
		newest := recent[0]
		// An alert that was last sent before the newest began has been replaced by it.
		replaced := other.ReceivedAt.Before(newest.StartsAt) || newest.StartsAt.IsZero() && other.Status != "firing"
		if replaced {
			continue
		}
		one, another := newest.Labels, other.Labels
		for name := range labels.Merge(one, another) {
			if one[name] != another[name] {
				names.Insert(fmt.Sprintf("%.63q", name))
			}
		}
	}
	return sets.List(names)
}

// resolved says whether Alertmanager has ended the alert, in which case the last notification was no heartbeat. An
// alert that Terdut let expire still counts as a heartbeat, since an alert that is sent only once a day expires in
// between.
func resolved(alert *terdut.Alert) bool {
	return alert.Status == "resolved" && alert.ResolutionSource != "expiry"
}
