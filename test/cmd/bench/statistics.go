package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// samples holds each figure's values, one for each round.
type samples map[figure][]float64

// spread sums up some values.
type spread struct{ low, median, high float64 }

// spreadOf needs at least one value.
func spreadOf(values []float64) spread {
	sorted := slices.Sorted(slices.Values(values))
	last := len(sorted) - 1
	return spread{low: sorted[0], median: (sorted[last/2] + sorted[(last+1)/2]) / 2, high: sorted[last]}
}

func (s spread) String() string {
	low, high := number(s.low), number(s.high)
	if low == high {
		return low
	}
	return fmt.Sprintf("%s (%s to %s)", number(s.median), low, high)
}

// ratios pairs the values of the same round, and leaves out a round that only one side finished.
func ratios(values, references []float64) []float64 {
	paired := make([]float64, min(len(values), len(references)))
	for i := range paired {
		paired[i] = values[i] / references[i]
	}
	return paired
}

// number keeps about three digits.
func number(value float64) string {
	decimals := 2
	switch {
	case value >= 100 || value == math.Trunc(value):
		decimals = 0
	case value >= 10:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
