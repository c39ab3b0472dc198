package memterdut

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// handler runs with the database locked.
type handler func(*http.Request) Reply

func (s *Store) addRoutes() {
	s.Public("GET /healthz", func(*http.Request) Reply { return OK(map[string]string{"status": "ok"}) })
	s.Private("GET /api/users", s.listUsers)
	s.Private("POST /api/users", s.createUser)
	s.Private("PUT /api/users/{id}/notify", s.setTopic)
	s.Private("DELETE /api/users/{id}", s.deleteUser)
	s.Private("GET /api/schedule", s.onServerSchedule(s.listShifts))
	s.Private("POST /api/schedule", s.onServerSchedule(s.assignShifts))
	s.Private("DELETE /api/schedule/{id}", s.onServerSchedule(deleteShift))
	if s.Profile == BeforeTeams {
		return
	}

	s.Private("GET /api/teams/{team}/deadman/switches", s.onTeam(s.listSwitches))
	s.Private("POST /api/teams/{team}/deadman/switches", s.onTeam(s.createSwitch))
	s.Private("PUT /api/teams/{team}/deadman/switches/{id}", s.onTeam(s.updateSwitch))
	s.Private("DELETE /api/teams/{team}/deadman/switches/{id}", s.onTeam(s.deleteSwitch))
	if s.Profile == SwitchesOnly {
		return
	}

	s.Private("GET /api/me", s.showMe)
	s.Private("GET /api/teams", s.listTeams)
	s.Private("POST /api/teams", s.createTeam)
	s.Private("PUT /api/teams/{team}", s.onTeam(s.renameTeam))
	s.Private("DELETE /api/teams/{team}", s.onTeam(s.deleteTeam))
	s.Private("GET /api/teams/{team}/members", s.onTeam(s.listMembers))
	s.Private("POST /api/teams/{team}/members", s.onTeam(s.setMember))
	s.Private("DELETE /api/teams/{team}/members/{id}", s.onTeam(s.removeMember))
	s.Private("GET /api/teams/{team}/escalation", s.onTeam(s.getEscalation))
	s.Private("PUT /api/teams/{team}/escalation", s.onTeam(s.setEscalation))
	s.Private("GET /api/teams/{team}/schedule", s.onTeamSchedule(s.listShifts))
	s.Private("POST /api/teams/{team}/schedule", s.onTeamSchedule(s.assignShifts))
	s.Private("DELETE /api/teams/{team}/schedule/{id}", s.onTeamSchedule(deleteShift))
	s.Private("GET /api/teams/{team}/integrations", s.onTeam(s.listIntegrations))
	s.Private("POST /api/teams/{team}/integrations", s.onTeam(s.createIntegration))
	s.Private("DELETE /api/teams/{team}/integrations/{id}", s.onTeam(deleteIntegration))
}

// Public adds a route that needs no key.
func (s *Store) Public(pattern string, handle handler) {
	locked := func(r *http.Request) Reply {
		s.Lock()
		defer s.Unlock()
		return handle(r)
	}
	// Replies are copies, so a long list is encoded without holding up other requests.
	s.Mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { locked(r).Write(w) })
}

// Private adds a route that needs the API key.
func (s *Store) Private(pattern string, handle handler) {
	s.Public(pattern, func(r *http.Request) Reply {
		if s.APIKey == "" || r.Header.Get("Authorization") != "Bearer "+s.APIKey {
			return Failure(http.StatusUnauthorized, "invalid API key")
		}
		if err := s.Watcher.Received(r); err != nil {
			return Failure(http.StatusConflict, "%v", err)
		}
		return handle(r)
	})
}

func (s *Store) onTeam(handle func(*http.Request, *Team) Reply) handler {
	return func(r *http.Request) Reply {
		team := ByID(s.Teams, PathID(r, "team"))
		if team == nil {
			return NotFound("team")
		}
		if team.Hidden {
			return Failure(http.StatusForbidden, "not a member of this team")
		}
		return handle(r, team)
	}
}

func (s *Store) onServerSchedule(handle func(*http.Request, *[]Shift) Reply) handler {
	return func(r *http.Request) Reply { return handle(r, &s.Schedule) }
}

func (s *Store) onTeamSchedule(handle func(*http.Request, *[]Shift) Reply) handler {
	return s.onTeam(func(r *http.Request, team *Team) Reply { return handle(r, &team.Schedule) })
}

// PathID gives 0, which nothing has, for what is not a number.
func PathID(r *http.Request, name string) int64 {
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

// Reply is the answer to a request.
type Reply struct {
	status int
	body   any
}

var noContent = Reply{status: http.StatusNoContent}

func created(body any) Reply { return Reply{status: http.StatusCreated, body: body} }

// OK is a success.
func OK(body any) Reply { return Reply{status: http.StatusOK, body: body} }

// Invalid refuses a bad request.
func Invalid(err error) Reply { return Failure(http.StatusBadRequest, "%v", err) }

// NotFound says that there is no such thing.
func NotFound(what string) Reply { return Failure(http.StatusNotFound, "%s not found", what) }

// Failure is a refusal in Terdut's form.
func Failure(status int, format string, args ...any) Reply {
	return Reply{status: status, body: map[string]string{"error": fmt.Sprintf(format, args...)}}
}

func deleted(found bool, what string) Reply {
	if !found {
		return NotFound(what)
	}
	return noContent
}

// Write sends the reply.
func (r Reply) Write(w http.ResponseWriter) {
	if r.body == nil {
		w.WriteHeader(r.status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	if err := json.NewEncoder(w).Encode(r.body); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// show turns stored things into their wire form.
func show[T, Wire any](items []T, convert func(T) Wire) []Wire {
	shown := make([]Wire, len(items))
	for i, item := range items {
		shown[i] = convert(item)
	}
	return shown
}

// Listed answers with a list.
func Listed[T, Wire any](items []T, convert func(T) Wire) Reply { return OK(show(items, convert)) }

// identityJSON starts the wire form of most things.
type identityJSON struct {
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (s *Store) showIdentity(id int64, createdAt time.Time) identityJSON {
	if s.Profile == NoCreatedAt {
		return identityJSON{ID: id}
	}
	return identityJSON{ID: id, CreatedAt: createdAt}
}
