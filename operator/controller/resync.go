package controller

import (
	"hash/crc32"
	"math"
	"time"
)

// resyncSchedule gives each team a fixed moment in the interval for its drift check. All of a team's objects
// then fall due together and share one list, while the teams spread out.
type resyncSchedule struct {
	epoch    time.Time
	interval time.Duration
}

// LastDue gives the last moment, no later than now, at which a team fell due. Team 0 is the server itself.
func (s resyncSchedule) LastDue(now time.Time, server string, team int64) time.Time {
	// Steps of the golden ratio spread any run of ids evenly, where a hash would leave clumps.
	_, fraction := math.Modf(float64(crc32.ChecksumIEEE([]byte(server)))/(1<<32) + float64(uint32(team))*math.Phi) //nolint:gosec // Only the spread matters.
	first := s.epoch.Add(time.Duration(fraction*float64(s.interval)) - s.interval)
	return first.Add(now.Sub(first).Truncate(s.interval))
}
