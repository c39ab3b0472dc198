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
	// shown is a ratio that is reported and not judged.
	shown bound = ""
)

// unchanged allows for the moment at which the garbage collector happens to run.
const unchanged = 1.05

func (p plan) allTargets() []target {
	targets := []target{
		{"floor", "{small}, start to all Ready and Active: operator ÷ floor", operatorTime, floorTime, atMost, 1.1},
		{"cpu", "The same, CPU time with the API server and etcd until quiet: baseline with 8 workers ÷ operator", baseline8CPU, operatorCPU, atLeast, 2},
		{"baseline", "The same, time: baseline with 8 workers ÷ operator", baseline8Time, operatorTime, shown, 0},
		{"baseline", "The same, time: baseline with 1 worker ÷ operator", baseline1Time, operatorTime, shown, 0},
		{"requests", "Requests to Terdut for that, per switch", operatorRequests, "", atMost, 1.1},
		{"company", "{company}, apply to all Ready: operator ÷ floor", companyTime, companyFloorTime, atMost, 1.5},
		{"scale", "{large} in {teams} ÷ {small}", largeTime, operatorTime, atMost, 1.2 * float64(p.large) / float64(p.small)},
		{"one-team", "{large} in one team ÷ {small}", oneTeamTime, operatorTime, atMost, 1.2 * float64(p.large) / float64(p.small)},
	}
	for _, g := range growths {
		largeCPU, largeClusterCPU, largeRequests := g.figures(p, true)
		smallCPU, smallClusterCPU, smallRequests := g.figures(p, false)
		sizes := fmt.Sprintf("%s %s ÷ %s: ", thousands(g.size(p, true)), g.name, thousands(g.size(p, false)))
		targets = append(targets,
			target{"growth", sizes + "the operator's CPU time", largeCPU, smallCPU, atMost, 12},
			target{"growth", "The same: its requests", largeRequests, smallRequests, atMost, 12},
			target{"growth", "The same: the API server's and etcd's CPU time", largeClusterCPU, smallClusterCPU, shown, 0})
	}
	return append(targets, []target{
		{"rest", "At rest with {large}: writes", restWrites, "", never, 0},
		{"rest", "The same: reads per team and interval", restReads, "", atMost, 3},
		{"company-rest", "{company} at rest: writes", companyRestWrites, "", never, 0},
		{"company-rest", "The same: reads per team and interval", companyRestReads, "", atMost, 5},
		{"restart", "Restart with {large} applied: writes", restartWrites, "", never, 0},
		{"cpu", "Peak memory at {small}: operator ÷ baseline with 8 workers", operatorMemory, baseline8Memory, atMost, 0.9},
		{"memory", "Peak memory at {large} in {teams} (MiB)", largeMemory, "", atMost, 80},
		{"one-team", "The same in one team (MiB)", oneTeamMemory, "", atMost, 80},
		{"restart", "Peak memory after a restart with {large} (MiB)", restartMemory, "", atMost, 80},
		{"secrets", "Peak memory: with ÷ without {secrets} of other people's Secrets", secretsMemory, operatorMemory, atMost, unchanged},
		{"latency", "One new switch beside {large}, p99: operator ÷ floor", operatorP99, floorP99, atMost, 5},
		{"hung", "A healthy server's time to Ready: another server hung ÷ usual", besideHungTime, usualTime, atMost, 2},
	}...)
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
	if t.bound == shown {
		return seen, ""
	}
	holds := map[bound]bool{atMost: seen.median <= t.limit, atLeast: seen.median >= t.limit, never: seen.high == 0}
	if holds[t.bound] {
		return seen, met
	}
	return seen, missed
}

func (t target) goal() string {
	if t.bound == never || t.bound == shown {
		return string(t.bound)
	}
	return fmt.Sprintf("%s %.4g", t.bound, t.limit)
}
