package plan

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// placeholder stands for any secret value. A plan only needs such a value to exist.
const placeholder = "placeholder"

// servers is a Terdut in memory for each real one. A store is named after the first TerdutServer that leads to it.
type servers struct {
	stores map[string]*memterdut.Store
	// storeOf gives the name of the store for a TerdutServer, and byEndpoint that for an endpoint.
	storeOf, byEndpoint map[string]string
	// live names the store that holds a copy of the real Terdut, or is "".
	live string
}

// newServers makes one store for the TerdutServers that share an endpoint. A TerdutServer whose endpoint is edited
// keeps its store: the plan takes the new endpoint to lead to the same Terdut.
func newServers(versions ...version) *servers {
	s := &servers{stores: map[string]*memterdut.Store{}, storeOf: map[string]string{}, byEndpoint: map[string]string{}}
	for _, server := range each[*v1alpha1.TerdutServer](versions...) {
		endpoint, err := terdut.NormalizeEndpoint(server.Spec.Endpoint)
		if err != nil {
			endpoint = server.Spec.Endpoint
		}
		name := cmp.Or(s.storeOf[server.Name], s.byEndpoint[endpoint], server.Name)
		s.storeOf[server.Name], s.byEndpoint[endpoint] = name, name
		s.stores[name] = cmp.Or(s.stores[name], memterdut.New(memterdut.Full, placeholder))
	}
	return s
}

// redirect gives a copy of a TerdutServer that the simulated operator can use. The copy leads to the server's store,
// belongs to the default instance, and needs only the placeholder Secret. An endpoint with a typo is left for the
// operator to report.
func (s *servers) redirect(server *v1alpha1.TerdutServer) *v1alpha1.TerdutServer {
	server = server.DeepCopy()
	spec := &server.Spec
	if _, err := terdut.NormalizeEndpoint(spec.Endpoint); err == nil || hasVariable(spec.Endpoint) {
		spec.Endpoint = "http://" + s.storeOf[server.Name]
	}
	if hasVariable(spec.WebhookEndpoint) {
		spec.WebhookEndpoint = "http://" + converge.Digest(spec.WebhookEndpoint)
	}
	spec.ControllerName = v1alpha1.DefaultControllerName
	spec.APIKeySecretRef = v1alpha1.APIKeyReference{Name: placeholder, Key: placeholder}
	spec.CertSecretRef, spec.HeadersSecretRef = nil, nil
	return server
}

// RoundTrip answers all of the operator's requests, so that none of them reaches a network.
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
