package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// handler runs with the database locked.
type handler func(*http.Request) reply

func (s *Server) addRoutes() {
	s.public("GET /healthz", func(*http.Request) reply { return ok(map[string]string{"status": "ok"}) })
	s.private("GET /api/users", s.listUsers)
	s.private("POST /api/users", s.createUser)
	s.private("PUT /api/users/{id}/notify", s.setTopic)
	s.private("DELETE /api/users/{id}", s.deleteUser)
	s.private("GET /api/schedule", s.onServerSchedule(s.listShifts))
	s.private("POST /api/schedule", s.onServerSchedule(s.assignShifts))
	s.private("DELETE /api/schedule/{id}", s.onServerSchedule(deleteShift))
	s.private("GET /api/alerts", s.listAlerts)
	s.private("GET /api/incidents", s.listIncidents)
	s.private("GET /api/incidents/{id}", s.onIncident(s.getIncident))
	s.private("GET /api/incidents/{id}/timeline", s.onIncident(s.listTimeline))
	s.private("POST /api/incidents/{id}/acknowledge", s.onIncident(s.acknowledgeIncident))
	s.private("POST /api/incidents/{id}/resolve", s.onIncident(s.resolveIncident))
	if s.profile == BeforeTeams {
		return
	}

	s.private("GET /api/teams/{team}/deadman/switches", s.onTeam(s.listSwitches))
	s.private("POST /api/teams/{team}/deadman/switches", s.onTeam(s.createSwitch))
	s.private("PUT /api/teams/{team}/deadman/switches/{id}", s.onTeam(s.updateSwitch))
	s.private("DELETE /api/teams/{team}/deadman/switches/{id}", s.onTeam(s.deleteSwitch))
	s.public("POST /api/integrations/{key}/alertmanager", s.receiveWebhook)
	if s.profile == SwitchesOnly {
		return
	}

	s.private("GET /api/me", s.showMe)
	s.private("GET /api/teams", s.listTeams)
	s.private("POST /api/teams", s.createTeam)
	s.private("PUT /api/teams/{team}", s.onTeam(s.renameTeam))
	s.private("DELETE /api/teams/{team}", s.onTeam(s.deleteTeam))
	s.private("GET /api/teams/{team}/members", s.onTeam(s.listMembers))
	s.private("POST /api/teams/{team}/members", s.onTeam(s.setMember))
	s.private("DELETE /api/teams/{team}/members/{id}", s.onTeam(s.removeMember))
	s.private("GET /api/teams/{team}/escalation", s.onTeam(s.getEscalation))
	s.private("PUT /api/teams/{team}/escalation", s.onTeam(s.setEscalation))
	s.private("GET /api/teams/{team}/schedule", s.onTeamSchedule(s.listShifts))
	s.private("POST /api/teams/{team}/schedule", s.onTeamSchedule(s.assignShifts))
	s.private("DELETE /api/teams/{team}/schedule/{id}", s.onTeamSchedule(deleteShift))
	s.private("GET /api/teams/{team}/integrations", s.onTeam(s.listIntegrations))
	s.private("POST /api/teams/{team}/integrations", s.onTeam(s.createIntegration))
	s.private("DELETE /api/teams/{team}/integrations/{id}", s.onTeam(deleteIntegration))
}

func (s *Server) public(pattern string, handle handler) {
	locked := func(r *http.Request) reply {
		s.mu.Lock()
		defer s.mu.Unlock()
		answer := handle(r)
		if s.quirks.EmptyPutReplies && r.Method == http.MethodPut && answer.status == http.StatusOK {
			return noContent
		}
		return answer
	}
	// Replies are copies, so a long list is encoded without holding up other requests.
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { locked(r).write(w) })
}

func (s *Server) private(pattern string, handle handler) {
	s.public(pattern, func(r *http.Request) reply {
		if s.apiKey == "" || r.Header.Get("Authorization") != "Bearer "+s.apiKey {
			return failure(http.StatusUnauthorized, "invalid API key")
		}
		return handle(r)
	})
}

