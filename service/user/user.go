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
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// Service is the service of TerdutUser.
type Service struct {
	// Secret gives a value from a Secret in the operator's namespace, and that Secret's version.
	Secret func(v1alpha1.SecretKeyReference) (value, version string, err error)
}

// Name gives the username in Terdut.
func Name(obj *v1alpha1.TerdutUser) string { return cmp.Or(obj.Spec.Username.String(), obj.Name) }

// Ensure creates or adopts the user, and sets the topic if the spec has one.
func (s Service) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutUser) (converge.Result, error) {
	topic, source, err := s.topic(obj)
	if err != nil {
		return converge.Result{}, err
	}
	// A topic that ntfy refuses must not replace one that works, nor keep the user from being created.
	var badTopic error
	if topic != nil && *topic != "" && !terdut.IsTopic(*topic) {
		topic, badTopic = nil, invalidTopic(obj.Spec)
	}
	resource := resourceOf(scope, Name(obj))

	return scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		users, err := resource.Read(ctx, reader)
		if err != nil {
			return converge.Plan{}, err
		}
		observed, found := resource.Find(users)
		obj.Status.UserID = observed.ID

		switch {
		case !found && len(resource.Named(users)) > 0:
			return converge.Plan{}, converge.Errorf(v1alpha1.ReasonConflict,
				"another TerdutUser manages %s, and spells the name in another letter case; "+
					"remove one of the two objects",
				resource.Subject())
		case !found:
			obj.Status.LastApplied = nil
			return create(resource, strings.TrimSpace(obj.Spec.Email))
		case topic != nil && *topic != observed.NtfyTopic:
			step := converge.Step{
				Verb: converge.Update, Key: "topic", Subject: "the ntfy topic of " + resource.Subject(),
				Detail: topicDetail(observed, source),
				Repair: ptr.Equal(obj.Status.LastApplied, &source), Changes: resource.Part(observed),
				Write: func(ctx context.Context) error { return scope.Client.SetUserTopic(ctx, observed.ID, *topic) },
			}
			if obj.Spec.NtfyTopicSecretRef == nil { // Even a digest of a secret topic would let a guess be confirmed.
				step.Fingerprint = "topic " + *topic
			}
			return converge.Plan{Steps: []converge.Step{step}}, nil
		}

		obj.Status.LastApplied = &source
		summary := fmt.Sprintf("user %q has id %d", observed.Username, observed.ID)
		if fault := people.TopicFault(observed); fault != "" {
			summary += ", and " + fault + ", so cannot be paged"
		}
		return converge.Plan{Result: converge.Result{Summary: summary}, NotReady: badTopic}, nil
	})
}

// Delete removes the recorded user.
func (Service) Delete(ctx context.Context, scope converge.Scope, _ *v1alpha1.TerdutUser, record v1alpha1.Record) error {
	resource := resourceOf(scope, record.Name)
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		users, err := resource.Read(ctx, reader)
		if err != nil {
			return converge.Plan{}, err
		}
		remove := func(ctx context.Context, id int64) error {
			if err := protectKeyOwner(ctx, scope.Client, id); err != nil {
				return err
			}
			return scope.Client.DeleteUser(ctx, id)
		}
		return converge.Plan{Steps: resource.Deletions(resource.Remaining(users, record), remove)}, nil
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
		return converge.Errorf(v1alpha1.ReasonDeleteFailed,
			"user %q owns the operator's API key, which deleting the user would revoke. "+
				"Give the TerdutServer another user's key, or set spec.deletionPolicy to Orphan", owner.Username)
	default:
		return err
	}
}

func resourceOf(scope converge.Scope, name string) converge.Resource[terdut.User] {
	return converge.Resource[terdut.User]{
		Scope: scope, List: scope.Inventory.Users, Noun: "user", Name: name,
		Fingerprints: func(observed terdut.User) []string {
			return []string{"user " + observed.Username, "topic " + observed.NtfyTopic}
		},
	}
}

func create(resource converge.Resource[terdut.User], email string) (converge.Plan, error) {
	if email == "" {
		return converge.Plan{}, converge.Invalid("spec.email",
			fmt.Errorf("is needed to create %s, whom Terdut does not have yet", resource.Subject()))
	}
	step := resource.Creation("user "+resource.Name, func(ctx context.Context) (terdut.User, error) {
		return resource.Scope.Client.CreateUser(ctx, resource.Name, email)
	})
	return converge.Plan{Steps: []converge.Step{step}}, nil
}

// topic gives the wanted topic, or nil if it is to be left alone, and where it comes from.
func (s Service) topic(obj *v1alpha1.TerdutUser) (*string, v1alpha1.AppliedUser, error) {
	source := v1alpha1.AppliedUser{Generation: obj.Generation}
	switch spec := obj.Spec; {
	case spec.NtfyTopic != nil && spec.NtfyTopicSecretRef != nil:
		return nil, source, converge.Invalid("spec.ntfyTopic", errors.New("cannot be given beside ntfyTopicSecretRef"))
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

func invalidTopic(spec v1alpha1.TerdutUserSpec) error {
	field := "spec.ntfyTopic"
	if spec.NtfyTopicSecretRef != nil {
		field = "spec.ntfyTopicSecretRef"
	}
	return converge.Invalid(field, errors.New(
		"ntfy refuses this topic, so the one in Terdut is left as it was; use up to 64 of A-Z, a-z, 0-9, - and _"))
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
