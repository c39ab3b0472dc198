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

func (s *Store) listTeams(*http.Request) Reply {
	visible := slices.DeleteFunc(slices.Clone(s.Teams), func(t Team) bool { return t.Hidden })
	return Listed(visible, s.showTeam)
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

func (s *Store) listMembers(_ *http.Request, team *Team) Reply {
	return Listed(team.Members, s.showMember)
}

func (s *Store) setMember(r *http.Request, team *Team) Reply {
	request, err := decode[memberRequest](r)
	if err != nil {
		return Invalid(err)
	}
	if !s.hasUser(request.UserID) {
		return NotFound("user")
	}
	member := Find(team.Members, func(m *Member) bool { return m.UserID == request.UserID })
	if member == nil {
		team.Members = append(team.Members, Member{UserID: request.UserID})
		member = &team.Members[len(team.Members)-1]
	}
	member.Role = request.Role
	return created(s.showMember(*member))
}

func (s *Store) removeMember(r *http.Request, team *Team) Reply {
	id := PathID(r, "id")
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

func (s *Store) listIntegrations(_ *http.Request, team *Team) Reply {
	return Listed(team.Integrations, s.showIntegration)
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
