package standin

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

func (s *Server) showTeam(t Team) teamJSON {
	return teamJSON{s.showIdentity(t.ID, t.CreatedAt), t.Name}
}

func (s *Server) listTeams(r *http.Request) reply {
	visible := slices.DeleteFunc(slices.Clone(s.state.Teams), func(t Team) bool { return t.Hidden })
	return listed(s, r, visible, s.showTeam)
}

func (s *Server) createTeam(r *http.Request) reply {
	request, err := decode[nameRequest](r)
	if err != nil {
		return invalid(err)
	}
	if s.state.Team(request.Name) != nil {
		return failure(http.StatusConflict, "team name is taken")
	}
	return created(s.showTeam(*insert(s, &s.state.Teams, Team{Name: request.Name})))
}

func (s *Server) renameTeam(r *http.Request, team *Team) reply {
	request, err := decode[nameRequest](r)
	if err != nil {
		return invalid(err)
	}
	if other := s.state.Team(request.Name); other != nil && other != team {
		return failure(http.StatusConflict, "team name is taken")
	}
	team.Name = request.Name
	return ok(s.showTeam(*team))
}

func (s *Server) deleteTeam(_ *http.Request, team *Team) reply {
	id := team.ID
	removeWhere(&s.state.Alerts, func(a Alert) bool { return a.TeamID == id })
	removeWhere(&s.state.Incidents, func(i Incident) bool { return i.TeamID == id })
	return deleted(removeID(&s.state.Teams, id), "team")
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

func (s *Server) showMember(m Member) memberJSON {
	return memberJSON{m.UserID, s.user(m.UserID).Username, m.Role}
}

func (s *Server) listMembers(r *http.Request, team *Team) reply {
	return listed(s, r, team.Members, s.showMember)
}

func (s *Server) setMember(r *http.Request, team *Team) reply {
	request, err := decode[memberRequest](r)
	if err != nil {
		return invalid(err)
	}
	if !s.hasUser(request.UserID) {
		return notFound("user")
	}
	if request.Role != "owner" && s.keepsOwner(team, request.UserID) {
		return lastOwner
	}
	member := find(team.Members, func(m *Member) bool { return m.UserID == request.UserID })
	if member == nil {
		team.Members = append(team.Members, Member{UserID: request.UserID, Role: "member"})
		member = &team.Members[len(team.Members)-1]
	}
	store(s.quirks, "role", &member.Role, request.Role)
	return created(s.showMember(*member))
}

var lastOwner = failure(http.StatusConflict, "a team needs an owner")

func (s *Server) keepsOwner(team *Team, user int64) bool {
	owners := slices.DeleteFunc(slices.Clone(team.Members), func(m Member) bool { return m.Role != "owner" })
	return s.quirks.KeepLastOwner && len(owners) == 1 && owners[0].UserID == user
}

func (s *Server) removeMember(r *http.Request, team *Team) reply {
	id := pathID(r, "id")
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

func (s *Server) showIntegration(i Integration) integrationJSON {
	return integrationJSON{identityJSON: s.showIdentity(i.ID, i.CreatedAt), Name: i.Name}
}

func (s *Server) listIntegrations(r *http.Request, team *Team) reply {
	return listed(s, r, team.Integrations, s.showIntegration)
}

func (s *Server) createIntegration(r *http.Request, team *Team) reply {
	request, err := decode[nameRequest](r)
	if err != nil {
		return invalid(err)
	}
	integration := insert(s, &team.Integrations, Integration{Name: request.Name, Key: rand.Text()})
	shown := s.showIntegration(*integration)
	shown.Key = integration.Key
	return created(shown)
}

func deleteIntegration(r *http.Request, team *Team) reply {
	return deleted(removeID(&team.Integrations, pathID(r, "id")), "integration")
}
