// Package connection keeps a client for each Terdut server, and knows from the last probe whether
// that server is up. It enqueues nothing itself: it tells its caller when that is needed.
package connection

import (
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Config is what a pool needs from the rest of the operator.
type Config struct {
	// Namespace is where the Secrets are. It appears in messages.
	Namespace string
	// Secret gives a value from one of those Secrets, and the Secret's version.
	Secret func(v1alpha1.SecretKeyReference) (value, version string, err error)
	// SecretValues gives a Secret's values under some keys, or under all if none is named. It fails if there is none.
	SecretValues func(name string, keys ...string) (map[string]string, error)
	// Transport, if set, carries the requests to every server.
	Transport http.RoundTripper
	// Observe is called for every request to Terdut.
	Observe func(server string, call terdut.Call)
	Watcher inventory.Watcher
	Now     func() time.Time
	// ListLifetime is how long a team's lists are kept after their last use.
	ListLifetime time.Duration
}

// Pool holds a connection for each server.
type Pool struct {
	config         Config
	probeRequested sync.Map // keyed by the name of the server

	mu       sync.RWMutex
	byServer map[string]connection
}

// connection is what the last probe of a server found.
type connection struct {
	uid        types.UID
	generation int64
	client     *serverClient // nil if the spec or the Secret is unusable
	lastGood   *serverClient
	// outage is the reason why the server is not ready, or "".
	outage string
}

// NewPool makes an empty pool.
func NewPool(config Config) *Pool {
	return &Pool{config: config, byServer: map[string]connection{}}
}

func (p *Pool) get(server *v1alpha1.TerdutServer) connection {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if conn := p.byServer[server.Name]; conn.uid == server.UID {
		return conn
	}
	return connection{}
}

// Drop forgets a server that has been deleted.
func (p *Pool) Drop(server string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.byServer, server)
	p.probeRequested.Delete(server)
}

// InvalidateUsers makes the next reader of a server's users read them from Terdut.
func (p *Pool) InvalidateUsers(server string) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if client := p.byServer[server].client; client != nil {
		client.inventory.Users.Invalidate()
	}
}

// Target gives the client of a server that is up. While a server is down, only the probe talks to it.
func (p *Pool) Target(server *v1alpha1.TerdutServer, deleting bool) (converge.Target, error) {
	conn := p.get(server)
	client := conn.client
	switch {
	case conn.generation != server.Generation:
		return converge.Target{}, converge.ErrUnprobed
	case conn.outage == v1alpha1.ReasonSecretNotFound && deleting && conn.lastGood != nil:
		client = conn.lastGood // `kubectl delete -f` may delete the Secret before the objects that need it.
	case conn.outage != "":
		return converge.Target{}, converge.Errorf(v1alpha1.ReasonServerNotReady,
			"TerdutServer %q is not ready (%s); see its conditions", server.Name, conn.outage)
	}
	return converge.Target{
		Server: server.Name, ServerGeneration: server.Generation, ClusterName: server.Spec.ClusterName, Client: client.Client, Inventory: client.inventory,
	}, nil
}
