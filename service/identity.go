package service

import (
	"cmp"
	"context"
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
	if p.Moved() {
		p.Status.Unlisted = nil
	}
	p.Status.Remote = &v1alpha1.Remote{Server: p.Server, ControllerName: p.ControllerName, Team: p.Team, Identity: identity}
}

// Moved says whether the status speaks of another team than the target's, as after a database reset.
func (p *Pass) Moved() bool {
	_, here := p.Recorded()
	return p.Status.Remote != nil && !here
}

// Occupy is Record for what a team has only one of. It says whether the object was there already.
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
	item, found := t.recorded(index)
	if !found {
		named := t.unheld(t.Named(index))
		if len(named) == 0 {
			return item, false
		}
		item = named[0]
		t.Adopt(item)
	}
	identity := index.Identity(item)
	t.Listed(identity)

	// A create that was given up for lost can land at any time, so copies are looked for on every check.
	copies := t.unheld(slices.DeleteFunc(index.Named(identity.Name), func(other T) bool { return index.Identity(other).ID == identity.ID }))
	if int64(len(copies)) > t.Pass.Status.Duplicates {
		t.Pass.Tell(Event{Reason: EventDuplicate, Warning: true, Message: fmt.Sprintf(
			"Terdut has %d of %s; the one with id %d is managed, and the others are left alone", len(copies)+1, t.Subject(), identity.ID)})
	}
	t.Pass.Status.Duplicates = int64(len(copies))
	return item, true
}

// Named gives what goes by the wanted name, whichever object stands for it.
func (t Thing[T]) Named(index *inventory.Index[T]) []T {
	recorded, _ := t.Pass.Recorded()
	return index.Resolve(t.Name, recorded.Name)
}

// Listed notes that Terdut's list shows the thing.
func (t Thing[T]) Listed(identity v1alpha1.Identity) {
	t.Pass.Status.Unlisted = slices.DeleteFunc(t.Pass.Status.Unlisted, func(other v1alpha1.Identity) bool { return other.ID == identity.ID })
}

// Adopt makes the object stand for something that it did not create.
func (t Thing[T]) Adopt(item T) {
	identity := t.List.Identity(item)
	t.settle(identity)
	t.Pass.Tell(Event{Reason: EventAdopted, Message: fmt.Sprintf("Adopted %s %q, id %d", t.Noun, identity.Name, identity.ID)})
}

func (t Thing[T]) settle(identity v1alpha1.Identity) {
	t.Pass.Record(identity)
	t.Pass.Memory.doubtUntil, t.Pass.Memory.deleted = time.Time{}, nil
}

