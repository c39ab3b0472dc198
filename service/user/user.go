// Package user keeps a TerdutUser in line with a user in Terdut. It never shows a topic, since
// whoever knows one can read that person's pages.
package user

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
)

// Service is the service of TerdutUser.
type Service struct {
	// Secret gives a value from a Secret in the operator's namespace, and that Secret's version.
	Secret func(v1alpha1.SecretKeyReference) (value, version string, err error)
}

// Name gives the username in Terdut.
func Name(obj *v1alpha1.TerdutUser) string { return cmp.Or(obj.Spec.Username.String(), obj.Name) }

// Ensure creates or adopts the user, and sets the topic if the spec has one.
func (s Service) Ensure(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutUser) (service.Result, error) {
	topic, source, err := s.topic(obj)
	if err != nil {
		return service.Result{}, err
	}
	resource := resourceOf(scope, obj)

	return scope.Converge(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		users, err := reader.Users(ctx)
		if err != nil {
			return service.Plan{}, err
		}
		observed, found := resource.Find(users)
		obj.Status.UserID = observed.ID

		switch {
		case !found && len(resource.Named(users)) > 0:
			return service.Plan{}, service.Errorf(v1alpha1.ReasonConflict,
				"%s belongs to another TerdutUser, which spells it in another letter case; remove one of the two", resource.Subject())
		case !found:
			obj.Status.LastApplied = nil
			return create(resource, strings.TrimSpace(obj.Spec.Email))
		case topic != nil && *topic != observed.NtfyTopic:
			return service.Plan{Steps: []service.Step{{
				Verb: service.Update, Key: "topic", Subject: "the ntfy topic of " + resource.Subject(), Detail: topicDetail(observed, source),
				Repair: ptr.Equal(obj.Status.LastApplied, &source),
				Do: func(ctx context.Context) error {
					defer resource.List.Invalidate()
					return scope.Client.SetUserTopic(ctx, observed.ID, *topic)
				},
			}}}, nil
		}

		obj.Status.LastApplied = &source
		summary := fmt.Sprintf("user %q has id %d", observed.Username, observed.ID)
		if observed.NtfyTopic == "" {
			summary += ", and no ntfy topic to be paged on"
		}
		return service.Plan{Result: service.Result{Summary: summary}}, nil
	})
}

// Delete removes the user.
func (Service) Delete(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutUser) error {
	exact := func(observed terdut.User) bool {
		return observed.Username == Name(obj) && observed.Email != "" && observed.Email == strings.TrimSpace(obj.Spec.Email)
	}
	return scope.Remove(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		users, err := reader.Users(ctx)
		if err != nil {
			return service.Plan{}, err
		}
		return resourceOf(scope, obj).Removal(users, exact, func(ctx context.Context, id int64) error {
			if err := protectKeyOwner(ctx, scope.Client, id); err != nil {
				return err
			}
			return scope.Client.DeleteUser(ctx, id)
		}), nil
	})
}

// protectKeyOwner refuses to delete the user who owns the operator's API key, since that would revoke the key. If the
// server cannot say whose key it is, as an older one cannot, the deletion goes ahead.
func protectKeyOwner(ctx context.Context, client *terdut.Client, id int64) error {
	owner, err := client.Me(ctx)
	switch kind := terdut.KindOf(err); {
	case kind == terdut.Absent, kind == terdut.NotFound, kind == terdut.Forbidden:
		return nil
	case err == nil && owner.ID == id:
		return service.Errorf(v1alpha1.ReasonDeleteFailed, "user %q owns the operator's API key, which deleting the user would revoke. "+
			"Give the TerdutServer another user's key, or set spec.deletionPolicy to Orphan", owner.Username)
	default:
		return err
	}
}

func resourceOf(scope service.Scope, obj *v1alpha1.TerdutUser) service.ExternalResource[terdut.User] {
	return service.ExternalResource[terdut.User]{Scope: scope, List: scope.Inventory.Users, Noun: "user", Name: Name(obj), Rare: true}
}

func create(resource service.ExternalResource[terdut.User], email string) (service.Plan, error) {
	if email == "" {
		return service.Plan{}, service.Invalid("spec.email", fmt.Errorf("is needed, since Terdut has no %s to adopt", resource.Subject()))
	}
	return service.Plan{Steps: []service.Step{resource.Creation(func(ctx context.Context) (terdut.User, error) {
		return resource.Scope.Client.CreateUser(ctx, resource.Name, email)
	})}}, nil
}

// topic gives the wanted topic, or nil if it is to be left alone, and where it comes from.
func (s Service) topic(obj *v1alpha1.TerdutUser) (*string, v1alpha1.AppliedUser, error) {
	source := v1alpha1.AppliedUser{Generation: obj.Generation}
	switch spec := obj.Spec; {
	case spec.NtfyTopic != nil && spec.NtfyTopicSecretRef != nil:
		return nil, source, service.Invalid("spec.ntfyTopic", errors.New("cannot be given beside ntfyTopicSecretRef"))
	case spec.NtfyTopic != nil:
		return new(strings.TrimSpace(*spec.NtfyTopic)), source, nil
	case spec.NtfyTopicSecretRef != nil:
		topic, version, err := s.Secret(*spec.NtfyTopicSecretRef)
		source.SecretVersion = version
		return &topic, source, err
	default:
		return nil, source, nil
	}
}

func topicDetail(observed terdut.User, source v1alpha1.AppliedUser) string {
	detail := "Terdut has another"
	if observed.NtfyTopic == "" {
		detail = "absent in Terdut"
	}
	if source.SecretVersion != "" {
		detail += "; version " + source.SecretVersion + " of the Secret wanted"
	}
	return detail
}
