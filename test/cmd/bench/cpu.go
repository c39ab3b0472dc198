package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// ticksPerSecond is the unit of CPU time in /proc, on every Linux.
	ticksPerSecond = 100
	// The processes are quiet once they use less than quietShare of a core for a quietWindow. An idle API server and
	// etcd use about half of that.
	quietShare  = 0.12
	quietWindow = time.Second
)

// cpuSeconds adds up the CPU time that some processes have used.
func cpuSeconds(pids ...int) (seconds float64, err error) {
	for _, pid := range pids {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return 0, err
		}
		// After the program's name in brackets, the 12th and 13th fields are the user and the system time.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		for _, field := range fields[11:13] {
			ticks, _ := strconv.ParseFloat(field, 64) // The kernel writes a number.
			seconds += ticks / ticksPerSecond
		}
	}
	return seconds, nil
}

func (s *stage) controlPlane() ([]int, error) {
	etcd, etcdErr := s.cluster.PID("etcd")
	apiServer, apiServerErr := s.cluster.PID("kube-apiserver")
	return []int{etcd, apiServer}, errors.Join(etcdErr, apiServerErr)
}

// awaitQuiet waits until the processes have finished their work, also that in the background, such as events.
func awaitQuiet(ctx context.Context, pids ...int) error {
	for {
		before, beforeErr := cpuSeconds(pids...)
		pauseErr := pause(ctx, quietWindow)
		after, err := cpuSeconds(pids...)
		err = errors.Join(beforeErr, pauseErr, err)
		if err != nil || after-before < quietShare*quietWindow.Seconds() {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
