package faketerdut

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

// Quirks are habits that a real server might have, and that a client must live with or notice.
type Quirks struct {
	// RespellMatchers stores a matcher with its terms sorted, and a space after each comma.
	RespellMatchers bool
	// MaxTimeoutSeconds silently shortens longer timeouts, of switches and of escalation levels.
	MaxTimeoutSeconds int64
	// IgnoreField names a request field that is accepted and not stored: severity, role, ntfy_topic, fallback_topic
	// or repeat_count. The stored value stays as it was, or takes the server's default.
	IgnoreField string
	// ReverseOrder returns every list, and each escalation level's targets, backwards.
	ReverseOrder bool
	// EmptyPutReplies answers a successful PUT with 204 and no body.
	EmptyPutReplies bool
	// MaxRows cuts every list after so many rows, without saying so.
	MaxRows int
	// PageRows splits every list into pages of so many rows, each with a Link header that leads to the next.
	PageRows int
	// KeepLastOwner answers 409 to the removal or demotion of a team's last owner.
	KeepLastOwner bool
	// AlertsWithoutTeam leaves team_id out of the list of alerts.
	AlertsWithoutTeam bool
	// ExpireAlertsAfter resolves a firing alert, with the source expiry, once it has not been received for so long.
	// With 0, alerts never expire.
	ExpireAlertsAfter time.Duration
	// SharedFallback gives the server a topic of its own, so timelines also show the pages that have no Topic.
	SharedFallback bool
	// NotifyFailure, if set, is the reason for which timelines show every page as failed.
	NotifyFailure string
}

// SetQuirks replaces the server's quirks. What is already stored stays as it is.
func (s *Server) SetQuirks(quirks Quirks) {
	s.db.Lock()
	defer s.db.Unlock()
	s.quirks = quirks
}

// fields is a JSON object. Quirks work on the JSON of requests and replies, so the store knows nothing of them.
type fields map[string]json.RawMessage

// edit changes a field, if the object has a field of that name and type.
func edit[T any](object fields, name string, change func(T) T) {
	var value T
	if json.Unmarshal(object[name], &value) == nil {
		object[name] = encode(change(value))
	}
}

func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // What was read from JSON can be written as JSON.
	return encoded
}

// editLevels changes each level of a ladder.
func editLevels(ladder fields, change func(level fields)) {
	edit(ladder, "levels", func(levels []fields) []fields {
		for _, level := range levels {
			change(level)
		}
		return levels
	})
}

// alterRequest makes a write ask for what a server with these quirks would store.
func (s *Server) alterRequest(r *http.Request) error {
	if s.quirks == (Quirks{}) {
		return nil
	}
	body, _ := io.ReadAll(r.Body) // ServeHTTP has put the body in memory.
	var request fields
	if json.Unmarshal(body, &request) == nil { // The store refuses any other body.
		s.respellMatcher(request)
		s.shortenTimeouts(request)
		s.ignoreField(r, request)
		body = encode(request)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if s.quirks.KeepLastOwner && s.removesLastOwner(r, request) {
		return errors.New("a team needs an owner")
	}
	return nil
}

func (s *Server) respellMatcher(request fields) {
	edit(request, "matcher", func(matcher string) string {
		if terms, err := memterdut.ParseMatcher(matcher); err == nil && s.quirks.RespellMatchers {
			return terms.String()
		}
		return matcher
	})
}

func (s *Server) shortenTimeouts(request fields) {
	shorten := func(object fields) {
		edit(object, "timeout_seconds", func(seconds int64) int64 {
			return min(seconds, cmp.Or(s.quirks.MaxTimeoutSeconds, seconds))
		})
	}
	shorten(request)
	editLevels(request, shorten)
}

// ignoreField replaces the ignored field with the stored value, or with the server's default.
func (s *Server) ignoreField(r *http.Request, request fields) {
	name, team, id := s.quirks.IgnoreField, s.teamOf(r), memterdut.PathID(r, "id")
	keep := func(stored string) { edit(request, name, func(string) string { return stored }) }
	switch name {
	case "severity":
		keep(cmp.Or(memterdut.ByID(team.Switches, id), &Switch{Severity: memterdut.DefaultSeverity}).Severity)
	case "role":
		member := memterdut.Find(team.Members, func(m *Member) bool { return m.UserID == userOf(r, request) })
		keep(cmp.Or(member, &Member{Role: "member"}).Role)
	case "ntfy_topic":
		keep(s.db.UserByID(id).NtfyTopic)
	case "fallback_topic":
		keep(team.Escalation.FallbackTopic)
	case "repeat_count":
		edit(request, name, func(int) int { return team.Escalation.RepeatCount })
	}
}

func (s *Server) removesLastOwner(r *http.Request, request fields) bool {
	if r.Method == http.MethodGet || !strings.Contains(r.Pattern, "/members") || string(request["role"]) == `"owner"` {
		return false
	}
	owners := slices.DeleteFunc(slices.Clone(s.teamOf(r).Members), func(m Member) bool { return m.Role != "owner" })
	return len(owners) == 1 && owners[0].UserID == userOf(r, request)
}

// teamOf gives the team in the request's path, or an empty team.
func (s *Server) teamOf(r *http.Request) *Team {
	return cmp.Or(memterdut.ByID(s.db.Teams, memterdut.PathID(r, "team")), &Team{})
}

// userOf gives the user whose membership a request sets or removes.
func userOf(r *http.Request, request fields) int64 {
	id, _ := strconv.ParseInt(string(request["user_id"]), 10, 64) // A removal has the id in its path instead.
	return cmp.Or(id, memterdut.PathID(r, "id"))
}

// alterReply makes a successful reply look like that of a server with these quirks.
func (s *Server) alterReply(r *http.Request, reply *httptest.ResponseRecorder) {
	s.db.Lock()
	quirks := s.quirks
	s.db.Unlock()
	if quirks == (Quirks{}) || reply.Code != http.StatusOK {
		return
	}

	var rows []json.RawMessage
	var object fields
	var body []byte
	switch {
	case quirks.EmptyPutReplies && r.Method == http.MethodPut:
		reply.Code = http.StatusNoContent
	case json.Unmarshal(reply.Body.Bytes(), &rows) == nil:
		body = encode(quirks.page(r, reply.Header(), rows))
	case quirks.ReverseOrder && json.Unmarshal(reply.Body.Bytes(), &object) == nil:
		editLevels(object, func(level fields) { edit(level, "targets", reversed) })
		body = encode(object)
	default:
		return
	}
	reply.Body = bytes.NewBuffer(body)
}

func reversed(rows []json.RawMessage) []json.RawMessage {
	slices.Reverse(rows)
	return rows
}

// page gives the rows of a list that the request gets to see, and adds the link to the next page.
func (q Quirks) page(r *http.Request, header http.Header, rows []json.RawMessage) []json.RawMessage {
	if q.ReverseOrder {
		slices.Reverse(rows)
	}
	if q.MaxRows > 0 {
		rows = rows[:min(q.MaxRows, len(rows))]
	}
	if q.PageRows == 0 {
		return rows
	}
	query := r.URL.Query()
	offset, _ := strconv.Atoi(query.Get("offset")) // Without one, the first page.
	rows = rows[min(max(offset, 0), len(rows)):]
	if len(rows) <= q.PageRows {
		return rows
	}
	query.Set("offset", strconv.Itoa(offset+q.PageRows))
	header.Set("Link", "<"+r.URL.Path+"?"+query.Encode()+`>; rel="next"`)
	return rows[:q.PageRows]
}
