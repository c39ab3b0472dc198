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

// Alertmanager is the one route of Alertmanager's API that takes and lists alerts. It is sent none of Terdut's
// credentials.
type Alertmanager struct{ alerts *url.URL }

// NewAlertmanager takes the base URL, which may have a path prefix, and a user and a password for basic authentication.
func NewAlertmanager(baseURL string) (*Alertmanager, error) {
	u, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("must be an http or https URL, such as http://localhost:9093") // url's own error would repeat a password.
	}
	return &Alertmanager{u.JoinPath("api/v2/alerts")}, nil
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

// routingOf gives the zero routing for an alert that Alertmanager does not hold.
func (a *Alertmanager) routingOf(ctx context.Context, alertname string) (routing, error) {
	body, err := a.send(ctx, http.MethodGet, url.Values{"filter": {fmt.Sprintf("alertname=%q", alertname)}}, nil)
	if err != nil {
		return routing{}, err
	}
	var alerts []routing
	if json.Unmarshal(body, &alerts) != nil {
		return routing{}, &alertmanagerError{cause: "its reply is no list of alerts; give its base URL, past any login page"}
	}
	if len(alerts) == 0 {
		return routing{}, nil
	}
	return alerts[0], nil
}

// post has the alert fire until endsAt, and replaces an earlier post of it.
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
	// A post that is cut short could still land after the cleanup.
	_, err = a.send(context.WithoutCancel(ctx), http.MethodPost, nil, body)
	return err
}

func (a *Alertmanager) send(ctx context.Context, method string, query url.Values, body []byte) ([]byte, error) {
	const maxReply = 1 << 20
	target := *a.alerts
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
		return nil, &alertmanagerError{cause: errors.Unwrap(err).Error(), mayPass: true} // The wrapper has the URL.
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, &alertmanagerError{cause: err.Error(), mayPass: true}
	}
	if response.StatusCode != http.StatusOK {
		cause := fmt.Sprintf("%s /api/v2/alerts answered %d %s", method, response.StatusCode, http.StatusText(response.StatusCode))
		if response.StatusCode == http.StatusBadRequest {
			cause += fmt.Sprintf(": %.300q", bytes.TrimSpace(reply)) // It names the label that was refused.
		}
		return nil, &alertmanagerError{cause: cause, mayPass: response.StatusCode >= http.StatusInternalServerError}
	}
	return reply, nil
}

type alertmanagerError struct {
	cause string
	// mayPass is set unless the request was refused. Such a post may also have arrived.
	mayPass bool
}

func (e *alertmanagerError) Error() string { return "Alertmanager: " + e.cause }

func alertmanagerMayPass(err error) bool {
	failure, ok := errors.AsType[*alertmanagerError](err)
	return ok && failure.mayPass
}
