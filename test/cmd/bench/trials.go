package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut/standin"
)

const (
	// arrivalPause spreads the single switches over many drift checks. Taking the teams in turn, it also means that
	// each finds its team's list too old to create on.
	arrivalPause = 40 * time.Millisecond
	// restIntervals is how long the operator is watched at rest.
	restIntervals = 2
	// hungBacklog is more switches than the operator has goroutines for a kind.
	hungBacklog = 100
)

// trial takes some figures on a stage of its own.
type trial struct {
	name  string
	gives []figure
	// long trials are run for fewer rounds. Those with monitoring get prometheus-operator's CRDs.
	long, monitoring bool
	run              func(*stage, context.Context) error
}

func (p plan) allTrials() []trial {
	slowBaseline := smallBurst("baseline-1", baseline(1), outcome{time: baseline1Time, memory: baseline1Memory, requests: baseline1Requests})
	slowBaseline.long = true
	trials := []trial{
		smallBurst("floor", floor(mainNamespace), outcome{time: floorTime, memory: floorMemory, cpu: floorCPU}),
		smallBurst("operator", operator(), outcome{operatorTime, operatorMemory, operatorRequests, operatorCPU, operatorQuiet, operatorEvents}),
		smallBurst("baseline-8", baseline(8), outcome{baseline8Time, baseline8Memory, baseline8Requests, baseline8CPU, baseline8Quiet, baseline8Events}),
		// In the first round the operator goes first, since the floor copies what it wrote.
		{name: "company", gives: []figure{companyTime, companyRestWrites}, monitoring: true, run: (*stage).wholeCompany},
		{name: "company-floor", gives: []figure{companyFloorTime}, monitoring: true, run: (*stage).companyFloor},
		slowBaseline,
		{name: "secrets", gives: []figure{secretsMemory}, long: true, run: (*stage).besideSecrets},
		{name: "large", gives: []figure{largeTime, largeMemory, operatorP99, restartWrites, restWrites}, long: true, run: (*stage).largeCluster},
		{name: "one-team", gives: []figure{oneTeamTime, oneTeamMemory}, long: true, run: (*stage).oneTeam},
		{name: "hung", gives: []figure{besideHungTime}, long: true, run: (*stage).besideHungServer},
	}
	for _, g := range growths {
		trials = append(trials, g.trial(p, false), g.trial(p, true))
	}
	return trials
}

// outcome says under which figures a burst is recorded. It may leave any out.
type outcome struct{ time, memory, requests, cpu, quiet, events figure }

func smallBurst(name string, c contestant, o outcome) trial {
	gives := slices.DeleteFunc([]figure{o.time, o.memory, o.requests, o.cpu}, func(f figure) bool { return f == "" })
	return trial{name: name, gives: gives, run: func(s *stage, ctx context.Context) error {
		return s.burstAndStop(ctx, c, s.small, teamsFor(s.small), o)
	}}
}

func (s *stage) besideSecrets(ctx context.Context) error {
	if err := s.createSecrets(ctx, s.secretsMB); err != nil {
		return err
	}
	return s.burstAndStop(ctx, operator(), s.small, teamsFor(s.small), outcome{memory: secretsMemory})
}

func (s *stage) oneTeam(ctx context.Context) error {
	return s.burstAndStop(ctx, operator(), s.large, 1, outcome{time: oneTeamTime, memory: oneTeamMemory})
}

func (s *stage) burstAndStop(ctx context.Context, c contestant, switches, teams int, o outcome) error {
	if _, err := s.burst(ctx, c, switches, teams, o); err != nil {
		return err
	}
	return s.stop(ctx)
}

