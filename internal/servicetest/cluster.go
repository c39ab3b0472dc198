package servicetest

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/operator/childstore"
	"github.com/terdut-operator/terdut-operator/service/child"
)

// Namespace is where a Cluster keeps its objects.
const Namespace = "pay"

// Cluster is Kubernetes in memory, for a test of generated objects. Keys are such as "Secret/webhook". The caches show
// nothing that happens after their first use, so tests must read live.
type Cluster struct {
	// Intercept, if set, sees each request first. It replies in the cluster's place, unless it gives the status 0.
	Intercept func(*http.Request) (status int, body string)

	t       *testing.T
	cluster *memcluster.Cluster
	mu      sync.Mutex
	writes  []string
}

// NewCluster makes a cluster in which only the parent exists, so that its children are not collected as garbage.
func NewCluster(t *testing.T, parent child.Parent) *Cluster {
	c := &Cluster{t: t, cluster: memcluster.New(nil)}
	Edit(c, parent.Kind+"/"+parent.GetName(), func(obj *metav1.PartialObjectMetadata) { obj.UID = parent.GetUID() })
	return c
}

// Stores gives new stores, as a restart of the operator does.
func (c *Cluster) Stores() child.Stores {
	stores, err := childstore.New(childstore.Cluster{
		Config: c.cluster.Config(), HTTP: &http.Client{Transport: c}, Changed: func(string) {},
		NewWatchContext: func() (context.Context, context.CancelFunc) { return context.WithCancel(c.t.Context()) },
		ReplaceInformer: func(example runtime.Object, informer cache.SharedIndexInformer) cache.SharedIndexInformer {
			return c.cluster.Informers().Replace(example, informer)
		},
	})
	Equal(c.t, "making the stores", err, nil)
	return stores
}

// RoundTrip notes the writes that succeed.
func (c *Cluster) RoundTrip(r *http.Request) (*http.Response, error) {
	if c.Intercept != nil {
		if status, body := c.Intercept(r); status != 0 {
			header := http.Header{"Content-Type": {"application/json"}}
			return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
		}
	}
	version := c.cluster.Version()
	reply, err := c.cluster.RoundTrip(r)
	if err != nil || c.cluster.Version() == version {
		return reply, err
	}
	body, err := io.ReadAll(reply.Body)
	reply.Body = io.NopCloser(strings.NewReader(string(body)))
	var written memcluster.Object
	Equal(c.t, "reading the reply", written.UnmarshalJSON(body), nil)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writes = append(c.writes, r.Method+" "+written.GetKind()+"/"+written.GetName())
	return reply, err
}

// Wrote expects exactly these writes since the last call, such as "POST Secret/webhook".
func (c *Cluster) Wrote(writes ...string) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	Equal(c.t, "the writes to Kubernetes", c.writes, writes)
	c.writes = nil
}

func keyOf(key string) memcluster.Key {
	kind, name, _ := strings.Cut(key, "/")
	return memcluster.Key{Kind: kind, Namespace: Namespace, Name: name}
}

// Edit changes any part of an object as someone else would, or makes it.
func Edit[T any](c *Cluster, key string, change func(*T)) {
	c.t.Helper()
	var typed T
	if stored := c.cluster.Get(keyOf(key)); stored != nil {
		Equal(c.t, "reading "+key, runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &typed), nil)
	}
	change(&typed)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&typed)
	Equal(c.t, "converting "+key, err, nil)
	obj := &memcluster.Object{Object: content}
	obj.SetKind(keyOf(key).Kind)
	obj.SetNamespace(Namespace)
	obj.SetName(keyOf(key).Name)
	Equal(c.t, "storing "+key, c.cluster.Restore(obj), nil)
}

// Remove deletes an object as someone else would, whatever its finalizers.
func (c *Cluster) Remove(key string) {
	if stored := c.cluster.Get(keyOf(key)).DeepCopy(); stored != nil {
		stored.SetFinalizers(nil)
		stored.SetDeletionTimestamp(nil)
		Equal(c.t, "storing "+key, c.cluster.Restore(stored), nil)
		c.cluster.Delete(keyOf(key), metav1.DeletePropagationBackground)
	}
}
