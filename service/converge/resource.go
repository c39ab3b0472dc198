package converge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Resource finds, creates and deletes one object's resource in Terdut, for kinds that have an id and a name.
type Resource[T any] struct {
	Scope Scope
	List  *inventory.List[T]
	// Noun is what messages call it, such as "switch".
	Noun string
	// Name is the one that the spec wants or, in a deletion, the one in the record.
	Name string
	// Fingerprints describes a resource in the format of Step.Fingerprint. If the reply to a write was lost, a match
	// shows that the write was applied.
	Fingerprints func(T) []string
	// IsGone asks Terdut whether a resource that is missing from the list has really been deleted. It may be nil if
	// Terdut refuses two resources of one name, since creating the resource again then does no harm.
	IsGone func(context.Context, v1alpha1.Identity) bool
}

// Subject names the resource in messages.
func (r Resource[T]) Subject() string { return fmt.Sprintf("%s %q", r.Noun, r.Name) }

// Read gives the list, read after our last write to this resource.
func (r Resource[T]) Read(ctx context.Context, reader *Reader) (*inventory.Index[T], error) {
	checked := r.Scope.DriftCheck
	if r.Scope.Team.ID == 0 {
		checked = r.Scope.ServerDriftCheck
	}
	index, err := r.List.Get(ctx, reader.notBefore(checked), r.Name, r.Scope.Recorded().Name)
	if r.Scope.Team.ID != 0 {
		err = reader.ofTeam(err)
	}
	return index, err
}

// Part gives the part of the list that a write to the item changes.
func (r Resource[T]) Part(item T) inventory.Part {
	return r.List.Named(r.Name, r.List.Identity(item).Name)
}

