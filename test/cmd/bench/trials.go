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

	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// restInterval is the restarted operator's --resync-interval, and it is watched at rest for restIntervals of them.
	restInterval  = 10 * time.Second
	restIntervals = 2
)

// The names of the trials.
const (
	floorTrial      = "floor"
	operatorTrial   = "operator"
	baselineTrial   = "baseline"
	smallEditsTrial = "small-edits"
	editsTrial      = "edits"
	largeTrial      = "large"
)

// trial takes some figures on a stage of its own, and leaves its contestant, if it has one, running.
type trial struct {
	name string
	run  func(*stage, context.Context) error
}

// trials has the longest last, so that a run that is cut short loses the fewest rows.
func (s settings) trials() []trial {
	burstOf := func(c contestant) func(*stage, context.Context) error {
		return func(s *stage, ctx context.Context) error {
			_, err := s.burst(ctx, c, s.size)
			return err
		}
	}
	editsOf := func(switches int) func(*stage, context.Context) error {
		return func(s *stage, ctx context.Context) error { return s.editAndDelete(ctx, switches) }
	}
	return []trial{
		{floorTrial, burstOf(floor())},
		{operatorTrial, burstOf(operator())},
		{baselineTrial, burstOf(baseline(8))},
		{smallEditsTrial, editsOf(s.size / 10)},
		{editsTrial, editsOf(s.size)},
		{planTrial, (*stage).planCompanies},
		{largeTrial, (*stage).largeCluster},
	}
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
func (s *stage) burst(ctx context.Context, c contestant, switches int) (*site, error) {
	applied, err := s.setUp(ctx, switches/switchesPerTeam, switches)
	if err != nil {
		return nil, err
	}
	if err := applied.each(func(obj client.Object) error { return s.kube.Create(ctx, obj) }); err != nil {
		return nil, err
	}
	at := applied.site
	at.terdut.ClearRequests()
	controlPlane, err := s.controlPlane()
	if err != nil {
		return nil, err
	}

	var started time.Time
	finished, err := s.watchUntil(ctx, switches, ready, func() error {
		if err := awaitQuiet(ctx, controlPlane...); err != nil {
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

	if err := awaitQuiet(ctx, s.running.PID()); err != nil {
		return nil, err
	}
	s.record(timeToReady, finished.Sub(started).Seconds())
	at.logRoutes()
	return at, s.recordMemory(peakMemory)
}

func (s *stage) largeCluster(ctx context.Context) error {
	at, err := s.burst(ctx, operator(), s.large())
	if err != nil {
		return err
	}
	return s.restartAndRest(ctx, at)
}

// restartAndRest kills the operator and starts it again. The restart lasts until each switch has had its first drift
// check.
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

	reads, readsErr := at.readsAtRest(ctx)
	rested, err := s.countWrites(ctx, at)
	if err := errors.Join(readsErr, err); err != nil {
		return err
	}
	s.record(restWrites, rested-stopped)
	s.record(restReads, reads)
	return nil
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
