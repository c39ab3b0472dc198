package check

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// Report is the result of a check.
type Report struct {
	// Agrees is whether all that was tried works, and nothing was left behind.
	Agrees bool          `json:"agrees"`
	Routes []RouteResult `json:"routes"`
	Kinds  []KindResult  `json:"kinds"`
	// Left names the scratch objects that could not be deleted.
	Left []string `json:"left"`
}

// RouteResult is what one method on one route did.
type RouteResult struct {
	Method  string  `json:"method"`
	Route   string  `json:"route"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
}

// Outcome is how a route compares with what the operator expects.
type Outcome string

// The outcomes.
const (
	Works    Outcome = "works"
	Differs  Outcome = "differs"
	Refused  Outcome = "refused"
	Absent   Outcome = "absent"
	NotTried Outcome = "not tried"
)

// KindResult is what the routes mean for a kind.
type KindResult struct {
	Kind string `json:"kind"`
	// With is the spec field that the result is about, where a kind has more than one use.
	With   string  `json:"with,omitempty"`
	Works  Verdict `json:"works"`
	Advice string  `json:"advice,omitempty"`
}

// Verdict is whether a kind works on the server.
type Verdict string

// The verdicts.
const (
	Yes      Verdict = "yes"
	Probably Verdict = "probably"
	Partly   Verdict = "partly"
	No       Verdict = "no"
	Unknown  Verdict = "unknown"
)

// Text is the report for a person.
func (r *Report) Text() string {
	routes := []string{"METHOD\tROUTE\tRESULT\tDETAIL"}
	count := map[Outcome]int{}
	for _, route := range r.Routes {
		routes = append(routes, fmt.Sprintf("%s\t%s\t%s\t%s", route.Method, route.Route, route.Outcome, route.Detail))
		count[route.Outcome]++
	}
	kinds := []string{"KIND\tWORKS\tADVICE"}
	for _, kind := range r.Kinds {
		name := kind.Kind
		if kind.With != "" {
			name += " with " + kind.With
		}
		kinds = append(kinds, fmt.Sprintf("%s\t%s\t%s", name, kind.Works, kind.Advice))
	}

	text := table(routes) + "\n" + table(kinds) + fmt.Sprintf("\nRoutes: %d work, %d differ, %d refused, %d absent, %d not tried.\n",
		count[Works], count[Differs], count[Refused], count[Absent], count[NotTried])
	if len(r.Left) > 0 {
		text += "\nDelete by hand:\n  " + strings.Join(r.Left, "\n  ") + "\n"
	}
	return text
}

func table(rows []string) string {
	var aligned, trimmed strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(columns, strings.Join(rows, "\n")+"\n") // Writing to memory cannot fail.
	_ = columns.Flush()
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
