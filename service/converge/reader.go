package converge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Reader reads Terdut's lists for one plan, and knows how old they may be.
type Reader struct {
	// Fresh allows only lists that are recent enough to decide a write on.
	Fresh bool

	scope Scope
	// cannotListTeams is set where the team is known only by its id.
	cannotListTeams bool
}

// Reader gives a reader for a report, which decides no write and so needs no fresh lists.
func (s Scope) Reader() *Reader { return &Reader{scope: s} }

// Users reads the users of the server.
func (r *Reader) Users(ctx context.Context) (*inventory.Index[terdut.User], error) {
	return r.scope.Inventory.Users.Get(ctx, r.notBefore(r.scope.ServerDriftCheck))
}

// Teams reads the teams of the server.
func (r *Reader) Teams(ctx context.Context) (*inventory.Index[terdut.Team], error) {
	return r.scope.Inventory.Teams.Get(ctx, r.notBefore(r.scope.ServerDriftCheck))
}

// Read reads one of a team's lists.
func Read[V any](ctx context.Context, r *Reader, list *inventory.Shared[V]) (V, error) {
	value, err := list.Get(ctx, r.notBefore(r.scope.DriftCheck))
	return value, r.ofTeam(err)
}

// ofTeam turns Terdut's 404 for one of a team's lists into an error that says that the team was not found.
func (r *Reader) ofTeam(err error) error {
	if terdut.KindOf(err) != terdut.NotFound {
		return err
	}
	lost := Errorf(v1alpha1.ReasonTeamNotFound, "%v; check that the team exists in Terdut, and the TerdutTeam's spec.teamID if it has one", err)
	if r.cannotListTeams {
		lost.Cause = errTeamGone // Without a list of teams, this 404 is the only evidence available.
	}
	return lost
}

// notBefore gives the earliest moment at which a list may have been read and still be used for this plan.
func (r *Reader) notBefore(driftCheck time.Time) time.Time {
	memory := r.scope.State
	limits := []time.Time{driftCheck, memory.missedBefore}
	if !memory.WriteInFlight(r.scope.Now) {
		limits = append(limits, memory.inFlightUntil) // A list from before then does not show whether the write took effect.
	}
	if r.Fresh {
		limits = append(limits, r.scope.Clock.Now().Add(-inventory.Freshness))
	}
	return slices.MaxFunc(limits, time.Time.Compare)
}

var errTeamGone = errors.New("the team is gone")

// Unlistable says whether the server lacks the list's route or forbids it, so that trying again will not help.
func Unlistable(err error) bool {
	kind := terdut.KindOf(err)
	return kind == terdut.Absent || kind == terdut.Forbidden
}

// NotThere says whether the error is a 404, with or without Terdut's own body. A proxy may have sent it, so it proves
// that a resource is gone only if Terdut's list lacks the resource too.
func NotThere(err error) bool {
	failure, ok := errors.AsType[*terdut.Error](err)
	return ok && failure.Status == http.StatusNotFound
}

// confirmTeam makes sure that the target's team id still means the same team.
func (r *Reader) confirmTeam(ctx context.Context) error {
	recorded := r.scope.Team
	if recorded.ID == 0 {
		return nil
	}
	pinned := recorded.Name != ""
	teams, err := r.Teams(ctx)
	r.cannotListTeams = Unlistable(err) && !pinned
	if r.cannotListTeams {
		return nil
	}
	if err != nil {
		return err
	}
	if team, ok := teams.ByID(recorded.ID); ok && (!pinned || Same(recorded, teams.Identity(team))) {
		return nil
	}
	if err := r.CheckNotHidden(ctx, teams, recorded.ID); err != nil {
		return err
	}
	return &Error{
		Reason:  v1alpha1.ReasonTeamNotReady,
		Message: fmt.Sprintf("team %d is gone from Terdut, or has become another team; see the TerdutTeam's conditions", recorded.ID),
		Cause:   errTeamGone,
	}
}

// CheckNotHidden returns an error if a team that the list lacks exists all the same. It reads the team's switches, and
// only a 404 shows that the team is gone.
func (r *Reader) CheckNotHidden(ctx context.Context, teams *inventory.Index[terdut.Team], id int64) error {
	if _, listed := teams.ByID(id); listed || id == 0 {
		return nil
	}
	_, err := r.scope.Inventory.Team(id).Switches.Get(ctx, r.notBefore(r.scope.DriftCheck))
	switch {
	case NotThere(err):
		return nil
	case err == nil, terdut.KindOf(err) == terdut.Forbidden:
		return Errorf(v1alpha1.ReasonNotListed, "team %d is not in Terdut's list of teams, and yet is not gone. %s; make the team visible to the key. "+
			"If it is gone after all, set spec.deletionPolicy to Orphan, delete this object and apply it again", id, incompleteList)
	default:
		return err
	}
}
