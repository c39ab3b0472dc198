package terdut

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Kind says what a failed request means.
type Kind int

const (
	// Unreachable is a request that got no reply.
	Unreachable Kind = iota + 1
	// Unauthorized is a key that is not accepted: a 401, or a proxy's 403.
	Unauthorized
	// Forbidden is Terdut's own 403: the key is good, but its rights are limited.
	Forbidden
	// NotFound is Terdut's own 404, which says that the resource does not exist.
	NotFound
	// Absent is any other 404, or a 405: the server lacks the route, or a proxy answered.
	Absent
	// Taken is a 409.
	Taken
	// Rejected is any other 4xx: Terdut does not accept what was sent.
	Rejected
	// Failed is a 5xx, a 408 or a 429. A later attempt may succeed.
	Failed
	// Malformed is a redirect, or a success whose body is not what the route gives.
	Malformed
)

// Error is a failed request. Its text holds no key. The same cause always gives the same text, so that a status which
// shows the error is not rewritten at every attempt.
type Error struct {
	Kind   Kind
	Method string
	// Route is the pattern, such as /api/teams/{team}.
	Route string
	// Status is the HTTP status of a refusal. It is 0 if there was no reply, or if the reply was a success.
	Status int
	// Detail is the cause, in the server's words where it gave some.
	Detail string
	// FromProxy is set if a proxy, and not Terdut, answered 401, 403 or 407. Another API key would not help then.
	FromProxy bool
	// RetryAt is set when the server asked for a pause. Until then the client sends nothing.
	RetryAt time.Time
	// MayHaveApplied is set if Terdut may have applied the write, or may still apply it within RequestTimeout.
	MayHaveApplied bool
}

func (e *Error) Error() string {
	text := e.Method + " " + e.Route
	if e.Status != 0 {
		text += strings.TrimRight(fmt.Sprintf(" answered %d %s", e.Status, http.StatusText(e.Status)), " ")
	}
	if e.Detail != "" {
		text += ": " + e.Detail
	}
	return text
}

// KindOf gives the kind of the *Error in err's chain, or 0 if there is none.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return 0
}

// fail makes every Error, so it is the one place that keeps secrets out of them. It redacts the detail before it
// shortens it, since shortening first could leave half a key.
func (r request) fail(kind Kind, status int, detail string) *Error {
	definite := r.method == http.MethodGet || status/100 == 3 || status/100 == 4
	return &Error{Kind: kind, Method: r.method, Route: r.route, Status: status, Detail: printable(r.redact(detail)), MayHaveApplied: !definite}
}

// redact replaces the request's secrets in a text. It also finds a secret that net/http has quoted, or that net/url has
// put in lower case.
func (r request) redact(text string) string {
	secrets := slices.AppendSeq(append([]string{r.key}, r.secrets...), maps.Values(r.headers))
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) }) // One secret may contain another.
	var pairs []string
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		quoted := strconv.Quote(secret)
		for _, form := range []string{quoted[1 : len(quoted)-1], secret, strings.ToLower(secret)} {
			pairs = append(pairs, form, "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (r request) tooLarge(limit int) *Error {
	return r.fail(Malformed, 0, fmt.Sprintf("the reply is larger than %d MiB", limit>>20))
}

func (r request) unsent(err error) *Error {
	failure := r.fail(Unreachable, 0, steadyCause(err))
	failure.MayHaveApplied = false
	return failure
}

func (r request) unanswered(err error) *Error {
	op, isNetwork := errors.AsType[*net.OpError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if badCertificate || isNetwork && (op.Op == "dial" || op.Op == "proxyconnect") {
		return r.unsent(err)
	}
	return r.fail(Unreachable, 0, steadyCause(err))
}

// steadyCause describes a transport error without its URL. It also leaves out ports and times, which would change the
// message at every attempt.
func steadyCause(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return "cannot resolve " + dns.Name
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "the server's certificate has expired or is not yet valid"
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "no reply within " + RequestTimeout.String()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection closed before the reply was complete"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

func (r request) malformed(body []byte, want string, err error) *Error {
	detail := "the reply is not " + want
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		detail = "the reply's field " + mistyped.Field + " has another type than expected"
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		detail = "the reply holds a time that is not in RFC 3339 form"
	}
	if isWebPage(body) {
		detail = "the reply is a web page, perhaps a proxy's login page"
	}
	return r.fail(Malformed, 0, detail)
}

func isWebPage(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, byteOrderMark+" \t\r\n"), []byte("<"))
}

func (r request) refused(got reply) *Error {
	var own struct {
		Error string `json:"error"`
	}
	fromTerdut := json.Unmarshal(got.body, &own) == nil && own.Error != ""

	words := own.Error
	if got.status/100 == 3 {
		words = "redirects are not followed" + redirectTarget(got.header)
	}
	failure := r.fail(kindOfStatus(got.status, fromTerdut), got.status, words)

	// Terdut asks for no key on its health route, so a refusal there comes from a proxy.
	switch got.status {
	case http.StatusUnauthorized:
		failure.FromProxy = r.route == routeHealth || isWebPage(got.body)
	case http.StatusForbidden:
		failure.FromProxy = r.route == routeHealth || !fromTerdut
	case http.StatusProxyAuthRequired:
		failure.FromProxy = true
	}
	return failure
}

func kindOfStatus(status int, fromTerdut bool) Kind {
	switch {
	case status == http.StatusForbidden && fromTerdut:
		return Forbidden
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusProxyAuthRequired:
		return Unauthorized
	case status == http.StatusNotFound && fromTerdut:
		return NotFound
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return Absent
	case status == http.StatusConflict:
		return Taken
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return Failed
	case status >= http.StatusBadRequest:
		return Rejected
	default:
		return Malformed
	}
}

// redirectTarget names only the host, since a login URL carries tokens that change.
func redirectTarget(header http.Header) string {
	target, err := url.Parse(header.Get("Location"))
	if err != nil || target.Host == "" {
		return ""
	}
	return " (this one leads to " + target.Scheme + "://" + target.Host + ")"
}

// printable makes a server's text fit for one line of a log or a status.
func printable(text string) string {
	const longest = 300
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text))
	if len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return strings.TrimSpace(string(runes))
}
