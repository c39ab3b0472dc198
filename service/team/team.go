// Package team keeps a TerdutTeam in line with a team in Terdut and its members.
package team

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// Service is the service of TerdutTeam.
type Service struct {
	// Availability asks the team's TerdutSchedule who is away or has left. If it is nil, nobody is.
	Availability func(converge.Scope, people.Spelling) people.Availability
}

// Name gives the team's name in Terdut. It means nothing for a team that has a teamID.
func Name(obj *v1alpha1.TerdutTeam) string { return cmp.Or(obj.Spec.Name.String(), obj.Name) }

// Ensure creates, adopts or renames the team and sets its members. With spec.teamID, it only checks that it exists.
func (s Service) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutTeam) (converge.Result, error) {
	members := &members{scope: scope, obj: obj, removed: map[int64]bool{}}
	result, err := scope.Converge(ctx, planner(scope, obj, members))
	if obj.Status.TeamID == 0 {
		obj.Status.OnCall = ""
	} else if err == nil || members.resolved { // After an earlier failure, the id may no longer be this team's.
		result.Active = s.active(ctx, scope, &obj.Status, members.cannotBePaged)
	}
	return result, err
}

func planner(scope converge.Scope, obj *v1alpha1.TerdutTeam, members *members) converge.Planner {
	resource := resourceOf(scope, Name(obj))
	return func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		if obj.Spec.TeamID != 0 {
			return refer(ctx, scope, reader, obj)
		}
		teams, err := resource.Read(ctx, reader)
		if err != nil {
			return converge.Plan{}, withoutTeams(err)
		}
		before := scope.Recorded()
		observed, found := resource.Find(teams)
		if !found {
			if err := reader.CheckNotHidden(ctx, teams, before.ID); err != nil {
				return converge.Plan{}, err
			}
		}
		obj.Status.TeamID = observed.ID
		remade := found && before.CreatedAt != "" && !converge.Same(before, scope.Status.Remote.Identity)
		if !found || remade {
			obj.Status.LastApplied = nil // The recorded members belonged to a team that is gone.
		}
		if !found {
			create := func(ctx context.Context) (terdut.Team, error) {
				return scope.Client.CreateTeam(ctx, resource.Name)
			}
			return converge.Plan{Steps: []converge.Step{resource.Creation(resource.Name, create)}}, nil
		}

		plan, err := members.plan(ctx, reader)
		if observed.Name != resource.Name {
			plan.Steps = slices.Insert(plan.Steps, 0, rename(resource, observed))
		}
		plan.Summary = fmt.Sprintf("%s has id %d", resource.Subject(), observed.ID)
		return plan, err
	}
}

// Delete removes the recorded team, with everything in it. It is never called for an object that has a teamID.
func (Service) Delete(ctx context.Context, scope converge.Scope, _ *v1alpha1.TerdutTeam, record v1alpha1.Record) error {
	resource := resourceOf(scope, record.Name)
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		teams, err := resource.Read(ctx, reader)
		if err != nil {
			return converge.Plan{}, err
		}
		_, listed := teams.ByID(record.ID)
		// Deleting a team deletes everything in it, so a team that the list lacks is never deleted by its id.
		if !listed && record.ID != 0 && !record.Unconfirmed {
			return converge.Plan{}, reader.CheckNotHidden(ctx, teams, record.ID)
		}
		if listed && record.Unconfirmed {
			observed, err := converge.Read(ctx, reader, scope.Inventory.Team(record.ID).Members)
			if err != nil {
				return converge.Plan{}, err
			}
			confirmByMembers(&record.Remote, observed)
		}
		return converge.Plan{Steps: resource.Deletions(resource.Remaining(teams, record), scope.Client.DeleteTeam)}, nil
	})
}

func resourceOf(scope converge.Scope, name string) converge.Resource[terdut.Team] {
	return converge.Resource[terdut.Team]{
		Scope: scope, List: scope.Inventory.Teams, Noun: "team", Name: name,
		Fingerprints: func(observed terdut.Team) []string { return []string{observed.Name} },
	}
}

func rename(resource converge.Resource[terdut.Team], observed terdut.Team) converge.Step {
	var differences converge.Differences
	differences.Compare("name", observed.Name, resource.Name)
	return converge.Step{
		Verb: converge.Update, Key: resource.Noun, Subject: resource.Subject(), Detail: differences.String(),
		Repair: resource.Scope.Status.Remote.Name == resource.Name, Fingerprint: resource.Name,
		Changes: resource.Part(observed),
		Write: func(ctx context.Context) error {
			return resource.Scope.Client.RenameTeam(ctx, observed.ID, resource.Name)
		},
	}
}

func withoutTeams(err error) error {
	if !converge.Unlistable(err) {
		return err
	}
	classified := converge.Classify(err)
	classified.Message += ". Where teams cannot be listed, refer to an existing one with spec.teamID"
	return classified
}
