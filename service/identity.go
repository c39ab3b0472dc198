package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Same says whether what has an id now is what had it when it was recorded. Ids come round again
// after a database reset, so the creation time decides or, where there is none, the name.
func Same(recorded, seen v1alpha1.Identity) bool {
	if recorded.ID != seen.ID {
		return false
	}
	if recorded.CreatedAt != "" && seen.CreatedAt != "" {
		return recorded.CreatedAt == seen.CreatedAt
	}
	return recorded.Name == seen.Name
}

// Recorded gives the identity in status.remote, if that lies in the target's team.
func (p *Pass) Recorded() (v1alpha1.Identity, bool) {
	remote := p.Status.Remote
	if remote == nil || remote.Server != p.Server || remote.Team.ID != p.Team.ID {
		return v1alpha1.Identity{}, false
	}
	if remote.Team.CreatedAt != "" && p.Team.CreatedAt != "" && remote.Team.CreatedAt != p.Team.CreatedAt {
		return v1alpha1.Identity{}, false
	}
	return remote.Identity, true
}

// Record notes in status.remote that the object stands for this thing in the target's team.
func (p *Pass) Record(identity v1alpha1.Identity) {
	p.Status.Remote = &v1alpha1.Remote{Server: p.Server, ControllerName: p.ControllerName, Team: p.Team, Identity: identity}
}

// Occupy is Record for what a team has only one of. It says whether the object was there
// already; if not, what it last applied was applied elsewhere.
func (p *Pass) Occupy() (already bool) {
	_, already = p.Recorded()
	p.Record(v1alpha1.Identity{})
	return already
}

// Thing is something in Terdut that has an id and a name, as one object sees it.
type Thing[T any] struct {
	Pass *Pass
	List *inventory.List[T]
	// Noun is what messages call it, such as "switch".
	Noun string
	// Name is the one that the spec wants.
	Name string
	// Rare things are worth one more list before each is created. Somebody may have just made
	// one by hand, and that Terdut would refuse a second is only assumed.
	Rare bool
}

// Subject names the thing in a step.
func (t Thing[T]) Subject() string { return fmt.Sprintf("%s %q", t.Noun, t.Name) }

// Find looks for the thing by its recorded id and then by its name, and records what it finds.
func (t Thing[T]) Find(index *inventory.Index[T]) (T, bool) {
	if item, ok := t.recorded(index); ok {
		return item, true
	}
	named := t.unheld(index, t.Name)
	if len(named) == 0 {
		var none T
		return none, false
	}
	t.Adopt(named[0])
	if len(named) > 1 {
		t.Pass.Tell(Event{Reason: EventDuplicate, Warning: true, Message: fmt.Sprintf(
			"Terdut has %d of %s; the one with the lowest id is managed, and the others are left alone", len(named), t.Subject())})
	}
	return named[0], true
}

// Adopt makes the object stand for something that it did not create.
func (t Thing[T]) Adopt(item T) {
	identity := t.List.Identity(item)
	t.settle(identity)
	t.Pass.Tell(Event{Reason: EventAdopted, Message: fmt.Sprintf("Adopted %s %q, id %d", t.Noun, identity.Name, identity.ID)})
}

func (t Thing[T]) settle(identity v1alpha1.Identity) {
	t.Pass.Record(identity)
	t.Pass.Memory.doubtUntil = time.Time{}
}

// recorded finds what status.remote points to: an id that can be trusted, or else the name that
// a create of unknown outcome was sent with.
func (t Thing[T]) recorded(index *inventory.Index[T]) (item T, found bool) {
	recorded, ok := t.Pass.Recorded()
	if !ok {
		return item, false
	}
	if recorded.ID == 0 {
		named := t.unheld(index, recorded.Name)
		if len(named) == 0 {
			return item, false
		}
		t.Adopt(named[0])
		return named[0], true
	}

	item, found = index.ByID(recorded.ID)
	seen := index.Identity(item)
	if seen.Name == t.Name {
		recorded.Name = t.Name
	}
	if !found || !Same(recorded, seen) {
		var none T
		return none, false
	}
	recorded.CreatedAt = seen.CreatedAt
	t.Pass.Record(recorded)
	return item, true
}

