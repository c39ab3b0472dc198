package team

import (
	"context"
	"errors"
	"fmt"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// refer checks that the team in spec.teamID exists, and records its identity so that a reuse of the id is noticed.
func refer(
	ctx context.Context, scope converge.Scope, reader *converge.Reader, obj *v1alpha1.TerdutTeam,
) (converge.Plan, error) {
	id := obj.Spec.TeamID
	if obj.Spec.Name != "" || len(obj.Spec.Members) > 0 {
		return converge.Plan{}, converge.Invalid("spec.teamID",
			errors.New("only refers to a team: give either teamID, or name and members"))
	}
	pin := scope.Recorded()
	seen := v1alpha1.Identity{ID: id}
	summary := fmt.Sprintf(
		"team %d exists; the server does not list its teams, so a reuse of the id would go unnoticed", id)

	teams, err := reader.Teams(ctx)
	switch {
	case converge.Unlistable(err) && pin.Name == "":
		// Read the team's switches to see whether it exists, since every server with teams has that list.
		if _, err := converge.Read(ctx, reader, &scope.Inventory.Team(id).Switches.Shared); err != nil {
			if converge.NotThere(err) {
				obj.Status.TeamID = 0
			}
			return converge.Plan{}, err
		}
	case err != nil:
		return converge.Plan{}, err
	default:
		observed, found := teams.ByID(id)
		if err := reader.CheckNotHidden(ctx, teams, id); err != nil {
			return converge.Plan{}, err
		}
		if !found {
			obj.Status.TeamID = 0
			return converge.Plan{}, converge.Errorf(v1alpha1.ReasonTeamNotFound,
				"Terdut has no team with id %d; delete this object and apply it with the right spec.teamID", id)
		}
		seen = teams.Identity(observed)
		if pin.Name != "" && !converge.Same(pin, seen) {
			obj.Status.TeamID = 0
			return converge.Plan{}, converge.Errorf(v1alpha1.ReasonConflict,
				"id %d belonged to team %q, and now belongs to another team, %q. "+
					"If that is the right team, delete this TerdutTeam and apply it again. "+
					"The objects that refer to it can stay", id, pin.Name, seen.Name)
		}
		summary = fmt.Sprintf("team %q has id %d", seen.Name, id)
	}

	scope.Own(seen)
	obj.Status.TeamID = id
	return converge.Plan{Result: converge.Result{Summary: summary}}, nil
}