// burst applies the switches, starts the contestant, and waits until all are Ready.
func (s *stage) burst(ctx context.Context, c contestant, switches, teams int, o outcome) (*site, error) {
	at, err := s.addSite(ctx, mainNamespace, teams)
	if err != nil {
		return nil, err
	}
	if err := s.createSwitches(ctx, at, switches); err != nil {
		return nil, err
	}
	if err := s.watchSwitches(ctx); err != nil {
		return nil, err
	}
	at.feed(switches)
	at.terdut.ClearRequests()
	controlPlane, err := s.controlPlane()
	if err != nil {
		return nil, err
	}
	eventsBefore, countErr := s.countRequests(ctx, eventWrites)
	_, _, cpuBefore, err := awaitQuiet(ctx, controlPlane...)
	if err = errors.Join(countErr, err); err != nil {
		return nil, err
	}

	started := time.Now()
	if err := s.start(ctx, c); err != nil {
		return nil, err
	}
	finished, err := s.awaitReady(ctx, switches)
	if err != nil {
		return nil, err
	}
	if held := at.held(); c.program != floorProgram && held != switches {
		return nil, fmt.Errorf("%d switches are Ready, but the stand-in holds %d", switches, held)
	}

	quiet, cpuAfter, _, quietErr := awaitQuiet(ctx, append(controlPlane, s.running.PID())...)
	eventsAfter, countErr := s.countRequests(ctx, eventWrites)
	requests := len(at.terdut.Requests())
	memory, memoryErr := s.peakMemory()
	if err := errors.Join(quietErr, countErr, memoryErr, s.checkActive(ctx, c, at)); err != nil {
		return nil, err
	}
	s.record(o.cpu, cpuAfter-cpuBefore)
	s.record(o.quiet, quiet.Sub(started).Seconds())
	s.record(o.events, eventsAfter-eventsBefore)
	s.record(o.time, finished.Sub(started).Seconds())
	s.record(o.memory, memory)
	s.record(o.requests, float64(requests)/float64(switches))
	return at, nil
}

// checkActive makes sure, on a sample, that the operator has done the work of finding each heartbeat.
func (s *stage) checkActive(ctx context.Context, c contestant, at *site) error {
	sample, err := s.api.TerdutDeadmanSwitches(at.namespace).List(ctx, metav1.ListOptions{Limit: switchesPerTeam})
	if err == nil && c.program == operatorProgram && slices.ContainsFunc(sample.Items, func(sw v1alpha1.TerdutDeadmanSwitch) bool {
		return !meta.IsStatusConditionTrue(sw.Status.Conditions, v1alpha1.ConditionActive)
	}) {
		return errors.New("a switch that is fed is not Active")
	}
	return err
}

// largeCluster takes every figure that needs the large burst applied, since applying it is most of the cost.
func (s *stage) largeCluster(ctx context.Context) error {
	at, err := s.burst(ctx, operator(), s.large, teamsFor(s.large), outcome{time: largeTime, memory: largeMemory})
	if err != nil {
		return err
	}
	if s.needs(operatorP99) {
		if err := s.timeArrivals(ctx, at, operatorP50, operatorP99); err != nil {
			return err
		}
	}
	if err := s.stop(ctx); err != nil {
		return err
	}
	if s.needs(restartWrites, restWrites) {
		if err := s.restartAndRest(ctx, at); err != nil {
			return err
		}
	}
	if s.needs(floorP99) {
		return s.floorArrivals(ctx)
	}
	return nil
}

// timeArrivals applies one switch at a time.
func (s *stage) timeArrivals(ctx context.Context, at *site, p50, p99 figure) error {
	milliseconds := make([]float64, s.arrivals)
	for i := range milliseconds {
		took, err := s.timeSwitches(ctx, at, 1)
		if err != nil {
			return err
		}
		milliseconds[i] = took.Seconds() * 1000
		time.Sleep(arrivalPause)
	}
	s.record(p50, percentile(milliseconds, 50))
	s.record(p99, percentile(milliseconds, 99))
	return nil
}

// floorArrivals gives the floor a namespace of its own, so that it is spared even a list of the switches at rest.
func (s *stage) floorArrivals(ctx context.Context) error {
	at := &site{namespace: "floor", teams: 1}
	if err := s.createNamespace(ctx, at.namespace); err != nil {
		return err
	}
	if err := s.start(ctx, floor(at.namespace)); err != nil {
		return err
	}
	if err := s.awaitLog(ctx, "Watching"); err != nil {
		return err
	}
	if err := s.timeArrivals(ctx, at, floorP50, floorP99); err != nil {
		return err
	}
	return s.stop(ctx)
}

