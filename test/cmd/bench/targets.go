package main

import (
	"fmt"
	"slices"
	"strings"
)

// target is a limit on a figure, or on its ratio to another.
type target struct {
	// row is the name by which -rows chooses it.
	row, measure string
	figure, per  figure
	bound        bound
	limit        float64
}

type bound string

const (
	atMost  bound = "at most"
	atLeast bound = "at least"
	// never is judged by the worst round, where the others go by the median.
	never bound = "none"
)

const (
	// readsPerServer is "a few": the probe, the users, the teams and the alerts, and a check that falls on the edge of the window.
	readsPerServer = 7
	// readsPerTeam is its switches, and the schedule and the ladder by which it is Active.
	readsPerTeam = 3
	// unchanged allows for the moment at which the garbage collector happens to run.
	unchanged = 1.05
)

func (p plan) allTargets() []target {
	return []target{
		{"floor", "{small}, start to all Ready: operator ÷ floor", operatorTime, floorTime, atMost, 1.3},
		{"baseline", "The same: baseline with 8 workers ÷ operator", baseline8Time, operatorTime, atLeast, 2},
		{"baseline", "The same: baseline with 1 worker ÷ operator", baseline1Time, operatorTime, atLeast, 5},
		{"requests", "Requests to Terdut for that, per switch", operatorRequests, "", atMost, 1.1},
		{"scale", "{large} in {teams} ÷ {small}", largeTime, operatorTime, atMost, 1.2 * float64(p.large) / float64(p.small)},
		{"one-team", "{large} in one team ÷ {small}", oneTeamTime, operatorTime, atMost, 1.2 * float64(p.large) / float64(p.small)},
		{"rest", "At rest: writes", restWrites, "", never, 0},
		{"rest", "At rest: reads per interval, for {teams} on one server", restReads, "", atMost, float64(readsPerTeam*teamsFor(p.large) + readsPerServer)},
		{"restart", "Restart with {large} applied: writes", restartWrites, "", never, 0},
		{"baseline", "Peak memory at {small}: operator ÷ baseline with 8 workers", operatorMemory, baseline8Memory, atMost, 1},
		{"baseline", "The same: operator ÷ baseline with 1 worker", operatorMemory, baseline1Memory, atMost, 1},
		{"memory", "Peak memory at {large} in {teams} (MiB)", largeMemory, "", atMost, 100},
		{"one-team", "The same in one team (MiB)", oneTeamMemory, "", atMost, 100},
		{"restart", "Peak memory after a restart with {large} (MiB)", restartMemory, "", atMost, 100},
		{"secrets", "Peak memory: with ÷ without {secrets} of other people's Secrets", secretsMemory, operatorMemory, atMost, unchanged},
		{"latency", "One new switch beside {large}, p99: operator ÷ floor", operatorP99, floorP99, atMost, 5},
		{"hung", "A healthy server's time to Ready: another server hung ÷ usual", besideHungTime, usualTime, atMost, 2},
	}
}

func rowNames() []string {
	var names []string
	for _, t := range fullPlan.allTargets() {
		if !slices.Contains(names, t.row) {
			names = append(names, t.row)
		}
	}
	return names
}

func (p plan) chosenTargets() ([]target, error) {
	if p.rows == "" {
		return p.allTargets(), nil
	}
	rows := strings.Split(p.rows, ",")
	for _, row := range rows {
		if !slices.Contains(rowNames(), row) {
			return nil, fmt.Errorf("there is no row %q; choose from %s", row, strings.Join(rowNames(), ", "))
		}
	}
	return slices.DeleteFunc(p.allTargets(), func(t target) bool { return !slices.Contains(rows, t.row) }), nil
}

type verdict string

const (
	met         verdict = "met"
	missed      verdict = "**missed**"
	notMeasured verdict = "not measured"
)

func (t target) judge(s samples) (spread, verdict) {
	values := s[t.figure]
	if t.per != "" {
		values = ratios(values, s[t.per])
	}
	if len(values) == 0 {
		return spread{}, notMeasured
	}
	seen := spreadOf(values)
	holds := map[bound]bool{atMost: seen.median <= t.limit, atLeast: seen.median >= t.limit, never: seen.high == 0}
	if holds[t.bound] {
		return seen, met
	}
	return seen, missed
}

func (t target) goal() string {
	if t.bound == never {
		return string(never)
	}
	return fmt.Sprintf("%s %.4g", t.bound, t.limit)
}
