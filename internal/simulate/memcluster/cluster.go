// Package memcluster is a small Kubernetes in memory, for the real clients and informers. It opens no socket and starts
// no goroutine, so it also works inside testing/synctest.
//
// It keeps finalizers, generations, conflicts, the status subresource, watches and owned objects. It knows only the
// kinds that the operator uses, validates nothing, refuses nobody, and does at once what Kubernetes's controllers do
// soon.
package memcluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
)

// Object is an object of any kind.
type Object = unstructured.Unstructured

// Key names an object. Namespace is "" for a kind that has none.
type Key struct{ Kind, Namespace, Name string }

// KeyOf gives an object's key.
func KeyOf(obj *Object) Key { return Key{obj.GetKind(), obj.GetNamespace(), obj.GetName()} }

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Namespace, other.Namespace),
		cmp.Compare(k.Name, other.Name))
}

// Cluster is an http.RoundTripper that answers as an API server does. It is safe for concurrent use.
type Cluster struct {
	// Now is the clock. It may be replaced before the first request.
	Now func() time.Time

	setDefaults func(*Object)

	mu sync.Mutex
	// objects has a map for each kind. A stored object is replaced, and never changed.
	objects map[string]map[Key]*Object
	// dependents has the objects that go with an owner, a namespace or a CRD.
	dependents map[types.UID]sets.Set[Key]
	version    int64
	watches    sets.Set[*watcher]
	informers  *Informers
}

// New makes a cluster that has the CRDs and nothing else. If setDefaults is not nil, it is given each object of a
// custom kind before that is stored.
func New(setDefaults func(*Object)) *Cluster {
	c := &Cluster{
		Now: time.Now, setDefaults: setDefaults, objects: map[string]map[Key]*Object{},
		dependents: map[types.UID]sets.Set[Key]{}, watches: sets.New[*watcher](),
	}
	for _, k := range kinds {
		c.objects[k.name] = map[Key]*Object{}
	}
	for _, k := range kinds {
		if k.isCustom() {
			c.ensure(k.crd())
		}
	}
	return c
}

// Config gives what a client needs to reach the cluster.
func (c *Cluster) Config() *rest.Config {
	return &rest.Config{
		Host: "http://memcluster", Transport: c, QPS: -1, ContentConfig: rest.ContentConfig{ContentType: jsonType},
	}
}

// Apply makes an object, and its namespace if need be, or replaces what a manifest decides of it. As with kubectl
// apply, the status, the finalizers and the owners of an object that exists stay as they are.
func (c *Cluster) Apply(manifest *Object) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	obj, err := c.prepare(manifest)
	if err != nil {
		return err
	}
	old := c.get(KeyOf(obj))
	if old == nil {
		_, err = c.create(obj, false)
		return err
	}
	obj.SetResourceVersion(old.GetResourceVersion())
	obj.SetFinalizers(old.GetFinalizers())
	obj.SetOwnerReferences(old.GetOwnerReferences())
	_, err = c.update(obj, false)
	return err
}

// Restore stores an object as another cluster held it, with its status, UID, generation and finalizers.
func (c *Cluster) Restore(stored *Object) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	obj, err := c.prepare(stored)
	if err == nil {
		c.insert(obj)
	}
	return err
}

// prepare copies an object that comes from outside, and makes sure that its namespace exists.
func (c *Cluster) prepare(from *Object) (*Object, error) {
	k := kindNamed(from.GetKind())
	switch {
	case k == nil:
		return nil, fmt.Errorf("the kind %q is not known", from.GetKind())
	case k.namespaced && from.GetNamespace() == "":
		return nil, fmt.Errorf("%s %q has no namespace", k.name, from.GetName())
	}
	obj := from.DeepCopy()
	if k.namespaced {
		c.ensure(Key{Kind: Namespace, Name: obj.GetNamespace()})
	} else {
		obj.SetNamespace("")
	}
	return obj, nil
}

// ensure makes an empty object, unless there is one.
func (c *Cluster) ensure(key Key) {
	if c.get(key) == nil {
		obj := &Object{}
		obj.SetKind(key.Kind)
		obj.SetName(key.Name)
		c.insert(obj)
	}
}

// Delete asks for an object's deletion, if the object exists. The propagation decides about the object's dependents:
//
//   - Foreground deletes the dependents at once.
//   - Background deletes the dependents when the object has gone.
//   - Orphan keeps the dependents.
//
// A namespace or a CRD stays, terminating, until all of its objects have gone.
func (c *Cluster) Delete(key Key, propagation metav1.DeletionPropagation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.delete(key, propagation)
}

// Get gives an object, or nil. It must not be changed.
func (c *Cluster) Get(key Key) *Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.get(key)
}

// List gives the objects of a kind, in the order of their keys. They must not be changed.
func (c *Cluster) List(kind string) []*Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.list(kind)
}

// Version grows with every change to an object.
func (c *Cluster) Version() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.version
}

func (c *Cluster) get(key Key) *Object { return c.objects[key.Kind][key] }

func (c *Cluster) list(kind string) []*Object {
	var objects []*Object
	for _, key := range slices.SortedFunc(maps.Keys(c.objects[kind]), Key.compare) {
		objects = append(objects, c.get(key))
	}
	return objects
}
