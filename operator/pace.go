package operator

import (
	"hash/crc32"
	"math"
	"time"
)

// pace gives each team a fixed moment in the interval for its drift check. All of a team's objects
// then fall due together and share one list, while the teams spread out.
type pace struct {
	epoch    time.Time
	interval time.Duration
}

// check gives the last moment, no later than now, at which a team fell due. Team 0 is the server itself.
func (p pace) check(now time.Time, server string, team int64) time.Time {
	// Steps of the golden ratio spread any run of ids evenly, where a hash would leave clumps.
	_, fraction := math.Modf(float64(crc32.ChecksumIEEE([]byte(server)))/(1<<32) + float64(uint32(team))*math.Phi) //nolint:gosec // Only the spread matters.
	first := p.epoch.Add(time.Duration(fraction*float64(p.interval)) - p.interval)
	return first.Add(now.Sub(first).Truncate(p.interval))
}

// backOff doubles a delay from first to longest.
type backOff struct {
	first, longest time.Duration
}

var (
	// failureBackOff is for Terdut's failures. An outage that the probe sees does not wait for it:
	// the server's return wakes everything.
	failureBackOff = backOff{first: 500 * time.Millisecond, longest: 30 * time.Second}
	// retryBackOff is for a lost race or a lagging cache, and for an API server that is away.
	retryBackOff = backOff{first: 10 * time.Millisecond, longest: 5 * time.Second}
)

func (b backOff) delay(attempts int) time.Duration {
	return min(b.first<<min(attempts, 16), b.longest)
}
