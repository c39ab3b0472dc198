// Command bench measures the operator beside the floor and a baseline, on a real API server and the fake Terdut, and
// judges the figures against the project's targets. docs/performance.md describes the method.
//
// targets.go says what is judged, trials.go, edits.go and plan.go how each figure is taken, and stage.go what a trial
// runs on.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"syscall"
	"time"
)

const (
	terdutLatency = 5 * time.Millisecond
	// switchesPerTeam gives 1,000 switches 10 teams, and 10,000 switches 100.
	switchesPerTeam = 100
	// trialTimeout is far beyond any trial that works.
	trialTimeout = 15 * time.Minute
)

// settings say what to measure, and at which size.
type settings struct {
	only   string
	rounds int
	// size is the switches in the small burst. Every other size follows from it.
	size       int
	profileDir string
	write      bool
}

var defaults = settings{rounds: 3, size: 1000}

func main() {
	log.SetFlags(log.Ltime)
	s := defaults
	flag.StringVar(&s.only, "trials", "", "run only the trials whose names match this `regexp`: "+s.trialNames())
	flag.IntVar(&s.rounds, "rounds", s.rounds, "how often each trial is run")
	flag.IntVar(&s.size, "size", s.size, "the switches in the small burst, from which every other size follows")
	flag.StringVar(&s.profileDir, "profile", "", "leave profiles of each run of the operator in this `directory`")
	flag.BoolVar(&s.write, "write", false, "put the figures in "+page+", as a run with no flag does")
	flag.Parse()
	s.write = s.write || s == defaults

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, s)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (s settings) validate() error {
	switch {
	case runtime.GOOS != "linux":
		return errors.New("the benchmark reads memory from /proc, so it needs Linux")
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; choose trials with -trials", flag.Arg(0))
	case s.rounds < 1:
		return errors.New("-rounds must be at least 1")
	case s.size < 100 || s.size%100 != 0:
		return errors.New("-size must be a positive multiple of 100")
	}
	return nil
}

func (s settings) chosenTrials() ([]trial, error) {
	pattern, err := regexp.Compile(s.only)
	if err != nil {
		return nil, fmt.Errorf("-trials: %w", err)
	}
	trials := slices.DeleteFunc(s.trials(), func(t trial) bool { return !pattern.MatchString(t.name) })
	if len(trials) == 0 {
		return nil, fmt.Errorf("no trial matches %q; choose from %s", s.only, s.trialNames())
	}
	return trials, nil
}

func run(ctx context.Context, s settings) error {
	trials, err := s.chosenTrials()
	if err := errors.Join(s.validate(), err); err != nil {
		return err
	}
	b := &bench{settings: s, samples: samples{}}
	if b.programs, err = buildPrograms(ctx, s.profileDir != ""); err != nil {
		return err
	}

	// What was measured before a failure or Ctrl-C is still worth printing.
	err = b.measure(ctx, trials)
	fmt.Print("\n", b.report())
	return err
}

// bench is one run of the benchmark.
type bench struct {
	settings
	programs programs
	samples  samples
	round    int
	// elapsed is the time of the trials so far.
	elapsed time.Duration
	// kubernetes is the API server's version.
	kubernetes string
}

// measure goes on after a trial has failed, since the others do not depend on it.
func (b *bench) measure(ctx context.Context, trials []trial) (failures error) {
	started := time.Now()
	for b.round = 1; b.round <= b.rounds; b.round++ {
		for _, t := range trials {
			log.Printf("Round %d: %s", b.round, t.name)
			if err := b.try(ctx, t); err != nil {
				log.Printf("    failed: %v", err)
				failures = errors.Join(failures, fmt.Errorf("the trial %s did not finish", t.name))
			}
			b.elapsed = time.Since(started)
			if b.write {
				failures = errors.Join(failures, b.publish())
			}
			if ctx.Err() != nil {
				return failures
			}
		}
		slices.Reverse(trials) // So that a machine which slows down or warms up favours nobody.
	}
	return failures
}

func (b *bench) try(ctx context.Context, t trial) (err error) {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	s, err := b.newStage(ctx, t)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if err := t.run(s, ctx); err != nil || s.running == nil {
		return err
	}
	return s.stop(ctx)
}