// Find looks for the resource by its record and then by its name, and records what it finds.
func (r Resource[T]) Find(index *inventory.Index[T]) (T, bool) {
	item, found := r.findRecorded(index)
	if !found {
		named := r.unowned(r.Named(index))
		if len(named) == 0 {
			return item, false
		}
		item = named[0]
		r.Adopt(item)
	}
	identity := index.Identity(item)
	Confirm(r.Scope.Status.Remote, r.Fingerprints(item)...)
	r.ForgetUnlisted(identity)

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
func (r Resource[T]) Named(index *inventory.Index[T]) []T {
	return index.Resolve(r.Name, r.Scope.Recorded().Name)
}

// Adopt records the intent to manage a resource that exists.
func (r Resource[T]) Adopt(item T) {
	r.Scope.Intend(r.List.Identity(item))
	r.found()
}

func (r Resource[T]) found() {
	identity := r.Scope.Recorded()
	r.Scope.State.settle()
	r.Scope.Events.Event(EventAdopted, fmt.Sprintf("Adopted %s %q, id %d", r.Noun, identity.Name, identity.ID))
}

// findRecorded finds the resource by its id, if that still means the same one. If the outcome of its create is unknown,
// there is no id, and it goes by the name that was sent.
func (r Resource[T]) findRecorded(index *inventory.Index[T]) (none T, found bool) {
	record := r.Scope.Status.Remote
	if record == nil {
		return none, false
	}
	if record.ID == 0 {
		named := r.unowned(index.Named(record.Name))
		if len(named) == 0 {
			return none, false
		}
		record.Identity = index.Identity(named[0])
		r.found()
		return named[0], true
	}

	item, listed := index.ByID(record.ID)
	recorded, seen := record.Identity, index.Identity(item)
	if seen.Name == r.Name {
		recorded.Name = r.Name // Our own rename has been applied.
	}
	if !listed || !Same(recorded, seen) {
		return none, false
	}
	record.Name, record.CreatedAt = recorded.Name, seen.CreatedAt
	return item, true
}

func (r Resource[T]) unowned(items []T) []T {
	return slices.DeleteFunc(items, func(item T) bool { return r.Scope.OwnedByOther(r.List.Identity(item)) })
}

// Creation gives the step that creates the resource, which is not safe to repeat. Until Terdut has answered, the record
// holds only the name, by which the resource is found if the reply is lost.
func (r Resource[T]) Creation(fingerprint string, create func(context.Context) (T, error)) Step {
	scope, replaced := r.Scope, r.Scope.Recorded()
	owned := replaced.ID != 0 && !scope.Status.Remote.Unconfirmed
	var created T
	return Step{
		Verb: Create, Key: r.Noun, Subject: r.Subject(), Repair: owned, Fingerprint: fingerprint, Changes: r.List.Named(r.Name),
		Check: func(ctx context.Context) error {
			if slices.Contains(scope.Status.Unlisted, replaced) && !r.mayReplaceUnlisted(ctx, replaced) {
				return r.notListed(replaced)
			}
			return scope.State.inFlightError(scope.Now)
		},
		Record: func() {
			if owned {
				r.noteUnlisted(replaced)
			}
			scope.Intend(v1alpha1.Identity{Name: r.Name})
			scope.Status.Remote.MadeAt = scope.Now.UTC().Format(time.RFC3339)
		},
		Write: func(ctx context.Context) (err error) {
			created, err = create(ctx)
			return err
		},
		OnSuccess: func(ctx context.Context) error {
			identity := r.List.Identity(created)
			if identity.Name != "" && !owned {
				r.List.Add(created)
			}
			identity.Name = cmp.Or(identity.Name, r.Name)
			scope.Status.Remote.Identity = identity
			scope.State.settle()
			if owned {
				return r.checkReplacement(ctx, identity)
			}
			return nil
		},
	}
}

// mayReplaceUnlisted says whether a resource that is missing from the list may be created again. The answer is no once
// status.unlisted has maxUnlisted entries. Terdut may answer "not found" for a resource that it only hides from the API
// key. Without the limit, the operator would then create copies for ever.
func (r Resource[T]) mayReplaceUnlisted(ctx context.Context, identity v1alpha1.Identity) bool {
	index, err := r.Read(ctx, r.Scope.Reader())
	if err != nil || len(r.Scope.Status.Unlisted) >= maxUnlisted {
		return false
	}
	_, idIsAnothers := index.ByID(identity.ID)
	return idIsAnothers || r.IsGone == nil || r.IsGone(ctx, identity)
}

// checkReplacement looks for a resource that was made because the list lacked an earlier one. If the list lacks this one
// too, the list is incomplete. The object is then NotListed, and makes no other while this one exists.
func (r Resource[T]) checkReplacement(ctx context.Context, identity v1alpha1.Identity) error {
	r.noteUnlisted(identity)
	r.Scope.awaitReadBack(ctx, []Step{{Changes: r.List.Named(r.Name)}})
	index, err := r.Read(ctx, r.Scope.Reader())
	if err != nil {
		return err
	}
	if _, listed := index.ByID(identity.ID); !listed {
		return r.notListed(identity)
	}
	r.Scope.Status.Unlisted = nil // The list shows the replacement, so the older ones are really gone.
	return nil
}

// maxUnlisted is the schema's limit on status.unlisted.
const maxUnlisted = 10

func (r Resource[T]) noteUnlisted(identity v1alpha1.Identity) {
	r.ForgetUnlisted(identity)
	unlisted := slices.Concat(r.Scope.Status.Unlisted, []v1alpha1.Identity{identity})
	r.Scope.Status.Unlisted = unlisted[max(0, len(unlisted)-maxUnlisted):]
}

// ForgetUnlisted takes a resource out of status.unlisted.
func (r Resource[T]) ForgetUnlisted(identity v1alpha1.Identity) {
	r.Scope.Status.Unlisted = slices.DeleteFunc(r.Scope.Status.Unlisted, func(other v1alpha1.Identity) bool { return other.ID == identity.ID })
}

func (r Resource[T]) notListed(identity v1alpha1.Identity) error {
	return Errorf(v1alpha1.ReasonNotListed, "Terdut made %s with id %d and leaves it out of its list, so it cannot be checked. %s. "+
		"Make room in the list or widen the key's rights", r.Subject(), identity.ID, incompleteList)
}

// Remaining gives the resources of a record that may still exist, and that the object has the right to delete.
// Absence from the list does not prove that one is gone, so it counts until Terdut has answered its deletion.
func (r Resource[T]) Remaining(index *inventory.Index[T], record v1alpha1.Record) (remaining []v1alpha1.Identity) {
	made := func(item T) bool { return Confirm(new(record.Remote), r.Fingerprints(item)...) }
	identities := record.Others
	recorded, listed := index.ByID(record.ID)
	if record.ID == 0 {
		for _, item := range r.unowned(index.Named(record.Name)) {
			if record.Name != "" && made(item) {
				remaining = append(remaining, index.Identity(item))
			}
		}
	} else if !record.Unconfirmed || listed && made(recorded) {
		identities = slices.Concat([]v1alpha1.Identity{record.Identity}, identities)
	}

	for _, identity := range identities {
		exists := !r.WasDeleted(identity)
		if item, listed := index.ByID(identity.ID); listed {
			exists = Same(identity, index.Identity(item))
		}
		if exists && !slices.ContainsFunc(remaining, func(other v1alpha1.Identity) bool { return other.ID == identity.ID }) {
			remaining = append(remaining, identity)
		}
	}
	return remaining
}

// WasDeleted says whether Terdut has answered a deletion of the resource, with success or with a 404.
func (r Resource[T]) WasDeleted(identity v1alpha1.Identity) bool {
	return slices.Contains(r.Scope.State.deleted, identity)
}

// Deletions gives a delete step for each of the resources.
func (r Resource[T]) Deletions(identities []v1alpha1.Identity, remove func(ctx context.Context, id int64) error) (steps []Step) {
	for _, identity := range identities {
		steps = append(steps, Step{
			Verb: Delete, Key: fmt.Sprint(r.Noun, "/", identity.ID), Subject: fmt.Sprintf("%s %q, id %d", r.Noun, identity.Name, identity.ID),
			Changes: r.List.Named(r.Name, identity.Name),
			Write: func(ctx context.Context) error {
				err := remove(ctx, identity.ID)
				if err == nil || NotThere(err) {
					r.Scope.State.deleted = append(r.Scope.State.deleted, identity)
				}
				return err
			},
		})
	}
	return steps
}
