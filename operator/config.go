package operator

import (
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Config is what the flags of `terdut-operator run` say.
type Config struct {
	Cluster *rest.Config
	// Log is by default logrus's standard logger.
	Log            *logrus.Logger
	Namespace      string
	ControllerName string
	ResyncInterval time.Duration
	Workers        int
	LeaderElect    bool
	Listen         string
	// AlertSourcesRole is the ClusterRole to suggest for a namespace in which the operator lacks rights.
	AlertSourcesRole string
	// SuccessorWait is for tests. It replaces the 10 s for which a deletion waits for another object to take over.
	// The 30 s before a wait raises a warning, or a Conflict is Stalled, become three times this.
	SuccessorWait time.Duration
	// Transport is for running in memory. If it is set, it carries every request to Terdut, and Listen is not used.
	Transport http.RoundTripper
	// Registry is for running in memory too. If it is set, it gets the metrics. It must be empty.
	Registry *prometheus.Registry
}

const (
	shortestResync = 100 * time.Millisecond
	maxWorkers     = 256
)

// Validate names the first flag whose value cannot work. It does not look at the cluster.
func (c Config) Validate() error {
	_, _, badListen := net.SplitHostPort(c.Listen)
	switch {
	case len(validation.IsDNS1123Label(c.Namespace)) > 0:
		return fmt.Errorf("--namespace %q is not the name of a namespace, such as terdut-system", c.Namespace)
	case c.ControllerName == "":
		return fmt.Errorf("--controller-name is empty; give the spec.controllerName of the servers to handle")
	case c.ResyncInterval < shortestResync:
		return fmt.Errorf("--resync-interval %s is too short; give at least %s, such as 1m", c.ResyncInterval, shortestResync)
	case c.Workers < 1 || c.Workers > maxWorkers:
		return fmt.Errorf("--workers %d is not from 1 to %d", c.Workers, maxWorkers)
	case badListen != nil && c.Transport == nil:
		return fmt.Errorf("--listen %q is not an address with a port, such as 127.0.0.1:8080 or :8080", c.Listen)
	}
	return nil
}

// leaseName gives each controller name its own Lease.
func (c Config) leaseName() string {
	if c.ControllerName == v1alpha1.DefaultControllerName {
		return "terdut-operator"
	}
	return fmt.Sprintf("terdut-operator-%.5x", sha256.Sum256([]byte(c.ControllerName)))
}
