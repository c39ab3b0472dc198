package standin

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"regexp"
	"strings"
)

// topicPattern is what ntfy accepts as a topic, or nothing.
var topicPattern = regexp.MustCompile(`^[-_A-Za-z0-9]{0,64}$`)

type userJSON struct {
	identityJSON
	Username  string `json:"username"`
	Email     string `json:"email"`
	NtfyTopic string `json:"ntfy_topic,omitempty"`
}

type userRequest struct {
	Username string `json:"username"`
	Email    string `json:"email"`
}

func (u userRequest) validate() error {
	if strings.TrimSpace(u.Username) == "" {
		return errors.New("username is required")
	}
	if !strings.Contains(u.Email, "@") {
		return errors.New("email must be an address")
	}
	return nil
}

type topicRequest struct {
	NtfyTopic *string `json:"ntfy_topic"`
}

func (t topicRequest) validate() error {
	if t.NtfyTopic == nil {
		return errors.New("ntfy_topic is required")
	}
	if !topicPattern.MatchString(*t.NtfyTopic) {
		return errors.New("ntfy_topic must be at most 64 letters, digits, - and _")
	}
	return nil
}

func (s *Server) showUser(u User) userJSON {
	return userJSON{s.showIdentity(u.ID, u.CreatedAt), u.Username, u.Email, u.NtfyTopic}
}

func (s *Server) listUsers(r *http.Request) reply {
	return listed(s, r, s.state.Users, s.showUser)
}

// keyOwner gives an administrator who is not among the users, unless one of them owns the key.
func (s *Server) keyOwner() *User {
	return cmp.Or(find(s.state.Users, func(u *User) bool { return u.OwnsKey }), &User{ID: math.MaxInt32, Username: "admin"})
}

func (s *Server) showMe(*http.Request) reply {
	return ok(struct {
		User        userJSON `json:"user"`
		HasPassword bool     `json:"has_password"`
	}{User: s.showUser(*s.keyOwner())})
}

func (s *Server) createUser(r *http.Request) reply {
	request, err := decode[userRequest](r)
	if err != nil {
		return invalid(err)
	}
	if s.state.User(request.Username) != nil {
		return failure(http.StatusConflict, "username is taken")
	}
	return created(s.showUser(*insert(s, &s.state.Users, User{Username: request.Username, Email: request.Email})))
}

func (s *Server) setTopic(r *http.Request) reply {
	user := byID(s.state.Users, pathID(r, "id"))
	if user == nil {
		return notFound("user")
	}
	request, err := decode[topicRequest](r)
	if err != nil {
		return invalid(err)
	}
	store(s.quirks, "ntfy_topic", &user.NtfyTopic, *request.NtfyTopic)
	return ok(s.showUser(*user))
}

func (s *Server) deleteUser(r *http.Request) reply {
	if s.user(pathID(r, "id")).OwnsKey {
		s.apiKey = ""
	}
	found := removeID(&s.state.Users, pathID(r, "id"))
	s.forgetDeletedUsers()
	return deleted(found, "user")
}

// forgetDeletedUsers leaves ladders alone: a target that is nobody is something a client should notice.
func (s *Server) forgetDeletedUsers() {
	vacant := func(shift Shift) bool { return !s.hasUser(shift.UserID) }
	removeWhere(&s.state.Schedule, vacant)
	for i := range s.state.Teams {
		team := &s.state.Teams[i]
		removeWhere(&team.Schedule, vacant)
		removeWhere(&team.Members, func(m Member) bool { return !s.hasUser(m.UserID) })
	}
}

func (s *Server) hasUser(id int64) bool {
	return byID(s.state.Users, id) != nil
}

// user gives the zero User for nobody.
func (s *Server) user(id int64) User {
	if user := byID(s.state.Users, id); user != nil {
		return *user
	}
	return User{}
}
