// Command bench measures the operator beside a baseline and the floor, on a real API server and the stand-in, and
// judges the figures against the project's targets. docs/performance.md describes the method.
//
// targets.go says what is judged, trials.go how each figure is taken, and stage.go what a trial runs on.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	standInLatency = 5 * time.Millisecond
	// switchesPerTeam gives 1,000 switches 10 teams, and 10,000 switches 100.
	switchesPerTeam = 100
	// trialTimeout is far beyond any trial that works.
	trialTimeout = 15 * time.Minute
)

// plan is what to measure, and at which size.
type plan struct {
	rows               string
	rounds, longRounds int
	small, large       int
	arrivals           int
	secretsMB          int
	restInterval       time.Duration
	profileDir         string
}

var fullPlan = plan{rounds: 5, longRounds: 3, small: 1000, large: 10000, arrivals: 300, secretsMB: 200, restInterval: 10 * time.Second}

func main() {
	log.SetFlags(log.Ltime)
	p := fullPlan
	flag.StringVar(&p.rows, "rows", p.rows, "measure only these `rows`, with commas between them: "+strings.Join(rowNames(), ", "))
	flag.IntVar(&p.rounds, "rounds", p.rounds, "how often the small burst and the company are run")
	flag.IntVar(&p.longRounds, "long-rounds", p.longRounds, "how often the other trials are run, at most")
	flag.IntVar(&p.small, "small", p.small, "the switches in the small burst")
	flag.IntVar(&p.large, "large", p.large, "the switches in the large burst")
	flag.IntVar(&p.arrivals, "arrivals", p.arrivals, "the single switches that are timed in each round")
	flag.IntVar(&p.secretsMB, "secrets", p.secretsMB, "the `MB` of other people's Secrets")
	flag.DurationVar(&p.restInterval, "rest-interval", p.restInterval, "the operator's --resync-interval in the rows restart and rest")
	flag.StringVar(&p.profileDir, "profile", "", "leave a CPU and a heap profile of each run of the operator in this `directory`")
	write := flag.Bool("write", false, "put the figures in "+page+", as a run with no other flag does anyway")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, p, *write || p == fullPlan)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (p plan) validate() error {
	switch {
	case runtime.GOOS != "linux":
		return errors.New("the benchmark reads memory from /proc, so it needs Linux")
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; choose rows with -rows", flag.Arg(0))
	case min(p.rounds, p.longRounds, p.small, p.large, p.arrivals, p.secretsMB) < 1:
		return errors.New("-rounds, -long-rounds, -small, -large, -arrivals and -secrets must be at least 1")
	case p.restInterval < time.Second:
		return errors.New("-rest-interval must be at least 1s")
	}
	return nil
}

func run(ctx context.Context, p plan, write bool) error {
	chosen, err := p.chosenTargets()
	if err := errors.Join(p.validate(), err); err != nil {
		return err
	}
	b := &bench{plan: p, targets: chosen, samples: samples{}}
	if b.programs, err = buildPrograms(ctx, p.profileDir != ""); err != nil {
		return err
	}

	// What was measured before a failure or Ctrl-C is still worth printing.
	err = b.measure(ctx)
	text := b.report()
	fmt.Print("\n", text)
	if err != nil || !write {
		return err
	}
	return publish(text, b.chart())
}

// bench is one run of the benchmark.
type bench struct {
	plan
	targets  []target
	programs programs
	samples  samples
	outcomes outcomes
	round    int
	// kubernetes is the API server's version.
	kubernetes string
}

// needs says whether a chosen target rests on any of these figures.
func (b *bench) needs(figures ...figure) bool {
	return slices.ContainsFunc(b.targets, func(t target) bool {
		return slices.Contains(figures, t.figure) || slices.Contains(figures, t.per)
	})
}

func (b *bench) measure(ctx context.Context) error {
	trials := slices.DeleteFunc(b.allTrials(), func(t trial) bool { return !b.needs(t.gives...) })
	for b.round = 1; b.round <= b.rounds; b.round++ {
		for _, t := range trials {
			if t.long && b.round > b.longRounds {
				continue
			}
			log.Printf("Round %d of %d: %s", b.round, b.rounds, t.name)
			if err := b.try(ctx, t); err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
		}
		slices.Reverse(trials) // So that a machine which slows down or warms up favours nobody.
	}
	return nil
}

func (b *bench) try(ctx context.Context, t trial) (err error) {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	s, err := b.newStage(ctx, fmt.Sprintf("%s-%d", t.name, b.round), sandbox.Options{WithMonitoringCRDs: t.monitoring})
	if err != nil {
		return err
	}
	defer func() {
		cancel() // First, or the watch would complain of the API server's end.
		err = errors.Join(err, s.close())
	}()
	return t.run(s, ctx)
}

func (b *bench) record(f figure, value float64) {
	if f == "" {
		return
	}
	b.samples[f] = append(b.samples[f], value)
	log.Printf("    %s: %s", b.label(f), number(value))
}
