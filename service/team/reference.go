package team

import (
	"context"
	"errors"
	"fmt"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// refer checks that the team in spec.teamID exists, and records its identity so that a reuse of the id is noticed.
func refer(ctx context.Context, scope service.Scope, reader *service.Reader, obj *v1alpha1.TerdutTeam) (service.Plan, error) {
	id := obj.Spec.TeamID
	if obj.Spec.Name != "" || len(obj.Spec.Members) > 0 {
		return service.Plan{}, service.Invalid("spec.teamID", errors.New("only refers to a team: give either teamID, or name and members"))
	}
	pin, _ := scope.Recorded()
	seen := v1alpha1.Identity{ID: id}
	summary := fmt.Sprintf("team %d exists; the server does not list its teams, so a reuse of the id would go unnoticed", id)

	teams, err := reader.Teams(ctx)
	switch {
	case service.Unlistable(err) && pin.Name == "":
		// Read the team's switches to see whether it exists, since every server with teams has that list.
		if _, err := service.Read(ctx, reader, &scope.Inventory.Team(id).Switches.Shared); err != nil {
			return service.Plan{}, err
		}
	case err != nil:
		return service.Plan{}, err
	default:
		observed, found := teams.ByID(id)
		if err := reader.TeamUnlisted(ctx, teams, id); err != nil {
			return service.Plan{}, err
		}
		if !found {
			return service.Plan{}, service.Errorf(v1alpha1.ReasonTeamNotFound,
				"Terdut has no team with id %d; delete this object and apply it with the right spec.teamID", id)
		}
		seen = teams.Identity(observed)
		if pin.Name != "" && !service.Same(pin, seen) {
			return service.Plan{}, service.Errorf(v1alpha1.ReasonConflict,
				"id %d was team %q and is now another, %q. If that is the right team, delete this object and apply it again; its objects can stay", id, pin.Name, seen.Name)
		}
		summary = fmt.Sprintf("team %q has id %d", seen.Name, id)
	}

	scope.Record(seen)
	obj.Status.TeamID = id
	return service.Plan{Result: service.Result{Summary: summary, Activity: noMembers()}}, nil
}
