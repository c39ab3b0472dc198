package inventory

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// List is a shared list of things that have an id and a name.
type List[T any] struct {
	Shared[*Index[T]]
	shape shape[T]
	// onChange, if set, is told of each item that appears, changes or goes.
	onChange func(T)
}

// shape is what an index needs to know of its items.
type shape[T any] struct {
	identify   func(T) (id int64, name string, createdAt time.Time)
	ignoreCase bool
}

func newList[T any](s shape[T], fetch func(context.Context) ([]T, error), onChange func(T)) *List[T] {
	list := &List[T]{shape: s, onChange: onChange}
	list.fetch = func(ctx context.Context) (*Index[T], error) {
		items, err := fetch(ctx)
		if err != nil {
			return nil, err
		}
		return newIndex(s, items), nil
	}
	if onChange != nil {
		list.changed = func(before, after *Index[T]) {
			before.eachNotIn(after, onChange)
			after.eachNotIn(before, onChange)
		}
	}
	return list
}

// Add records something that we have just created, which saves listing again.
func (l *List[T]) Add(item T) {
	l.amend(func(index *Index[T]) { index.add(item) })
	if l.onChange != nil {
		l.onChange(item)
	}
}

// Identity gives what tells the item from others, in the form that a status keeps.
func (l *List[T]) Identity(item T) v1alpha1.Identity { return l.shape.identity(item) }

func (s shape[T]) identity(item T) v1alpha1.Identity {
	id, name, createdAt := s.identify(item)
	identity := v1alpha1.Identity{ID: id, Name: name}
	if !createdAt.IsZero() {
		identity.CreatedAt = createdAt.UTC().Format(time.RFC3339Nano)
	}
	return identity
}

func (s shape[T]) key(name string) string {
	if s.ignoreCase {
		return strings.ToLower(name)
	}
	return name
}

// Index is one reading of a List, with what we have created since.
type Index[T any] struct {
	shape shape[T]

	mu     sync.RWMutex
	byID   map[int64]T
	byName map[string][]int64
}

func newIndex[T any](s shape[T], items []T) *Index[T] {
	index := &Index[T]{shape: s, byID: make(map[int64]T, len(items)), byName: make(map[string][]int64, len(items))}
	for _, item := range items {
		index.add(item)
	}
	return index
}

func (x *Index[T]) add(item T) {
	x.mu.Lock()
	defer x.mu.Unlock()
	id, name, _ := x.shape.identify(item)
	x.byID[id] = item
	key := x.shape.key(name)
	if at, present := slices.BinarySearch(x.byName[key], id); !present {
		x.byName[key] = slices.Insert(x.byName[key], at, id)
	}
}

// Identity gives what tells the item from others, in the form that a status keeps.
func (x *Index[T]) Identity(item T) v1alpha1.Identity { return x.shape.identity(item) }

// ByID gives the item that has the id now.
func (x *Index[T]) ByID(id int64) (T, bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	item, ok := x.byID[id]
	return item, ok
}

// Named gives the items of a name, lowest id first. A user is also found in another letter case,
// where only one matches.
func (x *Index[T]) Named(name string) []T {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var exact, alike []T
	key := x.shape.key(name)
	for _, id := range x.byName[key] {
		item := x.byID[id]
		if _, spelled, _ := x.shape.identify(item); spelled == name {
			exact = append(exact, item)
		} else if x.shape.key(spelled) == key {
			alike = append(alike, item)
		}
	}
	if len(exact) == 0 && len(alike) == 1 {
		return alike
	}
	return exact
}

// All gives every item, lowest id first.
func (x *Index[T]) All() []T {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.SortedFunc(maps.Values(x.byID), func(a, b T) int {
		return cmp.Compare(x.Identity(a).ID, x.Identity(b).ID)
	})
}

func (x *Index[T]) eachNotIn(other *Index[T], visit func(T)) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for id, item := range x.byID {
		if same, _ := other.ByID(id); !reflect.DeepEqual(same, item) { // Equal times need not be ==.
			visit(item)
		}
	}
}
