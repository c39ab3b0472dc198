package chaos

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// backend is the fake Terdut behind a proxy.
type backend struct {
	*faketerdut.Server
	url     string
	secrets *secrets
	// up is read-locked by each request, and locked while the fake Terdut is down.
	up sync.RWMutex
}

func newBackend(t *testing.T, secrets *secrets) *backend {
	b := &backend{Server: faketerdut.New(faketerdut.Options{}), secrets: secrets}
	listener := httptest.NewServer(b)
	t.Cleanup(listener.Close)
	b.url = listener.URL
	return b
}

func (b *backend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !b.up.TryRLock() {
		http.Error(w, "no healthy upstream", http.StatusServiceUnavailable)
		return
	}
	defer b.up.RUnlock()
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/integrations") {
		defer b.noteWebhookKeys() // Now, since the integration may not last long.
	}
	b.Server.ServeHTTP(w, r)
}

func (b *backend) noteWebhookKeys() {
	for _, team := range b.Snapshot().Teams {
		for _, integration := range team.Integrations {
			b.secrets.keep(integration.Key)
		}
	}
}
