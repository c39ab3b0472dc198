package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// ExternalResource is something in Terdut that has an id and a name, as one object sees it.
type ExternalResource[T any] struct {
	Scope Scope
	List  *inventory.List[T]
	// Noun is what messages call it, such as "switch".
	Noun string
	// Name is the one that the spec wants.
	Name string
	// Rare things are worth one more list before each is created. Somebody may have just made
	// one by hand, and that Terdut would refuse a second is only assumed.
	Rare bool
}

// Subject names the thing in a step.
func (r ExternalResource[T]) Subject() string { return fmt.Sprintf("%s %q", r.Noun, r.Name) }

// Find looks for the thing by its recorded id and then by its name, and records what it finds.
func (r ExternalResource[T]) Find(index *inventory.Index[T]) (T, bool) {
	item, found := r.recorded(index)
	if !found {
		named := r.unowned(r.Named(index))
		if len(named) == 0 {
			return item, false
		}
		item = named[0]
		r.Adopt(item)
	}
	identity := index.Identity(item)
	r.Listed(identity)

	// A create that was given up for lost can land at any time, so copies are looked for on every check.
	copies := r.unowned(slices.DeleteFunc(index.Named(identity.Name), func(other T) bool { return index.Identity(other).ID == identity.ID }))
	if int64(len(copies)) > r.Scope.Status.Duplicates {
		r.Scope.Events.Warning(EventDuplicate, fmt.Sprintf(
			"Terdut has %d of %s; the one with id %d is managed, and the others are left alone", len(copies)+1, r.Subject(), identity.ID))
	}
	r.Scope.Status.Duplicates = int64(len(copies))
	return item, true
}

// Named gives what goes by the wanted name, whichever object stands for it.
func (r ExternalResource[T]) Named(index *inventory.Index[T]) []T {
	recorded, _ := r.Scope.Recorded()
	return index.Resolve(r.Name, recorded.Name)
}

// Listed notes that Terdut's list shows the thing.
func (r ExternalResource[T]) Listed(identity v1alpha1.Identity) {
	r.Scope.Status.Unlisted = slices.DeleteFunc(r.Scope.Status.Unlisted, func(other v1alpha1.Identity) bool { return other.ID == identity.ID })
}

// Adopt makes the object stand for something that it did not create.
func (r ExternalResource[T]) Adopt(item T) {
	identity := r.List.Identity(item)
	r.settle(identity)
	r.Scope.Events.Event(EventAdopted, fmt.Sprintf("Adopted %s %q, id %d", r.Noun, identity.Name, identity.ID))
}

func (r ExternalResource[T]) settle(identity v1alpha1.Identity) {
	r.Scope.Record(identity)
	r.Scope.Memory.pendingUntil, r.Scope.Memory.deleted = time.Time{}, nil
}

// recorded finds what status.remote points to: an id that can be trusted, or else the name that
// a create of unknown outcome was sent with.
func (r ExternalResource[T]) recorded(index *inventory.Index[T]) (item T, found bool) {
	recorded, ok := r.Scope.Recorded()
	if !ok {
		return item, false
	}
	if recorded.ID == 0 {
		named := r.unowned(index.Named(recorded.Name))
		if len(named) == 0 {
			return item, false
		}
		r.Adopt(named[0])
		return named[0], true
	}

	item, found = index.ByID(recorded.ID)
	seen := index.Identity(item)
	if seen.Name == r.Name {
		recorded.Name = r.Name
	}
	if !found || !Same(recorded, seen) {
		var none T
		return none, false
	}
	recorded.CreatedAt = seen.CreatedAt
	r.Scope.Record(recorded)
	return item, true
}

func (r ExternalResource[T]) unowned(items []T) []T {
	return slices.DeleteFunc(items, func(item T) bool { return r.Scope.OwnedByOther(r.List.Identity(item)) })
}

// Creation is the step that makes the thing, at most once whatever becomes of the request.
func (r ExternalResource[T]) Creation(create func(context.Context) (T, error)) Step {
	recorded, _ := r.Scope.Recorded()
	return Step{Verb: Create, Key: r.Noun, Subject: r.Subject(), Repair: recorded.ID != 0, Do: func(ctx context.Context) error {
		if err := r.confirmAbsent(ctx); err != nil {
			return err
		}
		identity, err := r.Post(ctx, create)
		if err != nil {
			return err
		}
		return r.Created(ctx, identity, recorded)
	}}
}

// confirmAbsent looks again where a list that counts as fresh is not good enough: for a rare thing,
// and just after our own create, which the list misses if the key was rotated under it.
func (r ExternalResource[T]) confirmAbsent(ctx context.Context) error {
	if !r.Rare && time.Since(r.Scope.Memory.createdAt) > freshness {
		return nil
	}
	index, err := r.List.Get(ctx, r.Scope.Now)
	if err != nil {
		return err
	}
	if _, found := r.recorded(index); found || len(r.unowned(r.Named(index))) > 0 {
		return ErrRetry
	}
	return nil
}