func (s *stage) timeSwitches(ctx context.Context, at *site, switches int) (time.Duration, error) {
	started := time.Now()
	if err := s.createSwitches(ctx, at, switches); err != nil {
		return 0, err
	}
	finished, err := s.awaitReady(ctx, switches)
	return finished.Sub(started), err
}

func (s *stage) restartAndRest(ctx context.Context, at *site) error {
	stopped, err := s.countWrites(ctx, at)
	if err != nil {
		return err
	}
	started := time.Now()
	if err := s.start(ctx, operator("--resync-interval", s.restInterval.String())); err != nil {
		return err
	}
	if err := s.awaitReconciles(ctx, at.switches); err != nil {
		return err
	}
	s.record(restartTime, time.Since(started).Seconds())
	restarted, err := s.countWrites(ctx, at)
	if err != nil {
		return err
	}

	if err := s.rest(ctx, at, restWrites, restReads, restServerReads); err != nil {
		return err
	}
	memory, err := s.peakMemory()
	if err != nil {
		return err
	}
	s.record(restartMemory, memory)
	s.record(restartWrites, restarted-stopped)
	return s.stop(ctx)
}

var teamInPath = regexp.MustCompile(`^/api/teams/\d+/`)

// rest watches an operator that has nothing to do. Its reads are those of the median team, since a few teams have a
// drift check on the edge of the window. The reads that are for no one team are counted apart.
func (s *stage) rest(ctx context.Context, at *site, writes, reads, serverReads figure) error {
	before, err := s.countWrites(ctx, at)
	if err != nil {
		return err
	}
	earlier := len(at.terdut.Requests())
	if err := pause(ctx, restIntervals*s.restInterval); err != nil {
		return err
	}
	perTeam := map[string]float64{}
	for _, request := range at.terdut.Requests()[earlier:] {
		perTeam[teamInPath.FindString(request.Path)]++
	}
	s.record(serverReads, perTeam[""]/restIntervals)
	delete(perTeam, "")
	if len(perTeam) == 0 {
		return errors.New("the operator has made no drift check")
	}
	after, err := s.countWrites(ctx, at)
	s.record(writes, after-before)
	s.record(reads, spreadOf(slices.Collect(maps.Values(perTeam))).median/restIntervals)
	return err
}

// besideHungServer times a batch while a backlog for another server holds every worker that it can get.
func (s *stage) besideHungServer(ctx context.Context) error {
	healthy, err := s.addSite(ctx, mainNamespace, teamsFor(s.small))
	if err != nil {
		return err
	}
	hung, err := s.addSite(ctx, "hung", teamsFor(s.small))
	if err != nil {
		return err
	}
	if err := s.watchSwitches(ctx); err != nil {
		return err
	}
	if err := s.start(ctx, operator()); err != nil {
		return err
	}
	// Without a warm-up, the usual time would include opening connections, and flatter the ratio.
	for _, at := range []*site{hung, healthy} {
		if _, err := s.timeSwitches(ctx, at, s.batch()); err != nil {
			return err
		}
	}
	usual, err := s.timeSwitches(ctx, healthy, s.batch())
	if err != nil {
		return err
	}

	hung.terdut.ClearRequests()
	release := hung.terdut.Inject(standin.Fault{Hang: true})
	defer release()
	if err := s.createSwitches(ctx, hung, hungBacklog); err != nil {
		return err
	}
	if err := s.await(ctx, func() (bool, error) { return len(hung.terdut.Requests()) > 0, nil }); err != nil {
		return err
	}
	besideHung, err := s.timeSwitches(ctx, healthy, s.batch())
	if err != nil {
		return err
	}
	s.record(usualTime, usual.Seconds())
	s.record(besideHungTime, besideHung.Seconds())
	return s.stop(ctx)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
