package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut/standin"
)

// pollInterval is for waits that end no contest.
const pollInterval = 100 * time.Millisecond

var errExited = errors.New("the contestant exited")

// watchSwitches is the one clock by which all contestants are timed. It ends with ctx.
func (s *stage) watchSwitches(ctx context.Context) error {
	switches := s.api.TerdutDeadmanSwitches(metav1.NamespaceAll)
	now, err := switches.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, now.ResourceVersion, &cache.ListWatch{WatchFuncWithContext: switches.Watch})
	if err != nil {
		return err
	}
	// With room for any batch, the watch never waits for its reader.
	ready := make(chan time.Time, max(s.small, s.large)+hungBacklog)
	s.ready = ready
	go func() {
		defer close(ready)
		seen := map[types.UID]bool{}
		for event := range watcher.ResultChan() {
			if obj, ok := event.Object.(*v1alpha1.TerdutDeadmanSwitch); ok && isReady(obj.Status.Status) && !seen[obj.UID] {
				seen[obj.UID] = true
				ready <- time.Now()
			}
		}
	}()
	return nil
}

// awaitReady returns when so many further switches have become Ready, and gives the moment of the last.
func (s *stage) awaitReady(ctx context.Context, switches int) (last time.Time, err error) {
	for done := range switches {
		var watching bool
		select {
		case last, watching = <-s.ready:
			if !watching {
				return last, s.explain(errors.Join(fmt.Errorf("the watch ended with %d of %d switches Ready", done, switches), ctx.Err()))
			}
		case <-s.running.Exited():
			return last, s.explain(errExited)
		}
	}
	return last, nil
}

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

func (s *stage) awaitLog(ctx context.Context, text string) error {
	return s.await(ctx, func() (bool, error) { return strings.Contains(s.running.Log(), text), nil })
}

const ourRequests = `^apiserver_request_total\{.*resource="(terdut\w+|events|secrets|alertmanagerconfigs|prometheusrules)".*verb=`

var (
	readyReconciles = regexp.MustCompile(`^terdut_operator_reconciles_total\{kind="TerdutDeadmanSwitch",result="ready"\}`)
	// The API server's own count also shows writes that fail or change nothing. It writes none of these resources itself.
	operatorWrites               = regexp.MustCompile(ourRequests + `"(POST|PUT|PATCH|APPLY|DELETE)"`)
	operatorRequestsToKubernetes = regexp.MustCompile(ourRequests + `"(POST|PUT|PATCH|APPLY|DELETE|GET|LIST)"`)
	eventWrites                  = regexp.MustCompile(`^apiserver_request_total\{.*resource="events".*verb="(POST|PATCH)"`)
)

// awaitReconciles waits until the operator has found so many switches in order.
func (s *stage) awaitReconciles(ctx context.Context, switches int) error {
	return s.await(ctx, func() (bool, error) {
		metrics, err := s.running.operator.Metrics(ctx)
		return sumSeries(metrics, readyReconciles) >= float64(switches), err
	})
}

// countWrites gives the writes so far, to the stand-in and to Kubernetes.
func (s *stage) countWrites(ctx context.Context, at *site) (float64, error) {
	toKubernetes, err := s.countRequests(ctx, operatorWrites)
	if err != nil {
		return 0, err
	}
	if toKubernetes < float64(at.switches) {
		return 0, fmt.Errorf("the API server's metrics show only %.0f writes, so they cannot prove that there are no more", toKubernetes)
	}
	return toKubernetes + at.count(isWrite), nil
}

// countRequests adds up some of the API server's own counts.
func (s *stage) countRequests(ctx context.Context, series *regexp.Regexp) (float64, error) {
	metrics, err := s.core.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	return sumSeries(string(metrics), series), err
}

func isRead(r standin.Request) bool  { return r.Method == http.MethodGet }
func isWrite(r standin.Request) bool { return !isRead(r) }

func (at *site) count(matches func(standin.Request) bool) float64 {
	return float64(len(slices.DeleteFunc(at.terdut.Requests(), func(r standin.Request) bool { return !matches(r) })))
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

// peakMemory is the most that the contestant has had resident, in MiB.
func (s *stage) peakMemory() (float64, error) {
	kibibytes, err := procKiB(fmt.Sprintf("/proc/%d/status", s.running.PID()), "VmHWM")
	return kibibytes / 1024, err
}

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
