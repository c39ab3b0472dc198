package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// restInterval is the restarted operator's --resync-interval, and it is watched at rest for restIntervals of them.
	restInterval  = 10 * time.Second
	restIntervals = 2
)

// The names of the trials. Those of growth.go are named after their kind and size.
const (
	floorTrial    = "floor"
	operatorTrial = "operator"
	twoWriteTrial = "two-writes"
	baselineTrial = "baseline"
	companyTrial  = "company"
	largeTrial    = "large"
	oneTeamTrial  = "one-team"
)

// trial takes some figures on a stage of its own, and leaves its contestant, if it has one, running.
type trial struct {
	name string
	// short trials are run in every round. Those with monitoring get prometheus-operator's CRDs.
	short, monitoring bool
	run               func(*stage, context.Context) error
}

// trials has the longest last, so that a run that is cut short loses the fewest rows.
func (s settings) trials() []trial {
	burstOf := func(c contestant, switches, teams int) func(*stage, context.Context) error {
		return func(s *stage, ctx context.Context) error {
			_, err := s.burst(ctx, c, switches, teams)
			return err
		}
	}
	teams := s.size / switchesPerTeam
	trials := []trial{
		{name: floorTrial, short: true, run: burstOf(floor(3), s.size, teams)},
		{name: operatorTrial, short: true, run: burstOf(operator(), s.size, teams)},
		{name: twoWriteTrial, run: burstOf(floor(2), s.size, teams)},
		{name: baselineTrial, run: burstOf(baseline(8), s.size, teams)},
	}
	for _, g := range growths {
		smaller, larger := g.sizes(s)
		trials = append(trials, g.trial(smaller), g.trial(larger))
	}
	return append(trials,
		trial{name: companyTrial, monitoring: true, run: (*stage).wholeCompany},
		trial{name: planTrial, run: (*stage).planCompanies},
		trial{name: largeTrial, run: (*stage).largeCluster},
		trial{name: oneTeamTrial, run: burstOf(operator(), s.large(), 1)})
}

func (s settings) trialNames() string {
	var names []string
	for _, t := range s.trials() {
		names = append(names, t.name)
	}
	return strings.Join(names, ", ")
}

// large is the switches in the large burst.
func (s settings) large() int { return 10 * s.size }

// companyTeams gives a company as many switches, and as many users, as the small burst has switches.
func (s settings) companyTeams() int { return s.size / perTeam }

// burst applies the switches, starts the contestant, and waits until all are Ready.
func (s *stage) burst(ctx context.Context, c contestant, switches, teams int) (*site, error) {
	applied, err := s.setUp(ctx, teams, func(c *company) { c.addSwitches(switches) })
	if err != nil {
		return nil, err
	}
	if err := s.createAll(ctx, applied); err != nil {
		return nil, err
	}
	at := applied.site
	at.terdut.ClearRequests()
	controlPlane, err := s.controlPlane()
	if err != nil {
		return nil, err
	}
	writesBefore, err := s.countRequests(ctx, operatorWrites)
	if err != nil {
		return nil, err
	}

	var started time.Time
	finished, err := s.watchUntil(ctx, switches, ready, func() error {
		if _, err := awaitQuiet(ctx, controlPlane...); err != nil {
			return err
		}
		started = time.Now()
		return s.start(ctx, c)
	})
	if err != nil {
		return nil, err
	}
	if c.program != floorProgram && at.held() != switches {
		return nil, fmt.Errorf("%d switches are Ready, but the fake Terdut holds %d", switches, at.held())
	}

	_, quietErr := awaitQuiet(ctx, s.running.PID())
	writesAfter, countErr := s.countRequests(ctx, operatorWrites)
	if err := errors.Join(quietErr, countErr); err != nil {
		return nil, err
	}
	s.record(timeToReady, finished.Sub(started).Seconds())
	s.record(writesPerSwitch, (writesAfter-writesBefore)/float64(switches))
	s.record(requestsPerSwitch, float64(len(at.terdut.Requests()))/float64(switches))
	at.logRoutes()
	return at, s.recordMemory(peakMemory)
}

func (s *stage) largeCluster(ctx context.Context) error {
	at, err := s.burst(ctx, operator(), s.large(), s.large()/switchesPerTeam)
	if err != nil {
		return err
	}
	return s.restartAndRest(ctx, at)
}

func (s *stage) wholeCompany(ctx context.Context) error {
	c, err := s.setUp(ctx, 0, func(c *company) { c.addEverything(s.companyTeams()) })
	if err != nil {
		return err
	}
	if err := s.start(ctx, operator()); err != nil {
		return err
	}
	var started time.Time
	finished, err := s.watchUntil(ctx, len(c.objects)+c.generated, ready, func() error {
		started = time.Now()
		return s.createAll(ctx, c)
	})
	if err != nil {
		return err
	}
	s.record(timeToReady, finished.Sub(started).Seconds())
	_, err = awaitQuiet(ctx, s.running.PID())
	if err := errors.Join(err, s.recordMemory(peakMemory)); err != nil {
		return err
	}
	return s.restartAndRest(ctx, c.site)
}

// restartAndRest kills the operator and starts it again. The restart lasts until each switch has had its first drift check.
func (s *stage) restartAndRest(ctx context.Context, at *site) error {
	if err := s.stop(ctx); err != nil {
		return err
	}
	stopped, err := s.countWrites(ctx, at)
	if err != nil {
		return err
	}
	if err := s.start(ctx, operator("--resync-interval", restInterval.String())); err != nil {
		return err
	}
	if err := s.awaitReconciles(ctx, 2*at.held()); err != nil {
		return err
	}
	restarted, err := s.countWrites(ctx, at)
	if err != nil {
		return err
	}
	s.record(restartWrites, restarted-stopped)

	reads, readsErr := at.readsAtRest(ctx)
	rested, err := s.countWrites(ctx, at)
	if err := errors.Join(readsErr, err); err != nil {
		return err
	}
	s.record(restWrites, rested-restarted)
	s.record(restReads, reads)
	return s.recordMemory(restartMemory)
}

var teamInPath = regexp.MustCompile(`^/api/teams/\d+/`)

// readsAtRest gives the reads of the median team in an interval, since a few teams have a drift check on the edge of
// the window. It leaves out the reads that are for no one team.
func (at *site) readsAtRest(ctx context.Context) (float64, error) {
	earlier := len(at.terdut.Requests())
	if err := pause(ctx, restIntervals*restInterval); err != nil {
		return 0, err
	}
	byTeam := map[string]float64{}
	for _, request := range at.terdut.Requests()[earlier:] {
		byTeam[teamInPath.FindString(request.Path)]++
	}
	delete(byTeam, "")
	if len(byTeam) == 0 {
		return 0, errors.New("the operator has made no drift check")
	}
	return spreadOf(slices.Collect(maps.Values(byTeam))).median / restIntervals, nil
}
