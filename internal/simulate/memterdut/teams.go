package memterdut

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
)

type nameRequest struct {
	Name string `json:"name"`
}

func (n nameRequest) validate() error {
	if strings.TrimSpace(n.Name) == "" {
		return errors.New("name is required")
	}
	return nil
}

type teamJSON struct {
	identityJSON
	Name string `json:"name"`
}

func (s *Store) showTeam(t Team) teamJSON {
	return teamJSON{s.showIdentity(t.ID, t.CreatedAt), t.Name}
}

func (s *Store) listTeams(r *http.Request) Reply {
	visible := slices.DeleteFunc(slices.Clone(s.Teams), func(t Team) bool { return t.Hidden })
	return Listed(s, r, visible, s.showTeam)
}

func (s *Store) createTeam(r *http.Request) Reply {
	request, err := decode[nameRequest](r)
	if err != nil {
		return Invalid(err)
	}
	if s.Team(request.Name) != nil {
		return Failure(http.StatusConflict, "team name is taken")
	}
	return created(s.showTeam(*Insert(s, &s.Teams, Team{Name: request.Name})))
}

func (s *Store) renameTeam(r *http.Request, team *Team) Reply {
	request, err := decode[nameRequest](r)
	if err != nil {
		return Invalid(err)
	}
	if other := s.Team(request.Name); other != nil && other != team {
		return Failure(http.StatusConflict, "team name is taken")
	}
	team.Name = request.Name
	return OK(s.showTeam(*team))
}

func (s *Store) deleteTeam(_ *http.Request, team *Team) Reply {
	id := team.ID
	removeWhere(&s.Alerts, func(a Alert) bool { return a.TeamID == id })
	removeWhere(&s.Incidents, func(i Incident) bool { return i.TeamID == id })
	return deleted(removeID(&s.Teams, id), "team")
}

type memberRequest struct {
	UserID int64  `json:"user_id"`
	Role   string `json:"role"`
}

func (m memberRequest) validate() error {
	if m.Role != "owner" && m.Role != "member" {
		return errors.New("role must be owner or member")
	}
	return nil
}

type memberJSON struct {
	UserID   int64  `json:"user_id"`
	Username string `json:"username"`
	Role     string `json:"role"`
}

func (s *Store) showMember(m Member) memberJSON {
	return memberJSON{m.UserID, s.UserByID(m.UserID).Username, m.Role}
}

func (s *Store) listMembers(r *http.Request, team *Team) Reply {
	return Listed(s, r, team.Members, s.showMember)
}

func (s *Store) setMember(r *http.Request, team *Team) Reply {
	request, err := decode[memberRequest](r)
	if err != nil {
		return Invalid(err)
	}
	if !s.hasUser(request.UserID) {
		return NotFound("user")
	}
	if request.Role != "owner" && s.keepsOwner(team, request.UserID) {
		return lastOwner
	}
	member := Find(team.Members, func(m *Member) bool { return m.UserID == request.UserID })
	if member == nil {
		team.Members = append(team.Members, Member{UserID: request.UserID, Role: "member"})
		member = &team.Members[len(team.Members)-1]
	}
	store(s.Quirks, "role", &member.Role, request.Role)
	return created(s.showMember(*member))
}

var lastOwner = Failure(http.StatusConflict, "a team needs an owner")

func (s *Store) keepsOwner(team *Team, user int64) bool {
	owners := slices.DeleteFunc(slices.Clone(team.Members), func(m Member) bool { return m.Role != "owner" })
	return s.Quirks.KeepLastOwner && len(owners) == 1 && owners[0].UserID == user
}

func (s *Store) removeMember(r *http.Request, team *Team) Reply {
	id := PathID(r, "id")
	if s.keepsOwner(team, id) {
		return lastOwner
	}
	return deleted(removeWhere(&team.Members, func(m Member) bool { return m.UserID == id }), "member")
}

type integrationJSON struct {
	identityJSON
	Name string `json:"name"`
	Key  string `json:"key,omitempty"`
}

func (s *Store) showIntegration(i Integration) integrationJSON {
	return integrationJSON{identityJSON: s.showIdentity(i.ID, i.CreatedAt), Name: i.Name}
}

func (s *Store) listIntegrations(r *http.Request, team *Team) Reply {
	return Listed(s, r, team.Integrations, s.showIntegration)
}

func (s *Store) createIntegration(r *http.Request, team *Team) Reply {
	request, err := decode[nameRequest](r)
	if err != nil {
		return Invalid(err)
	}
	integration := Insert(s, &team.Integrations, Integration{Name: request.Name, Key: rand.Text()})
	shown := s.showIntegration(*integration)
	shown.Key = integration.Key
	return created(shown)
}

func deleteIntegration(r *http.Request, team *Team) Reply {
	return deleted(removeID(&team.Integrations, PathID(r, "id")), "integration")
}
