package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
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
	config, err := clientcmd.BuildConfigFromFlags("", cluster.OperatorKubeconfig)
	must(w.t, err)
	target, err := url.Parse(config.Host)
	must(w.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // It would report every watch that ends with its operator.
	proxy.Transport, err = rest.TransportFor(config)
	must(w.t, err)

	l := &kubeLog{}
	listener := w.keep(httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		l.requests = append(l.requests, kubeRequest{r.Method, *r.URL})
		l.mu.Unlock()
		proxy.ServeHTTP(reply, r)
	})))

	kubeconfig := filepath.Join(w.t.TempDir(), "kubeconfig")
	must(w.t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"logged": {Server: listener.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"logged": {Cluster: "logged"}},
		CurrentContext: "logged",
	}, kubeconfig))
	w.settings.flags = append(slices.Clip(w.settings.flags), "--kubeconfig", kubeconfig)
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
