package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// interceptKube gives the flags that send one operator's requests to the API server through a handler, which may watch,
// hold or refuse them. The operator's rights stay the same.
func (w *world) interceptKube(intercept func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler)) []string {
	w.t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", cluster.OperatorKubeconfig)
	must(w.t, err)
	target, err := url.Parse(config.Host)
	must(w.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // It would report every watch that ends with its operator.
	proxy.Transport, err = rest.TransportFor(config)
	must(w.t, err)
	listener := w.keep(httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) { intercept(reply, r, proxy) })))

	const name = "intercepted"
	kubeconfig := filepath.Join(w.t.TempDir(), "kubeconfig")
	must(w.t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: listener.URL}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name}},
		CurrentContext: name,
	}, kubeconfig))
	return []string{"--kubeconfig", kubeconfig}
}
