package chaos

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"
)

const soakLength = 7*time.Minute + 30*time.Second

var (
	soak   = flag.Bool("soak", false, "run for about 8 minutes, and with a random seed")
	seed   = flag.Uint64("seed", 0, "fixes the choices, but not their timing (default 1, or random with -soak)")
	length = flag.Duration("length", 0, "start further storms until this much time has passed (default one storm)")
)

func TestTerdutEndsUpEqualToTheManifestsWhateverGoesWrong(t *testing.T) {
	t.Parallel()
	seed := chosenSeed()
	t.Logf("Seed %d", seed)
	w := newWorld(t, seed)
	defer func() { t.Logf("Figures for seed %d:\n%s", seed, w.figures) }()

	w.applyEverything()
	w.settle()

	for storm, end := 0, time.Now().Add(chosenLength()); storm == 0 || time.Now().Before(end); storm++ {
		// Emptying the database also destroys what an earlier mistake left behind, so every other storm does without.
		w.storm(storm%2 == 0)
		w.calm()
		took := w.settle()
		w.figures.convergence = append(w.figures.convergence, took)
		t.Logf("Storm %d: converged after %.1f s", storm+1, took.Seconds())
	}

	w.deleteEverything()
	w.figures.teardown = w.awaitModel()
	w.stopOperator()
	w.expectNoLeak()
}

func chosenSeed() uint64 {
	switch {
	case *seed != 0:
		return *seed
	case *soak:
		return 1 + rand.Uint64N(1e6)
	}
	return 1
}

func chosenLength() time.Duration {
	if *length == 0 && *soak {
		return soakLength
	}
	return *length
}
