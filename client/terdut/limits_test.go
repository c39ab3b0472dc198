package terdut

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

type transport func(*http.Request) io.Reader

func (body transport) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body(r))}, nil
}

func clientOf(t *testing.T, body transport) *Client {
	t.Helper()
	c, err := New(Config{Endpoint: "http://terdut.invalid", APIKey: "k-s3cret"})
	if err != nil {
		t.Fatal(err)
	}
	c.http.Transport = body
	return c
}

func TestHealthGetsTheNextFreeSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		arrived, finish := make(chan string, 30), make(chan struct{})
		defer close(finish)
		c := clientOf(t, func(r *http.Request) io.Reader {
			arrived <- r.URL.Path
			<-finish
			return strings.NewReader("[]")
		})
		for range 20 {
			go func() { _, _ = c.Users(t.Context()) }()
		}
		synctest.Wait()
		go func() { _ = c.Health(t.Context()) }()
		synctest.Wait()
		for range maxInFlight {
			<-arrived
		}
		if len(arrived) != 0 {
			t.Fatal("a ninth request is in flight")
		}
		finish <- struct{}{}
		synctest.Wait()
		if next := <-arrived; next != routeHealth || len(arrived) != 0 {
			t.Errorf("the free slot went to %s and %d more", next, len(arrived))
		}
	})
}

// stall is the end of a large reply. It counts those who have read so far, and keeps them waiting.
type stall struct {
	readers *atomic.Int32
	finish  chan struct{}
}

func (s stall) Read([]byte) (int, error) {
	s.readers.Add(1)
	<-s.finish
	return 0, io.EOF
}

func TestEachServerHasOneLargeReplyReadAtATime(t *testing.T) {
	const servers = 2
	large := "[]" + strings.Repeat(" ", smallReply)
	synctest.Test(t, func(t *testing.T) {
		end, results := stall{new(atomic.Int32), make(chan struct{})}, make(chan error)
		for range servers {
			c := clientOf(t, func(*http.Request) io.Reader { return io.MultiReader(strings.NewReader(large), end) })
			for range maxInFlight {
				go func() { results <- identifiable(c.Users(t.Context())) }()
			}
		}
		synctest.Wait()
		if got := end.readers.Load(); got != servers {
			t.Errorf("%d large replies are read at once from %d servers", got, servers)
		}
		close(end.finish)
		for range servers * maxInFlight {
			if err := <-results; err != nil {
				t.Error(err)
			}
		}
	})
}
