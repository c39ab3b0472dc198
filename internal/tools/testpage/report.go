package testpage

import (
	"fmt"
	"strings"
	"time"
)

// Report is the result of a test page.
type Report struct {
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	// Receivers are where Alertmanager routed the alert, and Teams where it then arrived.
	Receivers []string `json:"receivers,omitempty"`
	Teams     []Team   `json:"teams,omitempty"`
	// IncidentID is that of the last incident that was followed, or 0.
	IncidentID  int64        `json:"incident_id,omitempty"`
	Steps       []Step       `json:"steps"`
	Assumptions []Assumption `json:"assumptions,omitempty"`
	// Left names what could not be resolved or deleted.
	Left []string `json:"left"`
}

// Team is a team in Terdut. It has no name if the API key cannot list it.
type Team struct {
	ID   int64  `json:"id"`
	Name string `json:"name,omitempty"`
}

// Outcome is how far the page got.
type Outcome string

// The outcomes. The first two are successes.
const (
	Paged           Outcome = "paged"
	Acknowledged    Outcome = "acknowledged"
	PageFailed      Outcome = "page_failed"
	NobodyPaged     Outcome = "nobody_paged"
	NotAcknowledged Outcome = "not_acknowledged"
	Grouped         Outcome = "grouped"
	Unfinished      Outcome = "unfinished"
)

// Step is something that the test did, or an entry of the incident's timeline.
type Step struct {
	// Seconds is when it was seen, since the test began.
	Seconds float64 `json:"seconds"`
	Type    string  `json:"type"`
	User    string  `json:"user,omitempty"`
	Text    string  `json:"text"`
}

// Assumption is a behaviour of switches that the operator relies on.
type Assumption struct {
	Name   string `json:"name"`
	Text   string `json:"text"`
	Result Result `json:"result"`
}

// Result is what a run showed of an assumption.
type Result string

// The results.
const (
	Held    Result = "held"
	Failed  Result = "failed"
	Unknown Result = "unknown"
)

// Passed is whether the page arrived and nothing was left behind.
func (r *Report) Passed() bool {
	return (r.Outcome == Paged || r.Outcome == Acknowledged) && len(r.Left) == 0
}

// Text is the end of the report, for a person. It leaves out the steps, which were printed as they happened, and any
// error, which the command prints.
func (r *Report) Text() string {
	var text strings.Builder
	if len(r.Assumptions) > 0 {
		text.WriteString("\nAssumptions:\n")
	}
	for _, assumption := range r.Assumptions {
		fmt.Fprintf(&text, "  %-8s %s\n", assumption.Result, assumption.Text)
	}
	if r.Outcome != Unfinished {
		text.WriteString("\n" + r.Message + "\n")
	}
	if len(r.Left) > 0 {
		text.WriteString("\nResolve or delete by hand:\n  " + strings.Join(r.Left, "\n  ") + "\n")
	}
	return text.String()
}

func (t *test) elapsed() time.Duration { return t.Clock.Since(t.alert.StartsAt) }

func (t *test) step(kind, user, format string, args ...any) {
	step := Step{float64(t.elapsed().Milliseconds()) / 1000, kind, user, fmt.Sprintf(format, args...)}
	t.report.Steps = append(t.report.Steps, step)
	_, _ = fmt.Fprintf(t.Progress, "%6.1fs  %s\n", step.Seconds, step.Text) // A closed pipe must not stop the cleanup.
}

func (t *test) conclude(outcome Outcome, format string, args ...any) {
	t.report.Outcome, t.report.Message = outcome, fmt.Sprintf(format, args...)
}
