package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
)

// kubeLog is a proxy in front of the API server. It sees what resource versions do not show: reads, and writes that
// change nothing.
type kubeLog struct {
	mu       sync.Mutex
	requests []kubeRequest
}

type kubeRequest struct {
	method string
	url    url.URL
}

// logKubeRequests sends the operators that start from now on through a kubeLog, with the same rights as before.
func (w *world) logKubeRequests() *kubeLog {
	w.t.Helper()
	l := &kubeLog{}
	flags := w.interceptKube(func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		l.mu.Lock()
		l.requests = append(l.requests, kubeRequest{r.Method, *r.URL})
		l.mu.Unlock()
		apiServer.ServeHTTP(reply, r)
	})
	w.settings.flags = slices.Concat(w.settings.flags, flags)
	return l
}

// take returns the requests since it, or takeWrites, was last called.
func (l *kubeLog) take() []kubeRequest {
	l.mu.Lock()
	defer l.mu.Unlock()
	requests := l.requests
	l.requests = nil
	return requests
}

func (l *kubeLog) takeWrites() []string {
	var writes []string
	for _, request := range l.take() {
		if request.method != http.MethodGet {
			writes = append(writes, request.method+" "+request.url.Path)
		}
	}
	return writes
}

// awaitSilence waits for a whole interval with no write, since events trail what they tell of.
func (l *kubeLog) awaitSilence(clock *backend) {
	clock.w.t.Helper()
	clock.w.eventually("the writes to Kubernetes to end", func() bool {
		l.take()
		clock.awaitChecks(2)
		return len(l.takeWrites()) == 0
	})
}
