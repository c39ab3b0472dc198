package e2e

import (
	"cmp"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
)

// grouping is what an AlertmanagerConfig's route says of groups. What it leaves out is inherited.
type grouping struct {
	By                     []string
	Wait, Interval, Repeat monitoringv1.NonEmptyDuration
}

var defaultGrouping = grouping{By: []string{"alertname", "namespace"}, Repeat: "1h"}

func (w *world) groupingOf(f family) grouping {
	w.t.Helper()
	w.refresh(f.route)
	route, unset := f.route.Spec.Route, new(monitoringv1.NonEmptyDuration)
	return grouping{route.GroupBy, *cmp.Or(route.GroupWait, unset), *cmp.Or(route.GroupInterval, unset), *cmp.Or(route.RepeatInterval, unset)}
}

func TestARouteGroupsAsItsSourceSays(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.readyTeam("payments")
	f := familyOf(w.alertSource("payments", "prometheus"))
	inherited := grouping{Repeat: "1h"}
	for _, c := range []struct {
		route string
		want  grouping
	}{
		{`{groupBy: []}`, inherited},
		{`{}`, defaultGrouping},
		{`{groupBy: []}`, inherited},
		{`{groupBy: ["..."], groupWait: 0s, groupInterval: 1.5m, repeatInterval: 24h}`, grouping{[]string{"..."}, "0s", "1m30s", "1d"}},
		{`{groupBy: []}`, inherited},
	} {
		kubectlApply(t, w.typed("TerdutAlertSource", f.source.Name, "route: "+c.route), "--server-side")
		w.awaitReady(f.source)
		equal(t, "the grouping for "+c.route, w.groupingOf(f), c.want)
	}

	t.Log("The empty list survives an update by a Go client.")
	w.edit(f.source, func() { f.source.Spec.Route.RepeatInterval = "2h" })
	w.awaitReady(f.source)
	equal(t, "the grouping", w.groupingOf(f), grouping{Repeat: "2h"})
	w.terdut.expectRoutes(createIntegration)
}

func TestAHeartbeatsExpressionReachesItsRuleAndLeavesTheSwitchAlone(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	labels := f.heartbeat()
	const own = "count(up{job=\"a: b\"} == 1) # comment\n> 2\n"
	for _, c := range []struct{ given, want string }{{own, own}, {"", "vector(1)"}} {
		w.edit(f.source, func() { f.source.Spec.Heartbeat.Expr = c.given })
		w.awaitReady(f.source)
		w.refresh(f.rule)
		equal(t, "the expression", f.rule.Spec.Groups[0].Rules[0].Expr.String(), c.want)
		equal(t, "the labels", f.heartbeat(), labels)
	}
	w.terdut.expectWrites()
}
