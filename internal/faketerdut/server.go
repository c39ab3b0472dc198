// Package faketerdut is an in-memory server that speaks the Terdut API as this project understands it, for tests, the
// demo and the benchmark. It is not Terdut: where the API is assumed, it implements the assumption.
//
// It is strict, so that a sloppy request fails here first, and it shares no types with the client, so that a wrong
// JSON name cannot cancel out. It sends no pages; it records who would get them.
package faketerdut

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

const maxRequestBytes = 4 << 20

// Options configure a Server.
type Options struct {
	// APIKey is the one bearer token that is accepted. If it is empty, none is.
	APIKey  string
	Profile Profile
	// Latency delays every request.
	Latency time.Duration
	// Now is the server's clock. It defaults to time.Now.
	Now func() time.Time
}

// Request is one entry of the request log.
type Request struct {
	// Time is when the request arrived, by the server's clock.
	Time   time.Time
	Method string
	Path   string
	// Route is the pattern that matched, such as /api/teams/{team}/deadman/switches/{id}. It is empty for an absent
	// route.
	Route string
	// Status is 0 while the request is in flight, and stays 0 if it is never answered.
	Status int
	// Body is the body of the request.
	Body string
}

// Server is the fake Terdut. It is safe for concurrent use.
type Server struct {
	latency time.Duration

	// The lock of db guards the rest too.
	db          *memterdut.Store
	index       index
	quirks      Quirks
	faults      []*injected
	log         []*Request
	inFlight    int
	maxInFlight int
}

// New returns a fake Terdut with an empty database.
func New(opts Options) *Server {
	s := &Server{db: memterdut.New(opts.Profile, opts.APIKey), latency: opts.Latency}
	if opts.Now != nil {
		s.db.Now = opts.Now
	}
	s.db.Watcher = memterdut.Watcher{
		Received: s.alterRequest,
		Changing: s.switchChanging,
		Stored:   func(team *Team, sw *Switch) { s.index.addSwitch(team, sw) },
	}
	s.reindex()

	s.db.Private("GET /api/alerts", s.listAlerts)
	s.db.Private("GET /api/incidents", s.listIncidents)
	s.db.Private("GET /api/incidents/{id}", s.onIncident(s.getIncident))
	s.db.Private("GET /api/incidents/{id}/timeline", s.onIncident(s.listTimeline))
	s.db.Private("POST /api/incidents/{id}/acknowledge", s.onIncident(s.acknowledgeIncident))
	s.db.Private("POST /api/incidents/{id}/resolve", s.onIncident(s.resolveIncident))
	if opts.Profile != BeforeTeams {
		s.db.Public("POST /api/integrations/{key}/alertmanager", s.receiveWebhook)
	}
	return s
}

// SetAPIKey revokes the current key in favour of another.
func (s *Server) SetAPIKey(key string) {
	s.db.Lock()
	defer s.db.Unlock()
	s.db.APIKey = key
}

// Requests returns the request log, in order of arrival.
func (s *Server) Requests() []Request {
	s.db.Lock()
	defer s.db.Unlock()
	log := make([]Request, len(s.log))
	for i, entry := range s.log {
		log[i] = *entry
	}
	return log
}

// MaxInFlight returns the most requests that were being served at once.
func (s *Server) MaxInFlight() int {
	s.db.Lock()
	defer s.db.Unlock()
	return s.maxInFlight
}

// ClearRequests empties the request log and starts MaxInFlight afresh.
func (s *Server) ClearRequests() {
	s.db.Lock()
	defer s.db.Unlock()
	s.log, s.maxInFlight = nil, s.inFlight
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Reading the body first lets net/http notice a client that gives up on a hung request.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		memterdut.Failure(http.StatusBadRequest, "unreadable body: %v", err).Write(w)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	entry, fault := s.begin(r, body)
	recorded := s.answer(r, fault)
	s.finish(entry, recorded)
	if recorded == nil {
		panic(http.ErrAbortHandler) // net/http closes the connection without a reply.
	}
	maps.Copy(w.Header(), recorded.Header())
	w.WriteHeader(recorded.Code)
	_, _ = recorded.Body.WriteTo(w) // A client that has gone needs no reply.
}

// answer serves the request as the fault directs. It returns nil when there is to be no reply.
func (s *Server) answer(r *http.Request, fault *injected) *httptest.ResponseRecorder {
	if fault.Hang {
		select {
		case <-fault.removed:
		case <-r.Context().Done():
			return nil
		}
	}
	time.Sleep(s.latency + fault.Delay)

	recorded := httptest.NewRecorder()
	if fault.Status == 0 || fault.Apply {
		s.db.Mux.ServeHTTP(recorded, r)
		s.alterReply(r, recorded)
	} else if fault.Late > 0 {
		late := r.Clone(context.WithoutCancel(r.Context()))
		time.AfterFunc(fault.Late, func() { s.db.Mux.ServeHTTP(httptest.NewRecorder(), late) })
	}
	if fault.Hook != nil {
		fault.Hook()
	}
	time.Sleep(fault.DelayReply)
	return fault.spoil(recorded)
}

func (s *Server) begin(r *http.Request, body []byte) (*Request, *injected) {
	_, pattern := s.db.Mux.Handler(r)
	_, route, _ := strings.Cut(pattern, " ")
	entry := &Request{Time: s.db.Now(), Method: r.Method, Path: r.URL.Path, Route: route, Body: string(body)}

	s.db.Lock()
	defer s.db.Unlock()
	s.log = append(s.log, entry)
	s.inFlight++
	s.maxInFlight = max(s.maxInFlight, s.inFlight)

	i := slices.IndexFunc(s.faults, func(f *injected) bool { return f.matches(entry) })
	if i < 0 {
		return entry, &injected{}
	}
	s.faults[i].hits++
	return entry, s.faults[i]
}

func (s *Server) finish(entry *Request, recorded *httptest.ResponseRecorder) {
	s.db.Lock()
	defer s.db.Unlock()
	s.inFlight--
	if recorded != nil {
		entry.Status = recorded.Code
	}
}
