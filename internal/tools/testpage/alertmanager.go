package testpage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	routeAlerts = "/api/v2/alerts"
	routeStatus = "/api/v2/status"
)

// Alertmanager is a client for the alerts and the status of an Alertmanager. It sends none of Terdut's credentials.
type Alertmanager struct{ base *url.URL }

// NewAlertmanager takes the base URL, which may have a path prefix, and a user and a password for basic authentication.
func NewAlertmanager(baseURL string) (*Alertmanager, error) {
	u, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		// The error of url.Parse is left out, since it would repeat a password.
		return nil, errors.New("must be an http or https URL, such as http://localhost:9093")
	}
	return &Alertmanager{u}, nil
}

// routing is what Alertmanager does with an alert.
type routing struct {
	Receivers []struct {
		Name string `json:"name"`
	} `json:"receivers"`
	Status struct {
		SilencedBy  []string `json:"silencedBy"`
		InhibitedBy []string `json:"inhibitedBy"`
	} `json:"status"`
}

func (r routing) receivers() (names []string) {
	for _, receiver := range r.Receivers {
		names = append(names, receiver.Name)
	}
	return names
}

// isMuted says whether a silence or another alert keeps Alertmanager from sending the alert.
func (r routing) isMuted() bool { return len(r.Status.SilencedBy)+len(r.Status.InhibitedBy) > 0 }

// routingOf gives the zero routing for an alert that Alertmanager does not hold.
func (a *Alertmanager) routingOf(ctx context.Context, alertname string) (routing, error) {
	query := url.Values{"filter": {fmt.Sprintf("alertname=%q", alertname)}}
	body, err := a.send(ctx, http.MethodGet, routeAlerts, query, nil)
	if err != nil {
		return routing{}, err
	}
	var alerts []routing
	if json.Unmarshal(body, &alerts) != nil {
		const cause = "its reply is not a list of alerts; give its base URL, and make sure that no login page answers"
		return routing{}, &alertmanagerError{cause: cause}
	}
	if len(alerts) == 0 {
		return routing{}, nil
	}
	return alerts[0], nil
}

// post makes the alert fire until endsAt. Posting the same alert again replaces its end.
func (a *Alertmanager) post(ctx context.Context, alert terdut.WebhookAlert, endsAt time.Time) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	body, err := json.Marshal([]struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
		StartsAt    time.Time         `json:"startsAt"`
		EndsAt      time.Time         `json:"endsAt"`
	}{{alert.Labels, alert.Annotations, alert.StartsAt, endsAt}})
	if err != nil {
		return err
	}
	// Ctrl-C does not cancel the post, since a cancelled post could still arrive after the cleanup.
	_, err = a.send(context.WithoutCancel(ctx), http.MethodPost, routeAlerts, nil, body)
	return err
}

func (a *Alertmanager) send(ctx context.Context, method, route string, query url.Values, body []byte) ([]byte, error) {
	const maxReply = 32 << 20 // The status holds the whole configuration.
	target := a.base.JoinPath(route)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Timeout: terdut.RequestTimeout,
		// A redirect would turn the post into a GET, which succeeds.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		// The error is unwrapped, since its outer part repeats the URL.
		return nil, &alertmanagerError{cause: errors.Unwrap(err).Error(), mayPass: true}
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, &alertmanagerError{cause: err.Error(), mayPass: true}
	}
	if response.StatusCode != http.StatusOK {
		cause := fmt.Sprintf("%s %s answered %d %s", method, route, response.StatusCode, http.StatusText(response.StatusCode))
		if response.StatusCode == http.StatusBadRequest {
			cause += fmt.Sprintf(": %.300q", bytes.TrimSpace(reply)) // It names the label that was refused.
		}
		return nil, &alertmanagerError{cause: cause, mayPass: response.StatusCode >= http.StatusInternalServerError}
	}
	return reply, nil
}

type alertmanagerError struct {
	cause string
	// mayPass says that a retry may succeed, as after a timeout or a 503. A post that failed in this way may have arrived.
	mayPass bool
}

func (e *alertmanagerError) Error() string { return "Alertmanager: " + e.cause }

func alertmanagerMayPass(err error) bool {
	failure, ok := errors.AsType[*alertmanagerError](err)
	return ok && failure.mayPass
}
