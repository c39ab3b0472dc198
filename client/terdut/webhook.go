package terdut

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ErrBadWebhook says that a webhook's URL is malformed. Test for it with errors.Is.
var ErrBadWebhook = errors.New("the webhook must be a whole http or https URL, such as https://terdut.example.com/api/integrations/KEY/alertmanager")

// Webhook sends alerts as Alertmanager does. Its URL is a credential, so no error repeats any part of it.
type Webhook struct {
	client  *Client
	request request
	host    string
}

// Webhook gives a sender for a webhook's URL. Any host and path are accepted, since the webhook's route is only
// assumed. The API key is never sent to the webhook.
func (c *Client) Webhook(webhookURL string) (*Webhook, error) {
	webhookURL = strings.TrimSpace(strings.TrimPrefix(webhookURL, byteOrderMark))
	u, err := url.Parse(webhookURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, ErrBadWebhook // url's own error would repeat the URL.
	}
	r := c.newRequest(http.MethodPost, routeWebhook)
	r.webhook, r.secrets = webhookURL, []string{webhookURL, WebhookKey(webhookURL)}

	// Any part of the URL may be the key, unless it is a word of the route or too short to be a key.
	const shortestKey = 6
	password, _ := u.User.Password()
	parts := strings.Join([]string{u.Path, u.EscapedPath(), u.RawQuery, u.User.Username(), password}, "/")
	for part := range strings.FieldsFuncSeq(parts, func(r rune) bool { return strings.ContainsRune("/&=", r) }) {
		if len(part) >= shortestKey && !strings.Contains(routeWebhook, part) {
			r.secrets = append(r.secrets, part)
		}
	}
	return &Webhook{c, r, u.Hostname()}, nil
}

// WebhookAlert is an alert that is alone in its group.
type WebhookAlert struct {
	GroupKey    string
	GroupLabels map[string]string
	Fingerprint string
	Labels      map[string]string
	Annotations map[string]string
	StartsAt    time.Time
	// EndsAt is zero while the alert is firing.
	EndsAt time.Time
}

// Send posts the alert in version 4 of Alertmanager's webhook body.
func (w *Webhook) Send(ctx context.Context, alert WebhookAlert) error {
	type item struct {
		Status      string            `json:"status"`
		Fingerprint string            `json:"fingerprint"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
		StartsAt    time.Time         `json:"startsAt"`
		EndsAt      time.Time         `json:"endsAt"`
	}
	status := "resolved"
	if alert.EndsAt.IsZero() {
		status = "firing"
	}
	r := w.request
	r.secrets = append(slices.Clone(r.secrets), w.host)
	got, err := w.client.send(ctx, withBody(r, struct {
		Version           string            `json:"version"`
		Receiver          string            `json:"receiver"`
		Status            string            `json:"status"`
		GroupKey          string            `json:"groupKey"`
		GroupLabels       map[string]string `json:"groupLabels"`
		CommonLabels      map[string]string `json:"commonLabels"`
		CommonAnnotations map[string]string `json:"commonAnnotations"`
		Alerts            []item            `json:"alerts"`
	}{
		"4", "terdut-operator", status, alert.GroupKey, alert.GroupLabels, alert.Labels, alert.Annotations,
		[]item{{status, alert.Fingerprint, alert.Labels, alert.Annotations, alert.StartsAt, alert.EndsAt}},
	}))
	if err == nil && isWebPage(got.body) { // A login page is refused. Plain text passes, as in Alertmanager.
		return r.malformed(got.body, "Terdut's", nil)
	}
	return err
}

var urlInText = regexp.MustCompile(`(?i)(https?://)(?:[^\s"/]*@)?([^\s"/?]*)[^\s"]*`)

// Printable makes Terdut's text fit for one line of a terminal, without the API key or a proxy's headers. It shortens
// each URL to its host, because the path of an ntfy URL is a person's topic.
func (c *Client) Printable(text string) string { return c.newRequest("", "").printable(text) }

// Printable is like Client.Printable, and also leaves out the webhook's key.
func (w *Webhook) Printable(text string) string { return w.request.printable(text) }

func (r request) printable(text string) string {
	return printable(urlInText.ReplaceAllString(r.redact(text), "$1$2"))
}
