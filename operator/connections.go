package operator

import (
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// errUnprobed ends the pass of an object whose server has not been asked yet. Reporting that would
// rewrite every status on every start.
var errUnprobed = errors.New("the server has not been probed yet")

// link is a client and its lists, for one endpoint, key and CA.
type link struct {
	settings  settings
	client    *terdut.Client
	inventory *inventory.Inventory
}

type settings struct {
	endpoint, key, caPEM string
}

// connection is what the last probe of a server found.
type connection struct {
	uid        types.UID
	generation int64
	link       *link // nil if the spec or the Secret gave none
	lastGood   *link
	// outage is the reason why the server is not ready, or "".
	outage string
}

// connections holds a connection for each of this instance's servers.
type connections struct {
	mu        sync.RWMutex
	byServer  map[string]connection
	suspected map[string]bool
}

func newConnections() *connections {
	return &connections{byServer: map[string]connection{}, suspected: map[string]bool{}}
}

func (c *connections) get(server *v1alpha1.TerdutServer) connection {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if conn := c.byServer[server.Name]; conn.uid == server.UID {
		return conn
	}
	return connection{}
}

func (c *connections) set(server string, conn connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byServer[server] = conn
}

func (c *connections) drop(server string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byServer, server)
	delete(c.suspected, server)
}

// setSuspected returns the value that it replaces.
func (c *connections) setSuspected(server string, suspected bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.suspected[server]
	c.suspected[server] = suspected
	return before
}

// target gives the way to a server that is up. While it is down, nobody but the probe asks it.
func (c *connections) target(server *v1alpha1.TerdutServer, deleting bool) (service.Target, error) {
	conn := c.get(server)
	way := conn.link
	switch {
	case conn.generation != server.Generation:
		return service.Target{}, errUnprobed
	case conn.outage == v1alpha1.ReasonSecretNotFound && deleting && conn.lastGood != nil:
		way = conn.lastGood // `kubectl delete -f` takes the Secret first.
	case conn.outage != "":
		return service.Target{}, service.Errorf(v1alpha1.ReasonServerNotReady,
			"TerdutServer %q is not ready (%s); see its conditions", server.Name, conn.outage)
	}
	return service.Target{
		Server: server.Name, ControllerName: controllerOf(server), ClusterName: server.Spec.ClusterName,
		Client: way.client, Inventory: way.inventory,
	}, nil
}
