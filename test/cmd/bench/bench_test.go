package main

import (
	"encoding/xml"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
)

func TestASpreadIsTheMedianAndTheRange(t *testing.T) {
	require.Equal(t, "5.20 (4.75 to 31.5)", spreadOf([]float64{31.5, 4.75, 5.2}).String())
	require.Equal(t, "2.50 (1 to 400)", spreadOf([]float64{400, 1, 3, 2}).String())
	require.Equal(t, "0", spreadOf([]float64{0, 0, 0}).String())
}

var (
	operatorTime = figure{operatorTrial, timeToReady}
	floorTime    = figure{floorTrial, timeToReady}
)

func TestVerdicts(t *testing.T) {
	writes := figure{largeTrial, restWrites}
	nearTheFloor := target{figure: operatorTime, per: floorTime, limit: 1.3}
	noWrite := target{figure: writes, limit: none}

	for name, c := range map[string]struct {
		target  target
		samples samples
		want    verdict
	}{
		"one slow round does not decide":      {nearTheFloor, samples{operatorTime: {5, 9, 5}, floorTime: {4, 4, 4}}, met},
		"one fast round does not either":      {nearTheFloor, samples{operatorTime: {6, 4, 6}, floorTime: {4, 4, 4}}, missed},
		"a round is compared with itself":     {nearTheFloor, samples{operatorTime: {6, 12, 7}, floorTime: {4, 8, 7}}, missed},
		"the limit itself is within":          {nearTheFloor, samples{operatorTime: {13}, floorTime: {10}}, met},
		"no write in any round":               {noWrite, samples{writes: {0, 0, 0}}, met},
		"a single write in one round":         {noWrite, samples{writes: {0, 1, 0}}, missed},
		"no figure is not the same as a zero": {noWrite, samples{}, notMeasured},
		"a ratio needs both of its figures":   {nearTheFloor, samples{operatorTime: {5}}, notMeasured},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, c.want, c.target.judge(c.target.values(c.samples)))
		})
	}
}

func TestTrialsAreChosenByName(t *testing.T) {
	s := defaults
	s.only = "^(floor|.*edits)$"
	trials, err := s.chosenTrials()
	require.NoError(t, err)
	var names []string
	for _, trial := range trials {
		names = append(names, trial.name)
	}
	require.Equal(t, []string{"floor", "small-edits", "edits"}, names)

	s.only = "speed"
	_, err = s.chosenTrials()
	require.ErrorContains(t, err, `no trial matches "speed"; choose from floor, operator, `)
}

func TestEachRowHasItsTrialsAndEachTrialARow(t *testing.T) {
	run, used := sets.New[string](), sets.New[string]()
	for _, trial := range defaults.trials() {
		run.Insert(trial.name)
	}
	for _, target := range defaults.targets() {
		used.Insert(target.figure.trial, target.per.trial)
	}
	require.Equal(t, run, used.Delete(""))
}

func TestAnEditIsOverWhenAllAreReadyWithItTogether(t *testing.T) {
	count := &tally{wanted: readyAfterEdit, reached: sets.New[types.UID](), finished: make(chan time.Time, 1)}
	see := func(uid, ready string, generation int) {
		obj := &unstructured.Unstructured{}
		require.NoError(t, obj.UnmarshalJSON(fmt.Appendf(nil,
			`{"kind":"TerdutUser","metadata":{"uid":%q},"status":{"observedGeneration":%d,"conditions":[{"type":"Ready","status":%q}]}}`, uid, generation, ready)))
		count.see(watch.Modified, obj)
	}
	see("earlier", "True", 2)
	count.expect(2)

	see("a", "True", 2)
	see("b", "True", 1)
	see("a", "False", 2)
	see("b", "True", 2)
	require.Empty(t, count.finished)
	see("a", "True", 2)
	require.Len(t, count.finished, 1)
}

func TestTheReportAndTheChartShowWhatWasMeasured(t *testing.T) {
	b := bench{settings: defaults, samples: samples{
		operatorTime: {5, 6, 7}, floorTime: {4, 4, 4},
		{smallEditsTrial, editRequests}: {200}, {editsTrial, editRequests}: {2100},
	}}

	require.Contains(t, b.report(), "| 1,000 switches to all Ready: operator ÷ floor | at most 1.1 | 1.50 (1.25 to 1.75) | 3 | **missed** |")
	require.Contains(t, b.report(), "| Editing 1,000 switches of one team ÷ 100: requests | at most 12 | 10.5 | 1 | met |")
	require.Contains(t, b.report(), "| Peak memory at 1,000 switches (MiB) | at most 56 |  | 0 | not measured |")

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
