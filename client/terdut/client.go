// Package terdut is a client for the REST API of a Terdut server. It knows nothing of Kubernetes,
// keeps no cache, and repeats no request unless Config.Patient is set.
//
// Each route and its wire types are written down once, in the file of their resource, with how
// sure we are of them: confirmed, client or assumed. docs/terdut-api.md explains the grades.
package terdut

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"
)

// RequestTimeout is how long one request may take. If a write gets no reply, the operator assumes that after this
// time the write has either been applied or never will be.
const RequestTimeout = 10 * time.Second

const maxInFlight = 8

// Config says how to reach a server.
type Config struct {
	// Endpoint is the server's URL. It may have a path prefix or a trailing slash.
	Endpoint string
	// APIKey is sent as a bearer token, without any space around it.
	APIKey string
	// CAPEM holds certificates to trust beside the system's, as UTF-8 or UTF-16.
	CAPEM []byte
	// CertPEM and KeyPEM are a client certificate and its private key, as UTF-8 or UTF-16.
	CertPEM, KeyPEM []byte
	// Headers are sent with every request, except to a webhook. Their values are as secret as the API key.
	Headers map[string]string
	// WebhookEndpoint is where Alertmanager reaches the server; by default Endpoint.
	WebhookEndpoint string
	// Transport, if set, carries the requests in place of the network. The certificates are then not used.
	Transport http.RoundTripper
	// Patient is for commands, which can afford to wait. It changes two things. If the server refuses a request and asks
	// for a short pause, the client waits and sends the request again. And cancelling a context does not cancel a write
	// that has been sent, since that write could still be applied after the command has cleaned up.
	Patient bool
	// Observe, if set, is called after each request.
	Observe func(Call)
	// Inspect, if set, is shown each reply that is about to be decoded, and the wire type that it
	// should fit. The body may hold secrets.
	Inspect func(body []byte, wire reflect.Type)
}

// Call is one finished request. It holds no id and no key.
type Call struct {
	Method string
	// Route is the pattern, such as /api/teams/{team}.
	Route string
	// Status is 0 when there was no reply.
	Status   int
	Duration time.Duration
}

// New returns these errors for a Config that is wrong. Test for them with errors.Is.
var (
	ErrBadEndpoint        = errors.New("the endpoint must be an http or https URL without a password or a query, such as https://terdut.example.com")
	ErrBadAPIKey          = errors.New("the API key is empty, or has a line break or another control character inside it, as it does when saved as UTF-16 instead of UTF-8")
	ErrBadCert            = errors.New("the client certificate and its key are not a pair in PEM form")
	ErrBadHeader          = errors.New("a header cannot be sent")
	ErrBadWebhookEndpoint = errors.New("the webhooks' endpoint must be an http or https URL without a password or a query")
	ErrBadCA              = errors.New("the CA holds no certificate in PEM form, or one that cannot be read")
)

// Client talks to one server, with at most 8 requests in flight. It is safe for concurrent use.
type Client struct {
	endpoint        string
	webhookEndpoint string
	key             string
	headers         map[string]string
	http            *http.Client
	observe         func(Call)
	inspect         func([]byte, reflect.Type)
	throttle        throttle
	patient         bool

	slots gate
	// slotForHealth lets a finished request pass its slot to a waiting health probe, ahead of the other requests.
	slotForHealth chan struct{}
	// large lets the client read only one large reply at a time.
	large gate
}

// New checks the config and makes a client. It sends nothing.
func New(config Config) (*Client, error) {
	endpoint, err := NormalizeEndpoint(config.Endpoint)
	if err != nil {
		return nil, err
	}
	key := strings.TrimSpace(strings.TrimPrefix(config.APIKey, byteOrderMark))
	if key == "" || !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl) {
		return nil, ErrBadAPIKey
	}
	webhookEndpoint, err := NormalizeEndpoint(cmp.Or(config.WebhookEndpoint, endpoint))
	if err != nil {
		return nil, ErrBadWebhookEndpoint
	}
	tlsConfig, err := newTLSConfig(config)
	if err != nil {
		return nil, err
	}
	if err := checkHeaders(config.Headers); err != nil {
		return nil, err
	}
	return &Client{
		endpoint:        endpoint,
		webhookEndpoint: webhookEndpoint,
		key:             key,
		headers:         maps.Clone(config.Headers),
		patient:         config.Patient,
		observe:         config.Observe,
		inspect:         config.Inspect,
		slots:           make(gate, maxInFlight),
		slotForHealth:   make(chan struct{}),
		large:           make(gate, 1),
		http: &http.Client{
			// A redirect would turn a write into a GET, or carry the key to a login page.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: cmp.Or[http.RoundTripper](config.Transport, &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				TLSClientConfig:     tlsConfig,
				TLSHandshakeTimeout: RequestTimeout,
				MaxIdleConnsPerHost: maxInFlight,
				IdleConnTimeout:     30 * time.Second,
			}),
		},
	}, nil
}

const byteOrderMark = "\ufeff"

// NormalizeEndpoint gives a server's URL in a standard form, so that two spellings of the same URL compare as equal.
func NormalizeEndpoint(endpoint string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil {
		return "", ErrBadEndpoint // url's own error would repeat a password.
	}
	defaultPort, known := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	if !known || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", ErrBadEndpoint
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
	return u.Scheme + "://" + host + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// Endpoint gives the server's URL, as NormalizeEndpoint spells it.
func (c *Client) Endpoint() string { return c.endpoint }

const (
	maxHeaders     = 32
	maxHeaderBytes = 8 << 10
)

// checkHeaders refuses headers that cannot be sent. Its error never shows a value, which may be a secret.
func checkHeaders(headers map[string]string) error {
	if len(headers) > maxHeaders {
		return fmt.Errorf("%w: there are more than %d", ErrBadHeader, maxHeaders)
	}
	own := []string{"Authorization", "Host", "Accept-Encoding", "Connection", "Content-Length", "Content-Type", "Transfer-Encoding"}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := headers[name]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return fmt.Errorf("%w: a name has a space or another character that HTTP does not allow", ErrBadHeader)
		case slices.Contains(own, http.CanonicalHeaderKey(name)):
			return fmt.Errorf("%w: %s is the operator's own", ErrBadHeader, name)
		case !httpguts.ValidHeaderFieldValue(value) || len(value) > maxHeaderBytes:
			return fmt.Errorf("%w: the value of %s has a line break or another control character, or is longer than %d KiB", ErrBadHeader, name, maxHeaderBytes>>10)
		}
	}
	return nil
}
