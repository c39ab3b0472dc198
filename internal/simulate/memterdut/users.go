package memterdut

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

func (s *Store) showUser(u User) userJSON {
	return userJSON{s.showIdentity(u.ID, u.CreatedAt), u.Username, u.Email, u.NtfyTopic}
}

func (s *Store) listUsers(*http.Request) Reply {
	return Listed(s.Users, s.showUser)
}

// KeyOwner gives an administrator who is not among the users, unless one of them owns the key.
func (s *Store) KeyOwner() *User {
	return cmp.Or(Find(s.Users, func(u *User) bool { return u.OwnsKey }), &User{ID: math.MaxInt32, Username: "admin"})
}

func (s *Store) showMe(*http.Request) Reply {
	return OK(struct {
		User        userJSON `json:"user"`
		HasPassword bool     `json:"has_password"`
	}{User: s.showUser(*s.KeyOwner())})
}

func (s *Store) createUser(r *http.Request) Reply {
	request, err := decode[userRequest](r)
	if err != nil {
		return Invalid(err)
	}
	if s.User(request.Username) != nil {
		return Failure(http.StatusConflict, "username is taken")
	}
	return created(s.showUser(*Insert(s, &s.Users, User{Username: request.Username, Email: request.Email})))
}

func (s *Store) setTopic(r *http.Request) Reply {
	user := ByID(s.Users, PathID(r, "id"))
	if user == nil {
		return NotFound("user")
	}
	request, err := decode[topicRequest](r)
	if err != nil {
		return Invalid(err)
	}
	user.NtfyTopic = *request.NtfyTopic
	return OK(s.showUser(*user))
}

func (s *Store) deleteUser(r *http.Request) Reply {
	if s.UserByID(PathID(r, "id")).OwnsKey {
		s.APIKey = ""
	}
	found := removeID(&s.Users, PathID(r, "id"))
	s.forgetDeletedUsers()
	return deleted(found, "user")
}

// forgetDeletedUsers leaves ladders alone: a target that is nobody is something a client should notice.
func (s *Store) forgetDeletedUsers() {
	vacant := func(shift Shift) bool { return !s.hasUser(shift.UserID) }
	removeWhere(&s.Schedule, vacant)
	for i := range s.Teams {
		team := &s.Teams[i]
		removeWhere(&team.Schedule, vacant)
		removeWhere(&team.Members, func(m Member) bool { return !s.hasUser(m.UserID) })
	}
}

func (s *Store) hasUser(id int64) bool {
	return ByID(s.Users, id) != nil
}

// UserByID gives the zero User for nobody.
func (s State) UserByID(id int64) User {
	if user := ByID(s.Users, id); user != nil {
		return *user
	}
	return User{}
}
