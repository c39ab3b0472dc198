package main

import (
	"strconv"
	"strings"
)

// figure is something that is measured once in each round. Its value is its label, in which {small} and the like stand
// for the plan's sizes.
type figure string

const (
	floorTime     figure = "{small}, start to all Ready (s): floor"
	operatorTime  figure = "{small}, start to all Ready (s): operator"
	baseline8Time figure = "{small}, start to all Ready (s): baseline, 8 workers"
	baseline1Time figure = "{small}, start to all Ready (s): baseline, 1 worker"

	operatorRequests  figure = "{small}, requests to Terdut per switch: operator"
	baseline8Requests figure = "{small}, requests to Terdut per switch: baseline, 8 workers"
	baseline1Requests figure = "{small}, requests to Terdut per switch: baseline, 1 worker"

	floorCPU        figure = "{small}, CPU time with the API server and etcd until quiet (s): floor"
	operatorCPU     figure = "{small}, CPU time with the API server and etcd until quiet (s): operator"
	baseline8CPU    figure = "{small}, CPU time with the API server and etcd until quiet (s): baseline, 8 workers"
	operatorQuiet   figure = "{small}, start until quiet (s): operator"
	baseline8Quiet  figure = "{small}, start until quiet (s): baseline, 8 workers"
	operatorEvents  figure = "{small}, events written: operator"
	baseline8Events figure = "{small}, events written: baseline, 8 workers"

	companyFloorTime       figure = "{company}, apply to all Ready (s): floor"
	companyTime            figure = "{company}, apply to all Ready (s): operator"
	companyFloorWrites     figure = "{company}, writes to Kubernetes: floor"
	companyWrites          figure = "{company}, writes to Kubernetes: operator, with events"
	companyMemory          figure = "{company}, peak RSS (MiB)"
	companyRestWrites      figure = "{company}, at rest, writes to Terdut and Kubernetes"
	companyRestReads       figure = "{company}, at rest, reads of Terdut per team and interval"
	companyRestServerReads figure = "{company}, at rest, reads per interval that are for no one team"

	floorMemory     figure = "{small}, peak RSS (MiB): floor"
	operatorMemory  figure = "{small}, peak RSS (MiB): operator"
	secretsMemory   figure = "{small}, peak RSS (MiB): operator, beside {secrets} of Secrets"
	baseline8Memory figure = "{small}, peak RSS (MiB): baseline, 8 workers"
	baseline1Memory figure = "{small}, peak RSS (MiB): baseline, 1 worker"

	largeTime     figure = "{large}, start to all Ready (s)"
	oneTeamTime   figure = "{large} in one team, start to all Ready (s)"
	largeMemory   figure = "{large}, peak RSS (MiB)"
	oneTeamMemory figure = "{large} in one team, peak RSS (MiB)"

	restartTime     figure = "Restart with {large}, until each was looked at (s)"
	restartMemory   figure = "Restart with {large}, peak RSS (MiB)"
	restartWrites   figure = "Restart with {large}, writes to Terdut and Kubernetes"
	restWrites      figure = "At rest with {large}, writes to Terdut and Kubernetes"
	restReads       figure = "At rest with {large} in {teams}, reads of Terdut per team and interval"
	restServerReads figure = "At rest with {large}, reads per interval that are for no one team"

	floorP50    figure = "One new switch, apply to Ready, p50 (ms): floor"
	operatorP50 figure = "One new switch, apply to Ready, p50 (ms): operator"
	floorP99    figure = "One new switch, apply to Ready, p99 (ms): floor"
	operatorP99 figure = "One new switch, apply to Ready, p99 (ms): operator"

	usualTime      figure = "{batch} on a healthy server, apply to all Ready (s): as usual"
	besideHungTime figure = "{batch} on a healthy server, apply to all Ready (s): another server hung"
)

// allFigures is in the order of the report. It leaves out those that a target shows as they are.
var allFigures = []figure{
	floorTime, operatorTime, baseline8Time, baseline1Time,
	baseline8Requests, baseline1Requests,
	floorCPU, operatorCPU, baseline8CPU, operatorQuiet, baseline8Quiet, operatorEvents, baseline8Events,
	floorMemory, operatorMemory, secretsMemory, baseline8Memory, baseline1Memory,
	largeTime, oneTeamTime,
	restartTime, restServerReads, companyRestServerReads,
	floorP50, operatorP50, floorP99, operatorP99,
	usualTime, besideHungTime,
	companyFloorTime, companyTime, companyFloorWrites, companyWrites, companyMemory,
}

func (p plan) label(f figure) string { return p.spell(string(f)) }

// spell fills in the sizes.
func (p plan) spell(text string) string {
	return strings.NewReplacer(
		"{small}", thousands(p.small)+" switches",
		"{large}", thousands(p.large)+" switches",
		"{batch}", thousands(p.batch())+" switches",
		"{teams}", thousands(teamsFor(p.large))+" teams",
		"{company}", "A company of "+thousands(p.companyTeams())+" teams",
		"{secrets}", thousands(p.secretsMB)+" MB",
	).Replace(text)
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return thousands(n/1000) + "," + strconv.Itoa(1000 + n%1000)[1:]
}

func teamsFor(switches int) int { return max(1, switches/switchesPerTeam) }

// batch is few enough switches to be Ready before the hung server's first request times out and frees its workers.
func (p plan) batch() int { return max(1, p.small/5) }

// companyTeams gives a company as many switches, and as many users, as the small burst has switches.
func (p plan) companyTeams() int { return max(1, p.small/perTeam) }
