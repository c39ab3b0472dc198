package servicetest

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// Cluster is just enough of Kubernetes for generated objects. It has one namespace, validates
// nothing, and its watches stay silent, so tests must read live. Keys are such as "Secret/webhook".
type Cluster struct {
	Config *rest.Config
	HTTP   *http.Client

	t       *testing.T
	kinds   []string
	mu      sync.Mutex
	objects map[string]*unstructured.Unstructured
	writes  []string
}

// NewCluster serves the kinds until the test ends.
func NewCluster(t *testing.T, kinds ...string) *Cluster {
	c := &Cluster{t: t, kinds: kinds, objects: map[string]*unstructured.Unstructured{}}
	mux := http.NewServeMux()
	for _, group := range []string{"/api/{version}", "/apis/{group}/{version}"} {
		for _, path := range []string{"/{resource}", "/namespaces/{namespace}/{resource}", "/namespaces/{namespace}/{resource}/{name}"} {
			mux.HandleFunc(group+path, c.serve)
		}
	}
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	c.Config, c.HTTP = &rest.Config{Host: listener.URL, QPS: -1}, listener.Client()
	return c
}

// NewWatchContext is for child.Cluster.
func (c *Cluster) NewWatchContext() (context.Context, context.CancelFunc) {
	return context.WithCancel(c.t.Context())
}

// Wrote expects exactly these writes since the last call, such as "POST Secret/webhook".
func (c *Cluster) Wrote(writes ...string) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	Equal(c.t, "the writes to Kubernetes", c.writes, writes)
	c.writes = nil
}

// Edit changes an object as someone else would, or makes it.
func Edit[T any](c *Cluster, key string, change func(*T)) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	var typed T
	if stored := c.objects[key]; stored != nil {
		Equal(c.t, "reading "+key, runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &typed), nil)
	}
	change(&typed)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&typed)
	Equal(c.t, "storing "+key, err, nil)
	c.store(key, &unstructured.Unstructured{Object: content})
}

// Remove deletes an object as someone else would, whatever its finalizers.
func (c *Cluster) Remove(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.objects, key)
}

func (c *Cluster) store(key string, obj *unstructured.Unstructured) {
	_, name, _ := strings.Cut(key, "/")
	obj.SetName(name)
	obj.SetResourceVersion("1")
	c.objects[key] = obj
}

func (c *Cluster) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch query := r.URL.Query(); {
	case query.Has("sendInitialEvents"):
		w.WriteHeader(http.StatusBadRequest) // The informer lists instead.
	case query.Has("watch"):
		_ = http.NewResponseController(w).Flush() // An informer logs an error if it is stopped before the headers.
		<-r.Context().Done()
	default:
		status, reply := c.answer(r)
		w.WriteHeader(status)
		if err := json.NewEncoder(w).Encode(reply); err != nil && r.Context().Err() == nil {
			c.t.Errorf("answering %s %s: %v", r.Method, r.URL, err)
		}
	}
}

func (c *Cluster) answer(r *http.Request) (status int, reply map[string]any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.kinds, func(kind string) bool { return strings.HasPrefix(r.PathValue("resource"), strings.ToLower(kind)) })
	if i < 0 {
		return http.StatusNotFound, nil
	}
	switch kind := c.kinds[i]; r.Method {
	case http.MethodGet:
		return c.list(r, kind)
	case http.MethodDelete:
		var options metav1.DeleteOptions
		key := kind + "/" + r.PathValue("name")
		if json.NewDecoder(r.Body).Decode(&options) != nil || c.objects[key] == nil {
			return http.StatusNotFound, nil
		}
		if len(options.DryRun) == 0 {
			c.writes = append(c.writes, "DELETE "+key)
			if c.objects[key].SetDeletionTimestamp(new(metav1.Now())); len(c.objects[key].GetFinalizers()) == 0 {
				delete(c.objects, key)
			}
		}
		return http.StatusOK, nil
	default:
		obj := &unstructured.Unstructured{}
		if json.NewDecoder(r.Body).Decode(obj) != nil {
			return http.StatusBadRequest, nil
		}
		key := kind + "/" + obj.GetName()
		if r.Method == http.MethodPost && c.objects[key] != nil {
			return http.StatusConflict, nil
		}
		if !r.URL.Query().Has("dryRun") {
			c.writes = append(c.writes, r.Method+" "+key)
			c.store(key, obj)
		}
		return http.StatusOK, obj.DeepCopy().Object
	}
}

func (c *Cluster) list(r *http.Request, kind string) (status int, reply map[string]any) {
	byLabel, labelErr := labels.Parse(r.FormValue("labelSelector"))
	byField, fieldErr := fields.ParseSelector(r.FormValue("fieldSelector"))
	if labelErr != nil || fieldErr != nil {
		return http.StatusBadRequest, nil
	}
	var items []any
	for _, key := range slices.Sorted(maps.Keys(c.objects)) {
		obj := c.objects[key]
		if strings.HasPrefix(key, kind+"/") && byLabel.Matches(labels.Set(obj.GetLabels())) && byField.Matches(fields.Set{"metadata.name": obj.GetName()}) {
			items = append(items, obj.DeepCopy().Object)
		}
	}
	version := strings.TrimPrefix(r.PathValue("group")+"/"+r.PathValue("version"), "/")
	return http.StatusOK, map[string]any{"apiVersion": version, "kind": kind + "List", "items": items}
}
