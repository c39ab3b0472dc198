package main

import (
	"fmt"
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
	timeToReady    quantity = "start to all Ready (s)"
	editRequests   quantity = "requests for the edits"
	deleteRequests quantity = "requests for the deletions"
	peakMemory     quantity = "peak memory (MiB)"
	restWrites     quantity = "writes after a restart and at rest"
	restReads      quantity = "reads at rest for each team and interval"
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
	// linear is how much more ten times the objects may cost.
	linear = 12
)

func (s settings) targets() []target {
	small, large := thousands(s.size)+" switches", thousands(s.large())+" switches"
	ofOneTeam := small + " of one team ÷ " + thousands(s.size/10)
	ratio := func(measure string, q quantity, trial, per string, limit float64) target {
		return target{measure, figure{trial, q}, figure{per, q}, limit}
	}
	value := func(measure string, q quantity, trial string, limit float64) target {
		return target{measure: measure, figure: figure{trial, q}, limit: limit}
	}

	return append([]target{
		ratio(small+" to all Ready: operator ÷ floor", timeToReady, operatorTrial, floorTrial, 1.1),
		ratio(small+" to all Ready: operator ÷ baseline", timeToReady, operatorTrial, baselineTrial, 1),
		ratio(large+" ÷ "+thousands(s.size)+": time to all Ready", timeToReady, largeTrial, operatorTrial, linear),
		ratio("Editing "+ofOneTeam+": requests", editRequests, editsTrial, smallEditsTrial, linear),
		ratio("Deleting "+ofOneTeam+": requests", deleteRequests, editsTrial, smallEditsTrial, linear),
		value("Peak memory at "+small+" (MiB)", peakMemory, operatorTrial, 56),
		value("Peak memory at "+large+" (MiB)", peakMemory, largeTrial, 160),
		value("After a restart and at rest with "+large+": writes", restWrites, largeTrial, none),
		value("At rest with "+large+": reads for each team and interval", restReads, largeTrial, 5),
	}, s.planTargets()...)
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
	case spreadOf(values).median > t.limit, t.limit == none && slices.Max(values) > 0:
		return missed
	default:
		return met
	}
}

func (t target) goal() string {
	if t.limit == none {
		return "none"
	}
	return fmt.Sprint("at most ", t.limit)
}
