// Package playground runs the sandbox, the fake Terdut and the operator so that manifests/examples apply as they are.
//
// The examples name a fixed endpoint, while the fake Terdut takes any free port. The operator follows HTTP_PROXY,
// so the fake Terdut plays the proxy for that one host.
package playground

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// What the examples give as the server's endpoint and key.
const (
	ExampleEndpoint = "http://terdut.terdut.svc"
	APIKey          = "example-key"
)

// examples is their directory, from the top of the checkout.
const examples = "manifests/examples/"

// Options says how a playground is set up.
type Options struct {
	ResyncInterval time.Duration
	// WithMonitoringCRDs lets alert sources have a route and a heartbeat, at the price of building a generator.
	WithMonitoringCRDs bool
	// Progress is told of each thing that takes a while.
	Progress io.Writer
}

// Playground is an empty fake Terdut, and a cluster as it is after an install: the operator runs, and the TerdutServer
// `default` is Ready. The operator has the default rights, so a namespace with alert sources needs a RoleBinding, as in
// the examples.
type Playground struct {
	*sandbox.Cluster
	Operator *sandbox.Operator
	Terdut   *faketerdut.Server
	// Binary is the path of the operator.
	Binary string

	listener *httptest.Server
}

// Start returns a playground that is ready for use. The context bounds only the start; Stop ends it.
func Start(ctx context.Context, options Options) (*Playground, error) {
	fmt.Fprintln(options.Progress, "Building the operator (the first build takes a few minutes)...")
	binary, err := sandbox.BuildOperator(ctx)
	if err != nil {
		return nil, err
	}

	fmt.Fprintln(options.Progress, "Starting kube-apiserver, etcd, a fake Terdut and the operator, all on loopback...")
	cluster, err := sandbox.Start(ctx, sandbox.Options{
		WithoutClusterWideSecrets: true, WithMonitoringCRDs: options.WithMonitoringCRDs,
	})
	if err != nil {
		return nil, err
	}
	p := &Playground{Cluster: cluster, Binary: binary, Terdut: faketerdut.New(faketerdut.Options{APIKey: APIKey})}
	p.listener = httptest.NewServer(http.HandlerFunc(p.serve))
	p.Operator, err = cluster.StartOperatorWith(ctx, sandbox.Command{
		Path: binary,
		Args: []string{"--resync-interval", options.ResyncInterval.String()},
		Env:  []string{"HTTP_PROXY=" + p.Endpoint(), "NO_PROXY=", "no_proxy="},
	})
	if err == nil {
		err = p.Apply(ctx, examples+"00-api-keys.yaml", examples+"00-server.yaml")
	}
	if err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

// serve keeps a mistyped endpoint from working as if it were the right one.
func (p *Playground) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.IsAbs() && "http://"+r.Host != ExampleEndpoint {
		http.Error(w, "the only http:// host here is "+ExampleEndpoint, http.StatusBadGateway)
		return
	}
	p.Terdut.ServeHTTP(w, r)
}

// Endpoint is where programs other than the operator reach the fake Terdut.
func (p *Playground) Endpoint() string { return p.listener.URL }

// Webhook gives the URL in an alert source's Secret, with Endpoint as its host.
func (p *Playground) Webhook(ctx context.Context, namespace, secret string) (string, error) {
	url, err := p.Kubectl(ctx, "", "get", "secret", secret, "-n", namespace, "-o", "go-template={{.data.url | base64decode}}")
	return strings.Replace(url, ExampleEndpoint, p.Endpoint(), 1), err
}

// Stop ends all that Start started.
func (p *Playground) Stop() error {
	defer p.listener.Close()
	return p.Cluster.Stop()
}