// recorded finds what status.remote points to: an id that can be trusted, or else the name that
// a create of unknown outcome was sent with.
func (t Thing[T]) recorded(index *inventory.Index[T]) (item T, found bool) {
	recorded, ok := t.Pass.Recorded()
	if !ok {
		return item, false
	}
	if recorded.ID == 0 {
		named := t.unheld(index.Named(recorded.Name))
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

func (t Thing[T]) unheld(items []T) []T {
	return slices.DeleteFunc(items, func(item T) bool { return t.Pass.Held(t.List.Identity(item)) })
}

// Creation is the step that makes the thing, at most once whatever becomes of the request.
func (t Thing[T]) Creation(create func(context.Context) (T, error)) Step {
	recorded, _ := t.Pass.Recorded()
	return Step{Verb: Create, Subject: t.Subject(), Repair: recorded.ID != 0, Do: func(ctx context.Context) error {
		if err := t.confirmAbsent(ctx); err != nil {
			return err
		}
		identity, err := t.Post(ctx, create)
		if err != nil {
			return err
		}
		return t.Created(ctx, identity, recorded)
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
	if _, found := t.recorded(index); found || len(t.unheld(t.Named(index))) > 0 {
		return ErrRetry
	}
	return nil
}

// Post sends a request that would make a duplicate if it were repeated, and keeps the list true.
// The status then has only the thing's name, until Created is called.
func (t Thing[T]) Post(ctx context.Context, create func(context.Context) (T, error)) (identity v1alpha1.Identity, err error) {
	p, before := t.Pass, t.Pass.Status.Remote
	recorded, _ := p.Recorded()
	if slices.Contains(p.Status.Unlisted, recorded) {
		return identity, t.notListed(recorded)
	}
	if err := p.Memory.doubt(p.Now); err != nil {
		return identity, err
	}

	// After a crash, an object with no status.remote is matched by its spec. One that has
	// one would go by it, so it must not point to the past.
	p.Record(v1alpha1.Identity{Name: t.Name})
	if before != nil || p.SaveFirst {
		err = p.Save(ctx)
	}
	var item T
	if err == nil {
		item, err = create(ctx)
	}
	if err != nil {
		if t.List.Invalidate(); !mayHaveApplied(err) {
			p.Status.Remote = before
		}
		return identity, err
	}

	p.Memory.createdAt = time.Now()
	// Only the id in a reply is certain, so one that holds no more is no read-back. Nor is the
	// reply enough for a replacement, which Created looks for in a real list.
	if identity = t.List.Identity(item); identity.Name == "" || recorded.ID != 0 {
		t.List.Invalidate()
	} else {
		t.List.Add(item)
	}
	identity.Name = cmp.Or(identity.Name, t.Name)
	return identity, nil
}

// mostUnlisted is the schema's limit on status.unlisted.
const mostUnlisted = 10

// Created records what Post has made. If that replaces something which the list lacked, and the
// list lacks the replacement too, then the list is at fault, and no third is to be made.
func (t Thing[T]) Created(ctx context.Context, identity, replaced v1alpha1.Identity) error {
	t.settle(identity)
	if replaced.ID == 0 {
		return nil
	}
	index, err := t.List.Get(ctx, t.Pass.Now)
	if err != nil {
		return err
	}
	if _, listed := index.ByID(identity.ID); listed {
		return nil
	}
	unlisted := slices.Concat(t.Pass.Status.Unlisted, []v1alpha1.Identity{replaced, identity})
	t.Pass.Status.Unlisted = unlisted[max(0, len(unlisted)-mostUnlisted):]
	return t.notListed(identity)
}

func (t Thing[T]) notListed(identity v1alpha1.Identity) error {
	return Errorf(v1alpha1.ReasonNotListed, "Terdut made %s with id %d and leaves it out of its list, so it can be neither checked nor changed. %s. "+
		"Make room in the list or widen the key's rights, or delete this object and apply it again", t.Subject(), identity.ID, incompleteList)
}

// Removal plans the deletion of the thing that the object stands for. An object that has no
// status.remote may have crashed after creating it, so an unclaimed exact match counts too.
func (t Thing[T]) Removal(index *inventory.Index[T], exact func(T) bool, remove func(ctx context.Context, id int64) error) Plan {
	if t.Pass.Status.Remote == nil {
		named := t.unheld(t.Named(index))
		if i := slices.IndexFunc(named, exact); i >= 0 {
			t.settle(index.Identity(named[i]))
		}
	}
	var doomed []v1alpha1.Identity
	if item, found := t.recorded(index); found {
		doomed = append(doomed, index.Identity(item))
	}
	return Plan{Steps: t.Deletions(t.AndUnlisted(index, doomed), remove)}
}

// AndUnlisted adds to some things in the list the others that the status names and that may
// still exist. Absence from a list is no proof, so Terdut is asked to delete those by their ids.
func (t Thing[T]) AndUnlisted(index *inventory.Index[T], things []v1alpha1.Identity) []v1alpha1.Identity {
	recorded, here := t.Pass.Recorded()
	if !here {
		return things
	}
	for _, identity := range append([]v1alpha1.Identity{recorded}, t.Pass.Status.Unlisted...) {
		hasID := func(other v1alpha1.Identity) bool { return other.ID == identity.ID }
		gone := slices.ContainsFunc(t.Pass.Memory.deleted, hasID)
		if item, listed := index.ByID(identity.ID); listed {
			gone = !Same(identity, index.Identity(item))
		}
		if identity.ID != 0 && !gone && !slices.ContainsFunc(things, hasID) {
			things = append(things, identity)
		}
	}
	return things
}

// Deletions gives a step for each of the things.
func (t Thing[T]) Deletions(things []v1alpha1.Identity, remove func(ctx context.Context, id int64) error) (steps []Step) {
	for _, identity := range things {
		subject := fmt.Sprintf("%s %q, id %d", t.Noun, identity.Name, identity.ID)
		steps = append(steps, Step{Verb: Delete, Subject: subject, Do: func(ctx context.Context) error {
			// Without the id on record, a second attempt could take a twin for ours.
			if err := t.Pass.Save(ctx); err != nil {
				return err
			}
			defer t.List.Invalidate()
			err := remove(ctx, identity.ID)
			if err == nil || terdut.KindOf(err) == terdut.NotFound {
				t.Pass.Memory.deleted = append(t.Pass.Memory.deleted, identity)
			}
			return err
		}})
	}
	return steps
}