// Post sends a request that would make a duplicate if it were repeated, and keeps the list true.
// The status then has only the thing's name, until Created is called.
func (r ExternalResource[T]) Post(ctx context.Context, create func(context.Context) (T, error)) (identity v1alpha1.Identity, err error) {
	scope, before := r.Scope, r.Scope.Status.Remote
	recorded, _ := scope.Recorded()
	if slices.Contains(scope.Status.Unlisted, recorded) {
		return identity, r.notListed(recorded)
	}
	if err := scope.Memory.pendingError(scope.Now); err != nil {
		return identity, err
	}

	// After a crash, an object with no status.remote is matched by its spec. One that has
	// one would go by it, so it must not point to the past.
	scope.Record(v1alpha1.Identity{Name: r.Name})
	if before != nil || scope.SaveBeforeCreate {
		err = scope.Save(ctx)
	}
	var item T
	if err == nil {
		item, err = create(ctx)
	}
	if recorded.ID != 0 && (err == nil || mayHaveApplied(err)) {
		r.markUnlisted(recorded)
	}
	if err != nil {
		if r.List.Invalidate(); !mayHaveApplied(err) {
			scope.Status.Remote = before
		}
		return identity, err
	}

	scope.Memory.createdAt = time.Now()
	// Only the id in a reply is certain, so one that holds no more is no read-back. Nor is the
	// reply enough for a replacement, which Created looks for in a real list.
	if identity = r.List.Identity(item); identity.Name == "" || recorded.ID != 0 {
		r.List.Invalidate()
	} else {
		r.List.Add(item)
	}
	identity.Name = cmp.Or(identity.Name, r.Name)
	return identity, nil
}

// mostUnlisted is the schema's limit on status.unlisted.
const mostUnlisted = 10

// Created records what Post has made. If that replaces something which the list lacked, and the
// list lacks the replacement too, then the list is at fault, and no third is to be made.
func (r ExternalResource[T]) Created(ctx context.Context, identity, replaced v1alpha1.Identity) error {
	r.settle(identity)
	if replaced.ID == 0 {
		return nil
	}
	r.markUnlisted(identity)
	index, err := r.List.Get(ctx, r.Scope.Now)
	if err != nil {
		return err
	}
	if _, listed := index.ByID(identity.ID); !listed {
		return r.notListed(identity)
	}
	r.Listed(identity)
	r.Listed(replaced) // The list can be trusted, so this one is really gone.
	return nil
}

func (r ExternalResource[T]) markUnlisted(identity v1alpha1.Identity) {
	unlisted := slices.Concat(r.Scope.Status.Unlisted, []v1alpha1.Identity{identity})
	r.Scope.Status.Unlisted = unlisted[max(0, len(unlisted)-mostUnlisted):]
}

// Deleted says whether Terdut has answered a deletion of this id, with success or with a 404.
func (r ExternalResource[T]) Deleted(id int64) bool {
	return slices.ContainsFunc(r.Scope.Memory.deleted, func(gone v1alpha1.Identity) bool { return gone.ID == id })
}

func (r ExternalResource[T]) notListed(identity v1alpha1.Identity) error {
	return Errorf(v1alpha1.ReasonNotListed, "Terdut made %s with id %d and leaves it out of its list, so it can be neither checked nor changed. %s. "+
		"Make room in the list or widen the key's rights. If it has been deleted meanwhile, delete this object and apply it again", r.Subject(), identity.ID, incompleteList)
}

// Removal plans the deletion of the thing that the object stands for. An object that has no
// status.remote may have crashed after creating it, so an unclaimed exact match counts too.
func (r ExternalResource[T]) Removal(index *inventory.Index[T], exact func(T) bool, remove func(ctx context.Context, id int64) error) Plan {
	if r.Scope.Status.Remote == nil {
		named := r.unowned(r.Named(index))
		if i := slices.IndexFunc(named, exact); i >= 0 {
			r.settle(index.Identity(named[i]))
		}
	}
	var doomed []v1alpha1.Identity
	if item, found := r.recorded(index); found {
		doomed = append(doomed, index.Identity(item))
	}
	return Plan{Steps: r.Deletions(r.AndUnlisted(index, doomed), remove)}
}

// AndUnlisted adds to some things in the list the others that the status names and that may
// still exist. Absence from a list is no proof, so Terdut is asked to delete those by their ids.
func (r ExternalResource[T]) AndUnlisted(index *inventory.Index[T], identities []v1alpha1.Identity) []v1alpha1.Identity {
	recorded, here := r.Scope.Recorded()
	if !here {
		return identities
	}
	for _, identity := range append([]v1alpha1.Identity{recorded}, r.Scope.Status.Unlisted...) {
		hasID := func(other v1alpha1.Identity) bool { return other.ID == identity.ID }
		gone := r.Deleted(identity.ID)
		if item, listed := index.ByID(identity.ID); listed {
			gone = !Same(identity, index.Identity(item))
		}
		if identity.ID != 0 && !gone && !slices.ContainsFunc(identities, hasID) {
			identities = append(identities, identity)
		}
	}
	return identities
}

// Deletions gives a step for each of the things.
func (r ExternalResource[T]) Deletions(identities []v1alpha1.Identity, remove func(ctx context.Context, id int64) error) (steps []Step) {
	for _, identity := range identities {
		subject := fmt.Sprintf("%s %q, id %d", r.Noun, identity.Name, identity.ID)
		steps = append(steps, Step{Verb: Delete, Key: fmt.Sprint(r.Noun, "/", identity.ID), Subject: subject, Do: func(ctx context.Context) error {
			// Without the id on record, a second attempt could take a twin for ours.
			if err := r.Scope.Save(ctx); err != nil {
				return err
			}
			defer r.List.Invalidate()
			err := remove(ctx, identity.ID)
			if err == nil || NotThere(err) {
				r.Scope.Memory.deleted = append(r.Scope.Memory.deleted, identity)
			}
			return err
		}})
	}
	return steps
}
