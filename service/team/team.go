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

// Ensure creates, adopts or renames the team and sets its members. Given a teamID, it only looks.
func (Service) Ensure(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutTeam) (service.Result, error) {
	if obj.Spec.TeamID != 0 {
		return p.Converge(ctx, func(ctx context.Context) (service.Plan, error) { return refer(ctx, p, obj) })
	}
	thing, members := thingOf(p, obj), newMembers(p, obj)

	return p.Converge(ctx, func(ctx context.Context) (service.Plan, error) {
		teams, err := p.Teams(ctx)
		if err != nil {
			return service.Plan{}, withoutTeams(err)
		}
		before, _ := p.Recorded()
		held, found := thing.Find(teams)
		if !found {
			if err := p.TeamUnlisted(ctx, teams, before.ID); err != nil {
				return service.Plan{}, err
			}
		}
		obj.Status.TeamID = held.ID
		if !found || !service.Same(before, p.Status.Remote.Identity) && before.CreatedAt != "" {
			obj.Status.LastApplied = nil // The members of another team were never ours.
		}
		if !found {
			return service.Plan{Steps: []service.Step{thing.Creation(func(ctx context.Context) (terdut.Team, error) {
				return p.Client.CreateTeam(ctx, thing.Name)
			})}}, nil
		}

		plan, err := members.plan(ctx)
		if held.Name != thing.Name {
			plan.Steps = slices.Insert(plan.Steps, 0, rename(thing, held))
		}
		plan.Summary = fmt.Sprintf("%s has id %d", thing.Subject(), held.ID)
		return plan, err
	})
}

// Delete removes the team, and with it all that it holds. It is never called for one with a teamID.
func (Service) Delete(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutTeam) error {
	// A name is all the spec there is to match, but a team older than the object is not its work.
	exact := func(held terdut.Team) bool {
		return held.CreatedAt.IsZero() || held.CreatedAt.After(obj.CreationTimestamp.Add(-clockSkew))
	}
	return p.Remove(ctx, func(ctx context.Context) (service.Plan, error) {
		teams, err := p.Teams(ctx)
		if err != nil {
			return service.Plan{}, err
		}
		plan := thingOf(p, obj).Removal(teams, exact, p.Client.DeleteTeam)
		// A team takes too much with it to be deleted unseen.
		recorded, _ := p.Recorded()
		if _, listed := teams.ByID(recorded.ID); !listed && len(plan.Steps) > 0 {
			return service.Plan{}, p.TeamUnlisted(ctx, teams, recorded.ID)
		}
		return plan, nil
	})
}

func thingOf(p *service.Pass, obj *v1alpha1.TerdutTeam) service.Thing[terdut.Team] {
	return service.Thing[terdut.Team]{Pass: p, List: p.Inventory.Teams, Noun: "team", Name: Name(obj), Rare: true}
}

func rename(thing service.Thing[terdut.Team], held terdut.Team) service.Step {
	var differences service.Differences
	differences.Compare("name", held.Name, thing.Name)
	return service.Step{
		Verb: service.Update, Subject: thing.Subject(), Detail: differences.String(),
		Repair: thing.Pass.Status.Remote.Name == thing.Name,
		Do: func(ctx context.Context) error {
			defer thing.List.Invalidate()
			return thing.Pass.Client.RenameTeam(ctx, held.ID, thing.Name)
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
