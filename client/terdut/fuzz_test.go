package terdut

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode"
)

type cannedReply struct {
	status int
	body   []byte
}

func (c cannedReply) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: c.status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(c.body))}, nil
}

// FuzzReplies holds every reply to this: it is either believed, and then is a success whose items
// can be identified, or it is an *Error that is safe to show.
func FuzzReplies(f *testing.F) {
	const key = "k-s3cret"
	f.Add(200, []byte(`[{"id":1,"name":"a","matcher":"a=b","timeout_seconds":60,"created_at":"2027-01-04T00:00:00Z"}]`))
	f.Add(200, []byte(`[{"id":1,"user_id":2,"username":"ada","date":"2027-01-04","labels":{"a":"b"}}]`))
	f.Add(201, []byte(`{"id":9223372036854775807,"key":"k","levels":[{"targets":[{"kind":"user","user_id":1}]}]}`))
	f.Add(200, []byte(`null`))
	f.Add(200, []byte(`<html>`))
	f.Add(404, []byte(`{"error":"no such team for `+key+`\n"}`))

	f.Fuzz(func(t *testing.T, status int, body []byte) {
		c, err := New(Config{Endpoint: "http://terdut.invalid", APIKey: key})
		if err != nil {
			t.Fatal(err)
		}
		c.http.Transport = cannedReply{status, body}
		ctx := t.Context()

		for _, err := range []error{
			identifiable(c.Users(ctx)),
			identifiable(c.Teams(ctx)),
			identifiable(c.Members(ctx, 1)),
			identifiable(c.Switches(ctx, 1)),
			identifiable(c.Integrations(ctx, 1)),
			identifiable(c.Schedule(ctx, 1, "2027-01-04", "2027-01-05")),
			identifiable(c.Alerts(ctx, 1)),
			identifiable(alone(c.Escalation(ctx, 1))),
			identifiable(alone(c.CreateSwitch(ctx, 1, SwitchSettings{}))),
		} {
			switch failure, ok := errors.AsType[*Error](err); {
			case err == nil && (status/100 != 2 || !json.Valid(body)):
				t.Fatalf("believed %d %q", status, body)
			case err == nil:
			case !ok || failure.Kind == 0:
				t.Fatalf("unclassified: %v", err)
			case strings.Contains(err.Error(), key) || strings.ContainsFunc(err.Error(), unicode.IsControl):
				t.Fatalf("unsafe to show: %q", err)
			}
		}
	})
}

func alone[T any](item T, err error) ([]T, error) { return []T{item}, err }

func identifiable[T identified](items []T, err error) error {
	for _, item := range items {
		if err == nil && item.missing() != "" {
			return errors.New("believed an item without " + item.missing())
		}
	}
	return err
}
