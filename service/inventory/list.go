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

// List is a shared list of resources that have an id and a name.
type List[T any] struct {
	Shared[*Index[T]]
	shape shape[T]
	// onChange, if set, is told of each item that appears or goes. One that changes does both.
	onChange func(item T, gone bool)
}

// shape is what an index needs to know of its items.
type shape[T any] struct {
	identify   func(T) (id int64, name string, createdAt time.Time)
	ignoreCase bool
}

func newList[T any](s shape[T], fetch func(context.Context) ([]T, error), now func() time.Time,
	onChange func(item T, gone bool),
) *List[T] {
	list := &List[T]{shape: s, onChange: onChange}
	list.now, list.written = now, map[string]time.Time{}
	list.fetch = func(ctx context.Context) (*Index[T], error) {
		items, err := fetch(ctx)
		if err != nil {
			return nil, err
		}
		return newIndex(s, items), nil
	}
	if onChange != nil {
		list.changed = func(before, after *Index[T]) {
			before.eachNotIn(after, func(item T) { onChange(item, true) })
			after.eachNotIn(before, func(item T) { onChange(item, false) })
		}
	}
	return list
}

// Add puts a resource into the list as Terdut showed it in the reply to its create, which saves reading the list again.
func (l *List[T]) Add(item T) {
	l.amend(func(index *Index[T]) { index.add(item) })
	l.mu.Lock()
	delete(l.written, strings.ToLower(l.Identity(item).Name))
	l.mu.Unlock()
	if l.onChange != nil {
		l.onChange(item, false)
	}
}

// Named gives the part of the list that has these names. A write to it leaves the list good for the other resources.
func (l *List[T]) Named(names ...string) Part { return namedPart[T]{l, names} }

type namedPart[T any] struct {
	list  *List[T]
	names []string
}

func (p namedPart[T]) Invalidate() {
	p.list.mu.Lock()
	defer p.list.mu.Unlock()
	for _, name := range p.names {
		p.list.written[strings.ToLower(name)] = p.list.now()
	}
}

// spacingPerItem is how long a read-back waits for each item in the list. The longer the list, the more writes then
// share one read. With a read for each write, editing n resources would download n lists of n items.
const spacingPerItem = time.Millisecond

func (p namedPart[T]) NextRead() time.Time {
	l := p.list
	l.mu.Lock()
	defer l.mu.Unlock()
	latest := cmp.Or(l.flight, l.last)
	if l.lastGood == nil || latest.started.After(l.lastWrite(p.names)) {
		return time.Time{}
	}
	return latest.started.Add(min(time.Duration(l.lastGood.value.len())*spacingPerItem, Freshness))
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

// Index is the result of one read of a List, plus the resources that we have written since.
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

func (x *Index[T]) len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.byID)
}

// ByID gives the item that has the id now.
func (x *Index[T]) ByID(id int64) (T, bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	item, ok := x.byID[id]
	return item, ok
}

// Named gives the items of exactly this name, lowest id first.
func (x *Index[T]) Named(name string) []T {
	return slices.DeleteFunc(x.alike(name), func(item T) bool {
		_, spelled, _ := x.shape.identify(item)
		return spelled != name
	})
}

// Resolve is Named for a name that a person typed. A user is also found in another letter case, if only one user matches.
// But a name that matches one of the earlier usernames resolves to that user or to nobody, because ada and Ada may be two
// people.
func (x *Index[T]) Resolve(name string, earlier ...string) []T {
	if exact := x.Named(name); len(exact) > 0 {
		return exact
	}
	if username := MatchUsername(name, earlier); username != "" && x.shape.ignoreCase {
		return x.Named(username)
	}
	if alike := x.alike(name); len(alike) == 1 {
		return alike
	}
	return nil
}

// MatchUsername gives the username that matches a typed name in any letter case, preferring an exact match, or "".
func MatchUsername(typed string, usernames []string) (match string) {
	for _, username := range usernames {
		if match != typed && strings.EqualFold(username, typed) {
			match = username
		}
	}
	return match
}

func (x *Index[T]) alike(name string) (items []T) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	key := x.shape.key(name)
	for _, id := range x.byName[key] {
		if _, spelled, _ := x.shape.identify(x.byID[id]); x.shape.key(spelled) == key {
			items = append(items, x.byID[id])
		}
	}
	return items
}

// All gives every item, lowest id first.
func (x *Index[T]) All() []T {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.SortedFunc(maps.Values(x.byID), func(a, b T) int {
		return cmp.Compare(x.Identity(a).ID, x.Identity(b).ID)
	})
}

func (x *Index[T]) eachNotIn(other *Index[T], fn func(T)) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for id, item := range x.byID {
		if same, _ := other.ByID(id); !reflect.DeepEqual(same, item) { // Equal times need not be ==.
			fn(item)
		}
	}
}
