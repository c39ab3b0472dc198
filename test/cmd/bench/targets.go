package main

import (
	"fmt"
	"math"
	"slices"
)

// figure is what one trial measures once in each round.
type figure struct {
	trial    string
	quantity quantity
}

// quantity is what is measured, as the log names it.
type quantity string

const (
	timeToReady       quantity = "start to all Ready (s)"
	requestsPerSwitch quantity = "requests to Terdut for each switch"
	writesPerSwitch   quantity = "writes to Kubernetes for each switch, with events"
	peakMemory        quantity = "peak memory (MiB)"
	restartMemory     quantity = "peak memory after the restart (MiB)"
	restartWrites     quantity = "writes after the restart"
	restWrites        quantity = "writes at rest"
	restReads         quantity = "reads at rest for each team and interval"

	// These are costs of a phase.
	requests  quantity = "requests"
	bytesRead quantity = "bytes read from Terdut"
	cpuTime   quantity = "CPU time"
	wallTime  quantity = "seconds"
)

// target is an upper limit on a figure, or on its ratio to another. It is one row of the table.
type target struct {
	measure     string
	figure, per figure
	limit       float64
}

const (
	// none is judged by the worst round, where other limits go by the median.
	none = 0
	// shown is for a row that has no target.
	shown = math.MaxFloat64
	// linear is how much more ten times the objects may cost.
	linear = 12
)

func (s settings) targets() []target {
	small, large := thousands(s.size)+" switches", thousands(s.large())+" switches"
	inTeams := fmt.Sprintf("%s in %d teams", large, s.large()/switchesPerTeam)
	ratio := func(measure string, q quantity, trial, per string, limit float64) target {
		return target{measure, figure{trial, q}, figure{per, q}, limit}
	}
	value := func(measure string, q quantity, trial string, limit float64) target {
		return target{measure: measure, figure: figure{trial, q}, limit: limit}
	}

	targets := []target{
		ratio(small+" to all Ready: operator ÷ floor", timeToReady, operatorTrial, floorTrial, 1.2),
		ratio("The same: operator ÷ two-write floor", timeToReady, operatorTrial, twoWriteTrial, shown),
		ratio("The same: operator ÷ baseline", timeToReady, operatorTrial, baselineTrial, shown),
		value("Requests to Terdut for each new switch", requestsPerSwitch, operatorTrial, 1.1),
		ratio(inTeams+" ÷ "+small+": time to all Ready", timeToReady, largeTrial, operatorTrial, linear),
		ratio("The same in one team", timeToReady, oneTeamTrial, operatorTrial, linear),
	}
	for _, g := range growths {
		smaller, larger := g.sizes(s)
		addRows := func(p phase, costs ...quantity) {
			subject := fmt.Sprintf("%s %s %s ÷ %s", p, thousands(larger), g.name, thousands(smaller))
			for _, q := range costs {
				targets = append(targets, ratio(subject+": "+string(q), p.cost(q), g.trialName(larger), g.trialName(smaller), linear))
				subject = "The same"
			}
		}
		addRows(creating, requests, cpuTime)
		if g.edit != "" {
			addRows(editing, requests, bytesRead, cpuTime)
			addRows(deleting, requests, bytesRead, cpuTime)
		}
	}
	targets = append(targets, s.planTargets()...)
	return append(targets,
		value("Peak memory at "+small+" (MiB)", peakMemory, operatorTrial, 56),
		value("Peak memory at "+inTeams+" (MiB)", peakMemory, largeTrial, 160),
		value("The same after a restart", restartMemory, largeTrial, 160),
		value("The same in one team", peakMemory, oneTeamTrial, 160),
		value("A restart with "+large+": writes", restartWrites, largeTrial, none),
		value("At rest with "+large+": writes", restWrites, largeTrial, none),
		value("The same: reads for each team and interval", restReads, largeTrial, 5),
		value(fmt.Sprintf("At rest with a company of %d teams: writes", s.companyTeams()), restWrites, companyTrial, none),
		value("The same: reads for each team and interval", restReads, companyTrial, 5))
}

// values gives one for each round.
func (t target) values(s samples) []float64 {
	if t.per == (figure{}) {
		return s[t.figure]
	}
	return ratios(s[t.figure], s[t.per])
}

type verdict string

const (
	met         verdict = "met"
	missed      verdict = "**missed**"
	notMeasured verdict = "not measured"
)

func (t target) judge(values []float64) verdict {
	switch {
	case len(values) == 0:
		return notMeasured
	case t.limit == shown:
		return ""
	case spreadOf(values).median > t.limit, t.limit == none && slices.Max(values) > 0:
		return missed
	default:
		return met
	}
}

func (t target) goal() string {
	switch t.limit {
	case shown:
		return ""
	case none:
		return "none"
	default:
		return fmt.Sprint("at most ", t.limit)
	}
}
