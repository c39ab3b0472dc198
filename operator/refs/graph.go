// Package refs says how the operator's objects relate. It reads the informers' caches, and sends nothing to Kubernetes
// or Terdut. Each question has a file:
//
//   - graph.go, object.go, index.go: which objects are there, and how are they found?
//   - resolve.go, authorize.go: where do an object's references lead, and may it act there?
//   - claims.go, successor.go: which object owns a resource in Terdut, and which gets it next?
//   - dependents.go: which objects does a deletion have to wait for?
//   - wakeups.go: which objects have to be reconciled after a change?
package refs

import (
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The kinds that other objects refer to.
const (
	KindServer   = "TerdutServer"
	KindBinding  = "TerdutServerBinding"
	KindTeam     = "TerdutTeam"
	KindUser     = "TerdutUser"
	KindSchedule = "TerdutSchedule"
)

// Queue is a kind's controller, as far as the graph needs it.
type Queue interface {
	EnqueueAfter(key string, delay time.Duration)
	// StatusNotCached says whether the object is being reconciled, or has a status that the cache does not show.
	StatusNotCached(Object) bool
}

// Graph is the cached objects of all kinds. Its zero value is ready for Register.
type Graph struct {
	kinds map[string]kind

	mu       sync.Mutex
	acquired map[objectName]acquisition
}

type kind struct {
	Queue
	indexer  cache.Indexer
	describe func(item any) Object
}

// Register adds a kind. All kinds must be registered before any informer starts.
func Register[T any](g *Graph, name string, indexer cache.Indexer, describe func(T) Object, queue Queue) error {
	if g.kinds == nil {
		g.kinds, g.acquired = map[string]kind{}, map[objectName]acquisition{}
	}
	k := kind{Queue: queue, indexer: indexer, describe: func(item any) Object { return describe(item.(T)) }}
	g.kinds[name] = k
	return indexer.AddIndexers(cache.Indexers{indexName: func(item any) (keys []string, _ error) {
		for _, key := range k.describe(item).indexKeys() {
			keys = append(keys, string(key))
		}
		return keys, nil
	}})
}

// Get gives a store's own copy of an object, which must not be changed, or nil if there is none.
func Get[T any](store cache.Store, key string) T {
	item, _, _ := store.GetByKey(key) // A store in memory cannot fail.
	obj, _ := item.(T)
	return obj
}

// Server gives the cached TerdutServer of this name, or nil.
func (g *Graph) Server(name string) *v1alpha1.TerdutServer {
	return Get[*v1alpha1.TerdutServer](g.kinds[KindServer].indexer, name)
}

// All gives every object of a kind.
func (g *Graph) All(kind string) []Object {
	return g.kinds[kind].describeAll(g.kinds[kind].indexer.List())
}

// ByIndex gives the objects of a kind that have an index key.
func (g *Graph) ByIndex(kind string, key IndexKey) []Object {
	items, _ := g.kinds[kind].indexer.ByIndex(indexName, string(key)) // The index exists.
	return g.kinds[kind].describeAll(items)
}

func (g *Graph) allByIndex(key IndexKey) (objects []Object) {
	for kind := range g.kinds {
		objects = append(objects, g.ByIndex(kind, key)...)
	}
	return objects
}

func (k kind) describeAll(items []any) []Object {
	objects := make([]Object, len(items))
	for i, item := range items {
		objects[i] = k.describe(item)
	}
	return objects
}

// Team gives a TerdutTeam as an Object.
func (g *Graph) Team(team *v1alpha1.TerdutTeam) Object { return g.kinds[KindTeam].describe(team) }

// StatusNotCached says whether an object is being reconciled, or has a status that the cache does not show yet.
func (g *Graph) StatusNotCached(obj Object) bool { return g.kinds[obj.Kind].StatusNotCached(obj) }
