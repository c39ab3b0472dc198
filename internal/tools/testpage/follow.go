package testpage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// timeline is what has happened to the incident so far.
type timeline struct {
	*test
	deadline time.Time
	shown    map[int64]bool
	resolved bool
	// paged is everyone who got a page. failure is the reason for the first page that could not be sent.
	paged                   []string
	failure, acknowledgedBy string
}

// follow shows the incident's events until the outcome is known.
func (t *test) follow(ctx context.Context, deadline time.Time) error {
	l := &timeline{test: t, deadline: deadline, shown: map[int64]bool{}}
	if _, err := t.poll(ctx, &l.deadline, l.read); err != nil {
		return err
	}
	paged := "Terdut paged " + strings.Join(l.paged, ", ") + "."
	if len(l.paged) == 0 {
		paged = "Terdut recorded no page."
	}
	if slices.Contains(l.paged, fallbackTopic) {
		paged += " Nobody can acknowledge from the fallback topic."
	}
	switch {
	case l.acknowledgedBy != "":
		t.conclude(Acknowledged, "%s The incident was acknowledged by %s.", paged, l.acknowledgedBy)
	case len(l.paged) > 0 && t.WaitAck == 0:
		t.conclude(Paged, "%s", paged)
	case len(l.paged) == 0 && l.failure != "":
		t.conclude(PageFailed, "Terdut %s", l.failure)
	case l.resolved && len(l.paged) == 0:
		t.conclude(NobodyPaged, "%s Something else resolved the incident first.", paged)
	case l.resolved:
		t.conclude(NotAcknowledged, "%s The incident was resolved without an acknowledgement.", paged)
	case len(l.paged) > 0:
		t.conclude(NotAcknowledged, "%s Nobody acknowledged within %s.", paged, t.WaitAck)
	default:
		t.conclude(NobodyPaged, "Terdut recorded no page within %s. Check that someone is on call today and has an ntfy topic. "+
			"A longer --timeout may show a later level of the ladder, or ntfy's refusal.", t.Timeout)
	}
	return nil
}

func (l *timeline) read(ctx context.Context) (done bool, _ error) {
	events, err := l.client.Timeline(ctx, l.report.IncidentID)
	slices.SortFunc(events, func(a, b terdut.Event) int { return cmp.Compare(a.ID, b.ID) })
	for _, event := range events {
		if !l.shown[event.ID] {
			l.shown[event.ID] = true
			l.show(event)
		}
	}
	if len(l.paged) > 0 && l.WaitAck == 0 || len(l.paged) == 0 && l.failure != "" {
		return true, nil
	}
	return l.acknowledgedBy != "" || l.resolved, err
}

const fallbackTopic = "the fallback topic"

func (l *timeline) show(event terdut.Event) {
	kind, user, detail := l.printable(event.Type), l.printable(event.Username), l.printable(event.Detail)
	if user == "" && event.UserID != 0 {
		user = fmt.Sprintf("user %d", event.UserID)
	}
	text, target := strings.TrimSpace(kind+" "+user), cmp.Or(user, fallbackTopic)
	switch kind {
	case terdut.EventNotified:
		text = "paged " + target
		// Terdut also notifies people when an incident is resolved. That does not count as a page.
		if !strings.HasPrefix(detail, terdut.EventResolved) && !slices.Contains(l.paged, target) {
			l.paged = append(l.paged, target)
			if len(l.paged) == 1 {
				l.deadline = l.Clock.Now().Add(l.WaitAck)
			}
		}
	case terdut.EventNotifyFailed:
		text = "could not page " + target
		l.failure = cmp.Or(l.failure, text+": "+cmp.Or(detail, "no reason given"))
	case terdut.EventAcknowledged:
		l.acknowledgedBy = cmp.Or(user, "someone")
		text = "acknowledged by " + l.acknowledgedBy
	case terdut.EventResolved:
		l.resolved = true
	}
	if detail != "" {
		text += " (" + detail + ")"
	}
	l.step(kind, user, "%s", text)
}
