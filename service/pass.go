package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// freshness is how old a list may be when a write is decided on it.
const freshness = 2 * time.Second

// Pass is one visit to one object.
type Pass struct {
	Target

	// Now is the clock of the pass. Services read no other.
	Now time.Time
	// Check is when the object's current drift check fell due, and ServerCheck the server's.
	// A list that was read since then is good enough to find that all is well.
	Check, ServerCheck time.Time
	// Fresh allows only lists that are good enough for a write.
	Fresh bool
	// Suspended forbids every step.
	Suspended bool
	// Standing is the message of a ServerMismatch that was reported for this very spec.
	Standing string
	// SaveFirst has even an object's first create recorded before it is sent.
	SaveFirst bool

	// Status points into the object.
	Status *v1alpha1.ManagedStatus
	// Memory lasts from one pass to the next, but not over a restart.
	Memory *Memory
	// Save stores the status now, so that a crash cannot lose track of the write that follows.
	Save func(context.Context) error
	// Held says whether another object stands for this thing in Terdut.
	Held func(v1alpha1.Identity) bool

	// Events is what the pass has to tell.
	Events []Event

	teamUnlisted bool
}

// Tell adds an event, or extends the one of the same reason.
func (p *Pass) Tell(event Event) {
	for i, earlier := range p.Events {
		if earlier.Reason == event.Reason {
			if !strings.Contains(earlier.Message, event.Message) {
				p.Events[i].Message += "; " + event.Message
			}
			return
		}
	}
	p.Events = append(p.Events, event)
}

// Lists gives the lists of the target's team.
func (p *Pass) Lists() *inventory.Team { return p.Inventory.Team(p.Team.ID) }

// Users reads the users of the server.
func (p *Pass) Users(ctx context.Context) (*inventory.Index[terdut.User], error) {
	return p.Inventory.Users.Get(ctx, p.notBefore(p.ServerCheck))
}

// Teams reads the teams of the server.
func (p *Pass) Teams(ctx context.Context) (*inventory.Index[terdut.Team], error) {
	return p.Inventory.Teams.Get(ctx, p.notBefore(p.ServerCheck))
}

// Read reads one of a team's lists.
func Read[V any](ctx context.Context, p *Pass, list *inventory.Shared[V]) (V, error) {
	value, err := list.Get(ctx, p.notBefore(p.Check))
	if terdut.KindOf(err) == terdut.NotFound {
		lost := Errorf(v1alpha1.ReasonTeamNotFound, "%v; check that the team exists in Terdut, and the TerdutTeam's spec.teamID if it has one", err)
		if p.teamUnlisted {
			lost.Cause = errTeamGone // With no list of teams, this is all the proof there is.
		}
		return value, lost
	}
	return value, err
}

func (p *Pass) notBefore(check time.Time) time.Time {
	// A list from before a doubtful write had settled proves nothing about it.
	if settled := p.Memory.doubtUntil; settled.After(check) && !settled.After(p.Now) {
		check = settled
	}
	if recent := time.Now().Add(-freshness); p.Fresh && recent.After(check) {
		return recent
	}
	return check
}

var errTeamGone = errors.New("the team is gone")

// Unlistable tells a server that will not list its teams from one that failed to.
func Unlistable(err error) bool {
	kind := terdut.KindOf(err)
	return kind == terdut.Absent || kind == terdut.Forbidden
}

// confirmTeam makes sure that the team's id still means the same team.
func (p *Pass) confirmTeam(ctx context.Context) error {
	if p.Team.ID == 0 {
		return nil
	}
	pinned := p.Team.Name != ""
	teams, err := p.Teams(ctx)
	if p.teamUnlisted = Unlistable(err) && !pinned; p.teamUnlisted {
		return nil
	}
	if err != nil {
		return err
	}
	if team, ok := teams.ByID(p.Team.ID); ok && (!pinned || Same(p.Team, teams.Identity(team))) {
		return nil
	}
	if err := p.TeamUnlisted(ctx, teams, p.Team.ID); err != nil {
		return err
	}
	return &Error{
		Reason:  v1alpha1.ReasonTeamNotReady,
		Message: fmt.Sprintf("team %d is gone from Terdut, or has become another team; see the TerdutTeam's conditions", p.Team.ID),
		Cause:   errTeamGone,
	}
}

// TeamUnlisted asks the team's own routes about an id that the list lacks. It returns an error
// unless they, too, say that there is no such team.
func (p *Pass) TeamUnlisted(ctx context.Context, teams *inventory.Index[terdut.Team], id int64) error {
	if _, listed := teams.ByID(id); listed || id == 0 {
		return nil
	}
	_, err := p.Inventory.Team(id).Switches.Get(ctx, p.notBefore(p.Check))
	switch kind := terdut.KindOf(err); {
	case kind == terdut.NotFound:
		return nil
	case err == nil, kind == terdut.Forbidden:
		return Errorf(v1alpha1.ReasonNotListed, "team %d is not in Terdut's list of teams, and yet is not gone. %s; make the team visible to the key", id, incompleteList)
	default:
		return err
	}
}
