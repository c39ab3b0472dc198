package deadman

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// mostSenders bounds how many of the alerts that feed one switch are compared with each other.
const mostSenders = 10

// Heartbeat is the alert that a switch waits for.
type Heartbeat struct {
	Labels  labels.Set
	Timeout time.Duration
	// Advice says where to look if it does not arrive.
	Advice string
}

// Activity says whether Terdut has received the heartbeat within the timeout, and gives the alerts
// that it came in, newest first. An alert counts whatever its status, since Terdut expires one that
// is sent only once a day. While the answer stays the same, so does the message.
func (h Heartbeat) Activity(ctx context.Context, scope service.Scope) (activity *service.Activity, recent []*inventory.Alert) {
	const question = "whether the heartbeat arrives"
	alerts, err := scope.Inventory.Alerts.Get(ctx, scope.ServerDriftCheck)
	if err != nil {
		return service.CannotTell(question, err), nil
	}
	var late *inventory.Alert
	for alert := range alerts.Matching(scope.Team.ID, h.Labels) {
		if alerts.ReadAt.Sub(alert.ReceivedAt) > h.Timeout || len(recent) == mostSenders {
			late = alert
			break
		}
		recent = append(recent, alert)
	}
	silence := "Terdut has had no heartbeat within " + model.Duration(h.Timeout).String()
	switch {
	case len(recent) > 0:
		return service.Active("The heartbeat arrives in Terdut"), recent
	case alerts.Cut:
		return service.CannotTell(question, service.Errorf(v1alpha1.ReasonUnsupported, "Terdut has too many alerts to list them all")), nil
	case late == nil:
		return service.Inactive("%s, and has never seen one, so the switch may not be armed. %s", silence, h.Advice), nil
	case late.ReceivedAt.IsZero():
		return service.CannotTell(question, service.Errorf(v1alpha1.ReasonUnsupported, "Terdut lists it, but not when it last arrived")), nil
	default:
		return service.Inactive("%s; the last came at %s. %s", silence, late.ReceivedAt.UTC().Format(time.RFC3339), h.Advice), nil
	}
}

// activity judges the switch as Terdut holds it, so its timeout includes any pause.
func activity(ctx context.Context, scope service.Scope, observed terdut.Switch, obj *v1alpha1.TerdutDeadmanSwitch) *service.Activity {
	if observed.ID == 0 {
		return service.Inactive("Terdut does not list the switch; see the Ready condition")
	}
	wanted, ok := parseMatcher(observed.Matcher)
	if !ok && child.IsGenerated(obj) {
		// heartbeat.matcher exists for servers with another syntax. False would raise an alert that nothing can cure.
		return service.CannotTell("what the matcher matches", service.Errorf(v1alpha1.ReasonUnsupported, "it is not label=value terms; see the TerdutAlertSource's Active condition"))
	}
	if !ok {
		return service.Inactive("The matcher is not label=value terms, so it may never match; write it %s", plainSpelling(observed.Matcher))
	}
	activity, recent := Heartbeat{
		Labels: wanted, Timeout: time.Duration(observed.TimeoutSeconds) * time.Second,
		Advice: "Check that an alert with the matcher's labels is firing, and that Alertmanager routes it to this team's webhook",
	}.Activity(ctx, scope)
	differing := differingLabels(recent)
	if len(differing) > 0 {
		warning := "Several alerts feed this switch, so one that lives may hide one that dies. They differ in " +
			service.Enumerate(differing) + "; give each its own switch, with such a label in its matcher"
		if activity.Message += ". " + warning; !obj.Status.SeveralSenders {
			scope.Events.Warning(service.EventSeveralSenders, warning)
		}
	}
	if len(recent) > 0 {
		obj.Status.SeveralSenders = len(differing) > 0
	}
	return activity
}

// differingLabels names the labels that tell the newest alert from others which were sent at the same
// time. Their values stay out, since the alerts may be another team's.
func differingLabels(recent []*inventory.Alert) []string {
	names := sets.New[string]()
	for _, other := range recent {
		newest := recent[0]
		// An alert that was last sent before the newest began has been replaced by it.
		replaced := other.ReceivedAt.Before(newest.StartsAt) || newest.StartsAt.IsZero() && !other.Firing
		if replaced || other.Resolved || newest.Resolved {
			continue
		}
		one, another := newest.Labels(), other.Labels()
		for name := range labels.Merge(one, another) {
			if one[name] != another[name] {
				names.Insert(fmt.Sprintf("%.63q", name))
			}
		}
	}
	return sets.List(names)
}
