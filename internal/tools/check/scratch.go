package check

import (
	"context"
	"slices"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const unreadable = "it cannot be read back"

// scratch is an object that the check makes, changes and deletes. The check writes only to an id that a list has shown
// to be new, so a wrong id in a reply cannot make it change someone's data.
type scratch[T any] struct {
	*probe
	feature feature
	// what describes the object to someone who must delete it by hand.
	what string
	// obstacle, if set, is the reason why no further request is sent for the object.
	obstacle string

	list func(*terdut.Client, context.Context) ([]T, error)
	// post gives the id in the reply, or 0 where the reply is not decoded.
	post   func(context.Context, *terdut.Client) (int64, error)
	delete func(context.Context, *terdut.Client, int64) error
	// identify gives an item's id, and whether the item has the scratch name or belongs to the scratch user.
	identify func(T) (id int64, marked bool)

	// before holds the ids that the list had before the object was created.
	before map[int64]bool
	// posted is set once the object may exist. unsure is set if no list has shown it since, so that it may still appear.
	posted, unsure bool
	repliedID      int64
	id             int64
}

// create makes the object and reads it back. compare says how it differs from what was sent.
func (s *scratch[T]) create(ctx context.Context, compare func(T) []string) {
	if s.obstacle == "" {
		s.noteExisting(ctx)
	}
	result := s.try(ctx, s.feature, s.obstacle, func(ctx context.Context, c *terdut.Client) (err error) {
		s.repliedID, err = s.post(ctx, c)
		return err
	})
	s.posted = result.succeeded() || result.failure != nil && result.failure.MayHaveApplied
	if s.posted && s.readBack(ctx, result, compare) {
		return
	}
	s.unsure = s.posted
	if s.obstacle == "" {
		s.obstacle = "nothing was created to try it on"
	}
}

func (s *scratch[T]) noteExisting(ctx context.Context) {
	items, listed := get(ctx, s.probe, s.feature, s.list)
	if !listed.succeeded() {
		s.obstacle = unreadable
	}
	s.before = map[int64]bool{}
	for _, item := range items {
		id, _ := s.identify(item)
		s.before[id] = true
	}
}

// update changes the object and reads it back.
func (s *scratch[T]) update(ctx context.Context, do call, compare func(T) []string) {
	if result := s.try(ctx, s.feature, s.obstacle, do); result.succeeded() {
		s.readBack(ctx, result, compare)
	}
}

// readBack compares a write with what the list now shows, and says whether the object is in the list.
func (s *scratch[T]) readBack(ctx context.Context, write attempt, compare func(T) []string) bool {
	item, listed := s.find(ctx)
	switch {
	case !write.succeeded() || !listed:
	case item == nil:
		s.record(s.feature, write.route, found(differs, "it was accepted, but the list does not show it"))
	case s.repliedID != 0 && s.repliedID != s.id:
		s.record(s.feature, write.route, found(differs, "the id in the reply is not the one in the list"))
	default:
		s.recordChanges(s.feature, write.route, compare(*item))
	}
	s.repliedID = 0
	return item != nil
}

// remove deletes the object, even after the run has ended, and says whether it is known to be gone. If it is not, the
// report names it.
func (s *scratch[T]) remove(ctx context.Context) bool {
	ctx = context.WithoutCancel(ctx)
	deletion := func(ctx context.Context, c *terdut.Client) error { return s.delete(ctx, c, s.id) }
	if !s.posted {
		s.try(ctx, s.feature, s.obstacle, deletion)
		return true
	}

	// The list is read again, since the reply to the POST may have been lost, or an update may have changed the id.
	item, listed := s.find(ctx)
	if item == nil && (listed || s.id == 0) {
		s.try(ctx, s.feature, "nothing was found to try it on", deletion)
		if s.unsure {
			s.left = append(s.left, s.what+", if it exists")
		}
		return !s.unsure
	}
	result := s.try(ctx, s.feature, "", deletion)
	item, listed = s.find(ctx)
	if listed && item == nil {
		return true
	}
	if listed && result.succeeded() {
		s.record(s.feature, result.route, found(differs, "it was accepted, but the list still shows the object"))
	}
	if listed {
		s.left = append(s.left, s.what)
	} else {
		s.left = append(s.left, s.what+", if it exists")
	}
	return false
}

// find gives the object as the list now shows it, or nil.
func (s *scratch[T]) find(ctx context.Context) (item *T, listed bool) {
	items, result := get(ctx, s.probe, s.feature, s.list)
	i := slices.IndexFunc(items, func(item T) bool {
		id, marked := s.identify(item)
		return !s.before[id] && (marked || id == s.id || id == s.repliedID)
	})
	if i < 0 {
		return nil, result.succeeded()
	}
	s.id, _ = s.identify(items[i])
	return &items[i], true
}
