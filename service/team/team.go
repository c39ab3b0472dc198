// Package team keeps a TerdutTeam in line with a team in Terdut and its members.
package team

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
)

// clockSkew is how far Terdut's clock may be behind the cluster's.
const clockSkew = time.Minute

// Service is the service of TerdutTeam.
type Service struct{}

// Name gives the team's name in Terdut. It means nothing for a team that has a teamID.
func Name(obj *v1alpha1.TerdutTeam) string { return cmp.Or(obj.Spec.Name.String(), obj.Name) }

// Ensure creates, adopts or renames the team and sets its members. With spec.teamID, it only checks that it exists.
func (Service) Ensure(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutTeam) (service.Result, error) {
	if obj.Spec.TeamID != 0 {
		return scope.Converge(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
			return refer(ctx, scope, reader, obj)
		})
	}
	resource, members := resourceOf(scope, obj), newMembers(scope, obj)

	return scope.Converge(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		teams, err := reader.Teams(ctx)
		if err != nil {
			return service.Plan{}, withoutTeams(err)
		}
		before, _ := scope.Recorded()
		observed, found := resource.Find(teams)
		if !found {
			if err := reader.TeamUnlisted(ctx, teams, before.ID); err != nil {
				return service.Plan{}, err
			}
		}
		obj.Status.TeamID = observed.ID
		if !found || !service.Same(before, scope.Status.Remote.Identity) && before.CreatedAt != "" {
			obj.Status.LastApplied = nil // The recorded members belonged to a team that is gone.
		}
		if !found {
			return service.Plan{Steps: []service.Step{resource.Creation(func(ctx context.Context) (terdut.Team, error) {
				return scope.Client.CreateTeam(ctx, resource.Name)
			})}}, nil
		}

		plan, err := members.plan(ctx, reader)
		if observed.Name != resource.Name {
			plan.Steps = slices.Insert(plan.Steps, 0, rename(resource, observed))
		}
		plan.Summary = fmt.Sprintf("%s has id %d", resource.Subject(), observed.ID)
		return plan, err
	})
}

// Delete removes the team, and with it all that it holds. It is never called for one with a teamID.
func (Service) Delete(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutTeam) error {
	// Only the name can be matched with the spec, so also rule out a team that is older than the object.
	exact := func(observed terdut.Team) bool {
		return observed.CreatedAt.IsZero() || observed.CreatedAt.After(obj.CreationTimestamp.Add(-clockSkew))
	}
	return scope.Remove(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		teams, err := reader.Teams(ctx)
		if err != nil {
			return service.Plan{}, err
		}
		plan := resourceOf(scope, obj).Removal(teams, exact, scope.Client.DeleteTeam)
		// Deleting a team deletes everything in it, so a team that the list lacks is never deleted by its id.
		recorded, _ := scope.Recorded()
		if _, listed := teams.ByID(recorded.ID); !listed && len(plan.Steps) > 0 {
			return service.Plan{}, reader.TeamUnlisted(ctx, teams, recorded.ID)
		}
		return plan, nil
	})
}

func resourceOf(scope service.Scope, obj *v1alpha1.TerdutTeam) service.ExternalResource[terdut.Team] {
	return service.ExternalResource[terdut.Team]{Scope: scope, List: scope.Inventory.Teams, Noun: "team", Name: Name(obj), Rare: true}
}

func rename(resource service.ExternalResource[terdut.Team], observed terdut.Team) service.Step {
	var differences service.Differences
	differences.Compare("name", observed.Name, resource.Name)
	return service.Step{
		Verb: service.Update, Key: resource.Noun, Subject: resource.Subject(), Detail: differences.String(),
		Repair: resource.Scope.Status.Remote.Name == resource.Name,
		Do: func(ctx context.Context) error {
			defer resource.List.Invalidate()
			return resource.Scope.Client.RenameTeam(ctx, observed.ID, resource.Name)
		},
	}
}

func withoutTeams(err error) error {
	if !service.Unlistable(err) {
		return err
	}
	classified := service.Classify(err)
	classified.Message += ". Where teams cannot be listed, refer to an existing one with spec.teamID"
	return classified
}
