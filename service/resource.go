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

// ExternalResource finds, creates and deletes one object's resource in Terdut, for kinds that have an id and a name.
type ExternalResource[T any] struct {
	Scope Scope
	List  *inventory.List[T]
	// Noun is what messages call it, such as "switch".
	Noun string
	// Name is the one that the spec wants.
	Name string
	// Rare makes a create read the list again first, if that is short. Someone
	// may just have made one by hand, and Terdut is not known to refuse a duplicate.
	Rare bool
}

// Subject names the resource in messages.
func (r ExternalResource[T]) Subject() string { return fmt.Sprintf("%s %q", r.Noun, r.Name) }

// Find looks for the resource by its recorded id and then by its name, and records what it finds in the status.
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

	// A create that timed out can still take effect at any time, so every check looks for duplicates.
	copies := r.unowned(slices.DeleteFunc(index.Named(identity.Name), func(other T) bool { return index.Identity(other).ID == identity.ID }))
	if int64(len(copies)) > r.Scope.Status.Duplicates {
		r.Scope.Events.Warning(EventDuplicate, fmt.Sprintf(
			"Terdut has %d of %s; the one with id %d is managed, and the others are left alone", len(copies)+1, r.Subject(), identity.ID))
	}
	r.Scope.Status.Duplicates = int64(len(copies))
	return item, true
}

// Named gives the resources that have the desired name, including those that other objects manage.
func (r ExternalResource[T]) Named(index *inventory.Index[T]) []T {
	recorded, _ := r.Scope.Recorded()
	return index.Resolve(r.Name, recorded.Name)
}

// Listed removes the resource from status.unlisted.
func (r ExternalResource[T]) Listed(identity v1alpha1.Identity) {
	r.Scope.Status.Unlisted = slices.DeleteFunc(r.Scope.Status.Unlisted, func(other v1alpha1.Identity) bool { return other.ID == identity.ID })
}

// Adopt records an existing resource as the object's own, and raises an Adopted event.
func (r ExternalResource[T]) Adopt(item T) {
	identity := r.List.Identity(item)
	r.settle(identity)
	r.Scope.Events.Event(EventAdopted, fmt.Sprintf("Adopted %s %q, id %d", r.Noun, identity.Name, identity.ID))
}

func (r ExternalResource[T]) settle(identity v1alpha1.Identity) {
	r.Scope.Record(identity)
	r.Scope.Memory.pendingUntil, r.Scope.Memory.deleted = time.Time{}, nil
}

// recorded finds the resource that status.remote names: by id, if that still means the same resource, or by name, if the
// outcome of the create is unknown and so there is no id.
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

// Creation gives the step that creates the resource. It makes no duplicate, even if the reply is lost.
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

// confirmAbsent reads the list again and returns ErrRetry if the resource exists. It does so in two cases: for a Rare
// resource in a short list, and just after our own create, which the shared list misses if the API key was rotated meanwhile.
func (r ExternalResource[T]) confirmAbsent(ctx context.Context) error {
	if (!r.Rare || !r.List.IsShort()) && time.Since(r.Scope.Memory.createdAt) > freshness {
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

// Post sends a create request, which is not safe to repeat, and updates the shared list. Until Created is called,
// status.remote holds only the resource's name.
func (r ExternalResource[T]) Post(ctx context.Context, create func(context.Context) (T, error)) (identity v1alpha1.Identity, err error) {
	scope, before := r.Scope, r.Scope.Status.Remote
	recorded, _ := scope.Recorded()
	if slices.Contains(scope.Status.Unlisted, recorded) {
		return identity, r.notListed(recorded)
	}
	if err := scope.Memory.pendingError(scope.Now); err != nil {
		return identity, err
	}

	// If status.remote names an old resource, save the new name before the POST, or a crash would lose track of the new
	// one. An object with no status.remote needs no save, since its resource is found again by the spec.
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
	// The reply can replace a read of the list only if it has more than the id, and the resource is not a replacement:
	// Created has to look for a replacement in a list that Terdut really sent.
	if identity = r.List.Identity(item); identity.Name == "" || recorded.ID != 0 {
		r.List.Invalidate()
	} else {
		r.List.Add(item)
	}
	identity.Name = cmp.Or(identity.Name, r.Name)
	return identity, nil
}

// maxUnlisted is the schema's limit on status.unlisted.
const maxUnlisted = 10

// Created records the resource that Post made. If it replaces one that the list lacked, and the list lacks the
// replacement too, the list is incomplete. Created then returns NotListed, and no third resource is made.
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
	r.Listed(replaced) // The list shows the replacement, so the old resource is really gone.
	return nil
}

func (r ExternalResource[T]) markUnlisted(identity v1alpha1.Identity) {
	unlisted := slices.Concat(r.Scope.Status.Unlisted, []v1alpha1.Identity{identity})
	r.Scope.Status.Unlisted = unlisted[max(0, len(unlisted)-maxUnlisted):]
}

// Deleted says whether Terdut has answered a deletion of this id, with success or with a 404.
func (r ExternalResource[T]) Deleted(id int64) bool {
	return slices.ContainsFunc(r.Scope.Memory.deleted, func(gone v1alpha1.Identity) bool { return gone.ID == id })
}

func (r ExternalResource[T]) notListed(identity v1alpha1.Identity) error {
	return Errorf(v1alpha1.ReasonNotListed, "Terdut made %s with id %d and leaves it out of its list, so it can be neither checked nor changed. %s. "+
		"Make room in the list or widen the key's rights. If it has been deleted meanwhile, delete this object and apply it again", r.Subject(), identity.ID, incompleteList)
}

// Removal plans the deletion of the object's resource. If there is no status.remote, the operator may have crashed just
// after the create, so a resource that matches the spec exactly and has no other owner is deleted.
func (r ExternalResource[T]) Removal(index *inventory.Index[T], exact func(T) bool, remove func(ctx context.Context, id int64) error) Plan {
	if r.Scope.Status.Remote == nil {
		named := r.unowned(r.Named(index))
		if i := slices.IndexFunc(named, exact); i >= 0 {
			r.settle(index.Identity(named[i]))
		}
	}
	var toDelete []v1alpha1.Identity
	if item, found := r.recorded(index); found {
		toDelete = append(toDelete, index.Identity(item))
	}
	return Plan{Steps: r.Deletions(r.AndUnlisted(index, toDelete), remove)}
}

// AndUnlisted appends to identities the other resources that the status names and that may still exist. Absence from a
// list does not prove that they are gone, so Terdut is asked to delete them by id.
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

// Deletions gives a delete step for each of the resources.
func (r ExternalResource[T]) Deletions(identities []v1alpha1.Identity, remove func(ctx context.Context, id int64) error) (steps []Step) {
	for _, identity := range identities {
		subject := fmt.Sprintf("%s %q, id %d", r.Noun, identity.Name, identity.ID)
		steps = append(steps, Step{Verb: Delete, Key: fmt.Sprint(r.Noun, "/", identity.ID), Subject: subject, Do: func(ctx context.Context) error {
			// Save the id first. Otherwise a second attempt could delete another resource of the same name.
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
