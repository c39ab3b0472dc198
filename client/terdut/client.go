// Package terdut is a client for the REST API of a Terdut server. It knows nothing of Kubernetes,
// keeps no cache and repeats no request.
//
// Each route and its wire types are written down once, in the file of their resource, with how
// sure we are of them: confirmed, client or assumed. docs/terdut-api.md explains the grades.
package terdut

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// RequestTimeout is how long one request may take. A write of unknown outcome is taken to have
// either happened or failed once it has passed.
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
	// Observe, if set, is told of each request that was sent.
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

// The faults of a Config, for errors.Is.
var (
	ErrBadEndpoint = errors.New("the endpoint must be an http or https URL without a password or a query, such as https://terdut.example.com")
	ErrBadAPIKey   = errors.New("the API key is empty, or has a line break or another control character inside it, as it does when saved as UTF-16 instead of UTF-8")
	ErrBadCA       = errors.New("the CA holds no certificate in PEM form, or one that cannot be read")
)

// Client talks to one server, with at most 8 requests in flight. It is safe for concurrent use.
type Client struct {
	endpoint string
	key      string
	http     *http.Client
	observe  func(Call)
	inspect  func([]byte, reflect.Type)
	throttle throttle

	slots gate
	// slotForHealth hands a slot straight to a health probe that waits for one.
	slotForHealth chan struct{}
	// large admits the one large reply that the client may be reading.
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
	roots, err := trust(config.CAPEM)
	if err != nil {
		return nil, err
	}
	return &Client{
		endpoint:      endpoint,
		key:           key,
		observe:       config.Observe,
		inspect:       config.Inspect,
		slots:         make(gate, maxInFlight),
		slotForHealth: make(chan struct{}),
		large:         make(gate, 1),
		http: &http.Client{
			// A redirect would turn a write into a GET, or carry the key to a login page.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
				TLSHandshakeTimeout: RequestTimeout,
				MaxIdleConnsPerHost: maxInFlight,
				IdleConnTimeout:     30 * time.Second,
			},
		},
	}, nil
}

const byteOrderMark = "\ufeff"

// NormalizeEndpoint gives the one spelling that all spellings of a server's URL share.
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

// trust gives the system's roots with the extra ones added. Nil stands for the system's alone.
func trust(extra []byte) (*x509.CertPool, error) {
	if len(extra) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	text, _, err := transform.String(textunicode.BOMOverride(transform.Nop), string(extra))
	if err != nil {
		return nil, ErrBadCA
	}
	// Joining files can leave a byte-order mark, or no newline, before a certificate.
	text = strings.NewReplacer(byteOrderMark, "", "-----BEGIN", "\n-----BEGIN").Replace(text)
	read := 0
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" {
			roots.AddCert(certificate)
			read++
		}
	}
	// pem passes over what it cannot read, so the BEGIN and END lines are counted. Without their
	// NULs, those of a part in another encoding count too.
	lines := strings.Count(strings.ReplaceAll(string(extra), "\x00", ""), "CERTIFICATE-----")
	if read == 0 || lines != 2*read {
		return nil, ErrBadCA
	}
	return roots, nil
}
