package faketerdut

import (
	"bytes"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// Fault is something that goes wrong with matching requests. Its effects combine, in the order of its fields.
type Fault struct {
	// Method limits the fault to one HTTP method.
	Method string
	// Route limits the fault to a route pattern, as in Request.Route, or to one exact path.
	Route string
	// Times limits the fault to so many requests. With 0 it lasts until it is removed.
	Times int

	// Hang holds the request until the fault is removed. A request whose client gives up first is never applied.
	Hang bool
	// Delay holds the request before it is applied. It is applied even if its client gives up meanwhile.
	Delay time.Duration

	// Status, with Header and Body, is the reply in place of the real one. The request is then not applied, unless
	// Apply is set, as when a proxy times out on a server that goes on to finish.
	Status int
	Header http.Header
	Body   string
	Apply  bool
	// Late, if set, applies the request so long after Status has been sent in reply to it.
	Late time.Duration

	// Hook runs after the request is applied and before the reply. It may call the Server's methods.
	Hook func()
	// DelayReply holds the reply after the request is applied.
	DelayReply time.Duration
	// Rewrite changes the body of the reply.
	Rewrite func(body string) string
	// Drop closes the connection instead of replying.
	Drop bool
}

// Inject adds a fault. A request suffers only the earliest fault that matches it.
func (s *Server) Inject(fault Fault) (remove func()) {
	added := &injected{Fault: fault, removed: make(chan struct{})}
	s.db.Lock()
	defer s.db.Unlock()
	s.faults = append(s.faults, added)

	return sync.OnceFunc(func() {
		s.db.Lock()
		defer s.db.Unlock()
		s.faults = slices.DeleteFunc(s.faults, func(f *injected) bool { return f == added })
		close(added.removed)
	})
}

type injected struct {
	Fault
	hits    int
	removed chan struct{}
}

func (f *injected) matches(r *Request) bool {
	return (f.Times == 0 || f.hits < f.Times) &&
		(f.Method == "" || f.Method == r.Method) &&
		(f.Route == "" || f.Route == r.Route || f.Route == r.Path)
}

func (f *injected) spoil(recorded *httptest.ResponseRecorder) *httptest.ResponseRecorder {
	if f.Drop {
		return nil
	}
	if f.Status != 0 {
		recorded = httptest.NewRecorder()
		recorded.Code, recorded.Body = f.Status, bytes.NewBufferString(f.Body)
	}
	maps.Copy(recorded.Header(), f.Header.Clone())
	if f.Rewrite != nil {
		recorded.Body = bytes.NewBufferString(f.Rewrite(recorded.Body.String()))
	}
	return recorded
}
