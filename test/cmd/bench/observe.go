package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// pollInterval is for waits that end no contest.
const pollInterval = 100 * time.Millisecond

var errExited = errors.New("the contestant exited")

func (s *stage) await(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return s.explain(ctx.Err())
		case <-s.running.Exited():
			return s.explain(errExited)
		}
	}
}

const ourRequests = `^apiserver_request_total\{.*resource="` +
	`(terdut\w+|events|secrets|alertmanagerconfigs|prometheusrules|namespaces|customresourcedefinitions)".*verb=`

var (
	readyReconciles = regexp.MustCompile(`^terdut_operator_reconciles_total\{kind="TerdutDeadmanSwitch",result="ready"\}`)
	// The API server's own count also shows writes that fail or change nothing. Once it has started, it leaves these
	// resources alone.
	operatorWrites               = regexp.MustCompile(ourRequests + `"(POST|PUT|PATCH|APPLY|DELETE)"`)
	operatorRequestsToKubernetes = regexp.MustCompile(ourRequests + `"(POST|PUT|PATCH|APPLY|DELETE|GET|LIST)"`)
)

// awaitReconciles waits until the operator has found so many switches in order.
func (s *stage) awaitReconciles(ctx context.Context, switches int) error {
	return s.await(ctx, func() (bool, error) {
		metrics, err := s.running.operator.Metrics(ctx)
		return sumSeries(metrics, readyReconciles) >= float64(switches), err
	})
}

// countWrites gives the writes so far, to the fake Terdut and to Kubernetes.
func (s *stage) countWrites(ctx context.Context, at *site) (float64, error) {
	toKubernetes, err := s.countRequests(ctx, operatorWrites)
	if err != nil {
		return 0, err
	}
	if toKubernetes < float64(at.held()) {
		return 0, fmt.Errorf("the API server's metrics show only %.0f writes, so some are missing", toKubernetes)
	}
	return toKubernetes + float64(at.writes()), nil
}

// countRequests adds up some of the API server's own counts.
func (s *stage) countRequests(ctx context.Context, series *regexp.Regexp) (float64, error) {
	metrics, err := s.core.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	return sumSeries(string(metrics), series), err
}

// writes counts the writes in the fake Terdut's log.
func (at *site) writes() int {
	isRead := func(r faketerdut.Request) bool { return r.Method == http.MethodGet }
	return len(slices.DeleteFunc(at.terdut.Requests(), isRead))
}

// logRoutes prints the fake Terdut's log as a count for each route, which shows where a figure comes from.
func (at *site) logRoutes() {
	counts := map[string]int{}
	for _, r := range at.terdut.Requests() {
		counts[r.Method+" "+r.Route]++
	}
	for _, route := range slices.Sorted(maps.Keys(counts)) {
		log.Printf("        %d × %s", counts[route], route)
	}
}

// sumSeries adds up the matching series of a page of Prometheus metrics.
func sumSeries(metrics string, series *regexp.Regexp) (sum float64) {
	for line := range strings.Lines(metrics) {
		if series.MatchString(line) {
			fields := strings.Fields(line)
			value, _ := strconv.ParseFloat(fields[len(fields)-1], 64) // A series ends in its value.
			sum += value
		}
	}
	return sum
}

// recordMemory records the most that the contestant has had resident.
func (s *stage) recordMemory(q quantity) error {
	kibibytes, err := peakKiB(s.running.PID())
	if err == nil {
		s.record(q, kibibytes/1024)
	}
	return err
}

func peakKiB(pid int) (float64, error) { return procKiB(fmt.Sprintf("/proc/%d/status", pid), "VmHWM") }

func procKiB(path, name string) (float64, error) {
	value, err := procField(path, name)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSuffix(value, " kB"), 64)
}

func procField(path, name string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}
