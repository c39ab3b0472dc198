package plan

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

// placeholder is the value of whatever is secret, and has only to be there.
const placeholder = "placeholder"

// servers is a Terdut in memory for each real one. A store is named after the first TerdutServer that leads to it.
type servers struct {
	stores map[string]*memterdut.Store
	// storeOf gives the name of the store for a TerdutServer, and byEndpoint that for an endpoint.
	storeOf, byEndpoint map[string]string
	// live names the store that holds a copy of the real Terdut, or is "".
	live string
}

// newServers takes a server whose endpoint is edited for the same Terdut.
func newServers(versions ...version) *servers {
	s := &servers{stores: map[string]*memterdut.Store{}, storeOf: map[string]string{}, byEndpoint: map[string]string{}}
	for _, server := range each[*v1alpha1.TerdutServer](versions...) {
		endpoint, _ := terdut.NormalizeEndpoint(server.Spec.Endpoint) // The operator reports a bad one.
		name := cmp.Or(s.storeOf[server.Name], s.byEndpoint[endpoint], server.Name)
		s.storeOf[server.Name], s.byEndpoint[endpoint] = name, name
		s.stores[name] = cmp.Or(s.stores[name], memterdut.New(memterdut.Full, placeholder))
	}
	return s
}

// redirect gives a TerdutServer that leads to its store, and needs no Secret but the placeholder.
func (s *servers) redirect(server *v1alpha1.TerdutServer) *v1alpha1.TerdutServer {
	server = server.DeepCopy()
	spec := &server.Spec
	if _, err := terdut.NormalizeEndpoint(spec.Endpoint); err == nil {
		spec.Endpoint = "http://" + s.storeOf[server.Name]
	}
	spec.APIKeySecretRef = v1alpha1.APIKeyReference{Name: placeholder, Key: placeholder}
	spec.CertSecretRef, spec.HeadersSecretRef = nil, nil
	return server
}

// RoundTrip answers every request of the operator's, so that none reaches a network.
func (s *servers) RoundTrip(r *http.Request) (*http.Response, error) {
	store := s.stores[r.URL.Host]
	if store == nil {
		return nil, fmt.Errorf("a plan has no server %q", r.URL.Host)
	}
	reply := httptest.NewRecorder()
	store.Mux.ServeHTTP(reply, r.Clone(r.Context()))
	return reply.Result(), nil
}

func (s *servers) states() map[string]memterdut.State {
	states := map[string]memterdut.State{}
	for name, store := range s.stores {
		states[name] = store.Clone()
	}
	return states
}