func (t Thing[T]) unheld(index *inventory.Index[T], name string) []T {
	return slices.DeleteFunc(index.Named(name), func(item T) bool { return t.Pass.Held(index.Identity(item)) })
}

// Creation is the step that makes the thing, at most once whatever becomes of the request.
func (t Thing[T]) Creation(create func(context.Context) (T, error)) Step {
	p := t.Pass
	recorded, _ := p.Recorded()
	return Step{Verb: Create, Subject: t.Subject(), Repair: recorded.ID != 0, Do: func(ctx context.Context) error {
		if err := p.Memory.doubt(p.Now); err != nil {
			return err
		}
		if err := t.confirmAbsent(ctx); err != nil {
			return err
		}
		// After a crash, an object with no status.remote is matched by its spec. One that has
		// one would go by it, so it must not point to the past.
		stale := p.Status.Remote != nil
		p.Record(v1alpha1.Identity{Name: t.Name})
		if stale {
			if err := p.Save(ctx); err != nil {
				return err
			}
		}

		item, err := Post(p, t.List, func() (T, error) { return create(ctx) })
		if err == nil {
			p.Memory.createdAt = time.Now()
			t.settle(t.List.Identity(item))
			if p.Status.Remote.Name == "" {
				p.Status.Remote.Name = t.Name
			}
		} else if p.Memory.doubt(p.Now) == nil {
			p.Status.Remote = nil
		}
		return err
	}}
}

// confirmAbsent looks again where a list that counts as fresh is not good enough: for a rare thing,
// and just after our own create, which the list misses if the key was rotated under it.
func (t Thing[T]) confirmAbsent(ctx context.Context) error {
	if !t.Rare && time.Since(t.Pass.Memory.createdAt) > freshness {
		return nil
	}
	index, err := t.List.Get(ctx, t.Pass.Now)
	if err != nil {
		return err
	}
	if _, found := t.recorded(index); found || len(t.unheld(index, t.Name)) > 0 {
		return ErrRetry
	}
	return nil
}

// Post sends a request that would make a duplicate if it were repeated, and keeps the list true.
func Post[T any](p *Pass, list *inventory.List[T], create func() (T, error)) (item T, err error) {
	if err := p.Memory.doubt(p.Now); err != nil {
		return item, err
	}
	item, err = create()
	if failure, ok := errors.AsType[*terdut.Error](err); ok && failure.MayHaveApplied {
		p.Memory.Doubt(time.Now(), err)
	}
	// Only the id in a reply is certain, so one that holds no more is no read-back.
	if err != nil || list.Identity(item).Name == "" {
		list.Invalidate()
	} else {
		list.Add(item)
	}
	return item, err
}

// Removal plans the deletion of the thing that the object stands for. An object that has no
// status.remote may have crashed after creating it, so an unclaimed exact match counts too.
func (t Thing[T]) Removal(index *inventory.Index[T], exact func(T) bool, remove func(ctx context.Context, id int64) error) Plan {
	if t.Pass.Status.Remote == nil {
		named := t.unheld(index, t.Name)
		if i := slices.IndexFunc(named, exact); i >= 0 {
			t.settle(index.Identity(named[i]))
		}
	}
	item, found := t.recorded(index)
	if !found {
		return Plan{}
	}
	identity := index.Identity(item)
	return Plan{Steps: []Step{{Verb: Delete, Subject: fmt.Sprintf("%s %q", t.Noun, identity.Name), Do: func(ctx context.Context) error {
		// Without the id on record, a second attempt could take a twin for ours.
		if err := t.Pass.Save(ctx); err != nil {
			return err
		}
		defer t.List.Invalidate()
		return remove(ctx, identity.ID)
	}}}}
}
