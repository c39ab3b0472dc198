//go:build !race

package prove

import (
	"fmt"
	"strings"
	"time"
)

// checkAlertsAt reads the metrics that the chart's alerts go by, and expects none of their conditions to hold. The
// shortest wait of an alert on an object is 15 minutes, so the times are 14 minutes after something may have happened.
func (y *year) checkAlertsAt(sinceMidnight time.Duration) {
	y.until(sinceMidnight)
	values := map[string]float64{}
	var alarms []string
	for _, family := range must(y.metrics.Load().Gather()) {
		name := strings.TrimPrefix(family.GetName(), "terdut_operator_")
		for _, series := range family.GetMetric() {
			value, labels := series.GetGauge().GetValue()+series.GetCounter().GetValue(), fmt.Sprint(series.GetLabel())
			values[name] += value
			// The switch watchdog is starved every day on purpose, to see who is paged.
			isDrill := name == "not_active" && strings.Contains(labels, `"watchdog"`)
			if name == "not_ready" || name == "not_active" && !isDrill || name == "schedule_days_left" && value < 7 {
				alarms = append(alarms, name+labels)
			}
		}
	}
	repairs := values["drift_repairs_total"] - y.repairs
	y.repairs = values["drift_repairs_total"]

	// The first days, and those around an outage of Terdut or of the operator, are not ordinary life.
	if y.today < 2 || !y.isCalm(y.today-1, y.today) {
		return
	}
	y.expect(values["leader"] == 1 && values["on_call"] == float64(len(y.teams)),
		"the gauges are incomplete: %v", values)
	y.expect(len(alarms) == 0, "these would fire an alert: %s", alarms)
	y.expect(repairs < 3, "%v repairs would fire an alert", repairs)
}