func (s *Server) onTeam(handle func(*http.Request, *Team) reply) handler {
	return func(r *http.Request) reply {
		team := byID(s.state.Teams, pathID(r, "team"))
		if team == nil {
			return notFound("team")
		}
		if team.Hidden {
			return failure(http.StatusForbidden, "not a member of this team")
		}
		return handle(r, team)
	}
}

func (s *Server) onServerSchedule(handle func(*http.Request, *[]Shift) reply) handler {
	return func(r *http.Request) reply { return handle(r, &s.state.Schedule) }
}

func (s *Server) onTeamSchedule(handle func(*http.Request, *[]Shift) reply) handler {
	return s.onTeam(func(r *http.Request, team *Team) reply { return handle(r, &team.Schedule) })
}

// pathID gives 0, which nothing has, for what is not a number.
func pathID(r *http.Request, name string) int64 {
	id, err := strconv.ParseInt(r.PathValue(name), 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// decode reads a request that is one JSON object, with only known fields and valid values.
func decode[T interface{ validate() error }](r *http.Request) (T, error) {
	var request T
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return request, fmt.Errorf("invalid request body: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return request, errors.New("invalid request body: more than one JSON value")
	}
	return request, request.validate()
}

type reply struct {
	status int
	body   any
	// next is the address of a list's next page, if it has one.
	next string
}

var noContent = reply{status: http.StatusNoContent}

func ok(body any) reply          { return reply{status: http.StatusOK, body: body} }
func created(body any) reply     { return reply{status: http.StatusCreated, body: body} }
func invalid(err error) reply    { return failure(http.StatusBadRequest, "%v", err) }
func notFound(what string) reply { return failure(http.StatusNotFound, "%s not found", what) }

func failure(status int, format string, args ...any) reply {
	return reply{status: status, body: map[string]string{"error": fmt.Sprintf(format, args...)}}
}

func deleted(found bool, what string) reply {
	if !found {
		return notFound(what)
	}
	return noContent
}

func (r reply) write(w http.ResponseWriter) {
	if r.body == nil {
		w.WriteHeader(r.status)
		return
	}
	if r.next != "" {
		w.Header().Set("Link", "<"+r.next+`>; rel="next"`)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	if err := json.NewEncoder(w).Encode(r.body); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// show turns stored things into their wire form.
func show[T, Wire any](s *Server, items []T, convert func(T) Wire) []Wire {
	shown := make([]Wire, len(items))
	for i, item := range items {
		shown[i] = convert(item)
	}
	if s.quirks.ReverseOrder {
		slices.Reverse(shown)
	}
	return shown
}

// listed answers with as much of a list as the quirks allow.
func listed[T, Wire any](s *Server, r *http.Request, items []T, convert func(T) Wire) reply {
	rows := show(s, items, convert)
	if most := s.quirks.MaxRows; most > 0 {
		rows = rows[:min(most, len(rows))]
	}
	size, query := s.quirks.PageRows, r.URL.Query()
	if size == 0 {
		return ok(rows)
	}
	offset, _ := strconv.Atoi(query.Get("offset")) // Without one, the first page.
	rows = rows[min(max(offset, 0), len(rows)):]
	if len(rows) <= size {
		return ok(rows)
	}
	query.Set("offset", strconv.Itoa(offset+size))
	return reply{status: http.StatusOK, body: rows[:size], next: r.URL.Path + "?" + query.Encode()}
}

// limited is listed for a route that takes a limit.
func limited[T, Wire any](s *Server, r *http.Request, items []T, convert func(T) Wire) reply {
	if query := r.URL.Query(); query.Has("limit") {
		limit, err := strconv.Atoi(query.Get("limit"))
		if err != nil || limit < 1 {
			return invalid(errors.New("limit must be a positive number"))
		}
		items = items[:min(limit, len(items))]
	}
	return listed(s, r, items, convert)
}

// identityJSON starts the wire form of most things.
type identityJSON struct {
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (s *Server) showIdentity(id int64, createdAt time.Time) identityJSON {
	if s.profile == NoCreatedAt {
		return identityJSON{ID: id}
	}
	return identityJSON{ID: id, CreatedAt: createdAt}
}
