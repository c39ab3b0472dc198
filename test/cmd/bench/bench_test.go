package main

import (
	"encoding/xml"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASpreadIsTheMedianAndTheRange(t *testing.T) {
	require.Equal(t, "5.20 (4.75 to 31.5)", spreadOf([]float64{31.5, 4.75, 5.2}).String())
	require.Equal(t, "2.50 (1 to 400)", spreadOf([]float64{400, 1, 3, 2}).String())
	require.Equal(t, "0", spreadOf([]float64{0, 0, 0}).String())
}

func TestAPercentileIsAValueThatWasSeen(t *testing.T) {
	var values []float64
	for i := 300; i > 0; i-- {
		values = append(values, float64(i))
	}
	require.Equal(t, 150.0, percentile(values, 50))
	require.Equal(t, 297.0, percentile(values, 99))
	require.Equal(t, 9.0, percentile([]float64{9, 1, 2}, 99))
	require.Equal(t, 7.0, percentile([]float64{7}, 50))
}

func TestVerdicts(t *testing.T) {
	nearTheFloor := target{figure: operatorTime, per: floorTime, bound: atMost, limit: 1.3}
	twiceAsFast := target{figure: baseline8Time, per: operatorTime, bound: atLeast, limit: 2}
	noWrite := target{figure: restWrites, bound: never}

	for name, c := range map[string]struct {
		target  target
		samples samples
		want    verdict
	}{
		"one slow round does not decide":      {nearTheFloor, samples{operatorTime: {5, 9, 5}, floorTime: {4, 4, 4}}, met},
		"one fast round does not either":      {nearTheFloor, samples{operatorTime: {6, 4, 6}, floorTime: {4, 4, 4}}, missed},
		"a round is compared with itself":     {nearTheFloor, samples{operatorTime: {6, 12, 7}, floorTime: {4, 8, 7}}, missed},
		"the limit itself is within":          {twiceAsFast, samples{baseline8Time: {10}, operatorTime: {5}}, met},
		"just short of the limit is not":      {twiceAsFast, samples{baseline8Time: {9.9}, operatorTime: {5}}, missed},
		"no write in any round":               {noWrite, samples{restWrites: {0, 0, 0}}, met},
		"a single write in one round":         {noWrite, samples{restWrites: {0, 1, 0}}, missed},
		"no figure is not the same as a zero": {noWrite, samples{}, notMeasured},
		"a ratio needs both of its figures":   {nearTheFloor, samples{operatorTime: {5}}, notMeasured},
	} {
		t.Run(name, func(t *testing.T) {
			_, got := c.target.judge(c.samples)
			require.Equal(t, c.want, got)
		})
	}
}

func TestARowRunsOnlyTheTrialsThatItNeeds(t *testing.T) {
	want := map[string][]string{
		"floor": {"floor", "operator"}, "baseline": {"operator", "baseline-8", "baseline-1"}, "requests": {"operator"},
		"scale": {"operator", "large"}, "one-team": {"operator", "one-team"}, "secrets": {"operator", "secrets"},
		"rest": {"large"}, "restart": {"large"}, "memory": {"large"}, "latency": {"large"}, "hung": {"hung"},
		"cpu": {"operator", "baseline-8"}, "company": {"company", "company-floor"}, "company-rest": {"company"},
		"growth": {"users-100", "users-1000", "teams-10", "teams-100", "members-50", "members-500", "sources-20", "sources-200", "switches-100", "switches-1000"},
	}
	for _, row := range rowNames() {
		b := bench{plan: fullPlan}
		b.rows = row
		var err error
		b.targets, err = b.chosenTargets()
		require.NoError(t, err)

		var names []string
		for _, trial := range slices.DeleteFunc(b.allTrials(), func(t trial) bool { return !b.needs(t.gives...) }) {
			names = append(names, trial.name)
		}
		require.Equal(t, want[row], names, row)
	}

	_, err := plan{rows: "floor,speed"}.chosenTargets()
	require.ErrorContains(t, err, `no row "speed"`)
}

func TestTheReportAndTheChartShowWhatWasMeasured(t *testing.T) {
	b := bench{plan: fullPlan, targets: fullPlan.allTargets(), samples: samples{operatorTime: {5, 6, 7}, floorTime: {4, 4, 4}}}

	require.Contains(t, b.report(), "| 1,000 switches, start to all Ready and Active: operator ÷ floor | at most 1.1 | 1.50 (1.25 to 1.75) | 3 | **missed** |")
	require.Contains(t, b.report(), "| 10,000 switches in 100 teams ÷ 1,000 switches | at most 12 |  | 0 | not measured |")

	var chart struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(b.chart()), &chart))
	require.Subset(t, chart.Texts, []string{"operator", "6", "floor", "4"})
}

func TestOnlyWhatIsBetweenTheMarkersIsReplaced(t *testing.T) {
	text, err := betweenMarkers("above\n"+beginMarker+"old\n"+endMarker+"below\n", "new\n")
	require.NoError(t, err)
	require.Equal(t, "above\n"+beginMarker+"new\n"+endMarker+"below\n", text)

	_, err = betweenMarkers("above\n"+beginMarker+"the rest of the page\n", "new\n")
	require.Error(t, err)
}

func TestOnlyTheOperatorsKindOfWriteIsCounted(t *testing.T) {
	const metrics = `# TYPE apiserver_request_total counter
apiserver_request_total{code="200",group="terdut.ryuvia.com",resource="terdutteams",subresource="status",verb="PUT"} 1e+04
apiserver_request_total{code="409",group="terdut.ryuvia.com",resource="terdutteams",subresource="",verb="PATCH"} 20
apiserver_request_total{code="201",group="",resource="events",subresource="",verb="POST"} 3
apiserver_request_total{code="200",group="terdut.ryuvia.com",resource="terdutteams",subresource="",verb="LIST"} 400
apiserver_request_total{code="200",group="coordination.k8s.io",resource="leases",subresource="",verb="PUT"} 500
`
	require.Equal(t, 10023.0, sumSeries(metrics, operatorWrites))
}
