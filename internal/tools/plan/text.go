package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
	"github.com/terdut-operator/terdut-operator/internal/tools/shifts"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

var (
	actionSigns = map[Action]string{Delete: "-", Orphan: "<", Adopt: ">", Update: "~", Create: "+"}
	noteSigns   = map[NoteKind]string{Alarm: "!", Later: "~", Unmanaged: "?", Fact: "="}
)

// row is one line under a team.
type row struct{ sign, subject, detail string }

// Text gives the plan for a terminal.
func (r *Report) Text() string {
	return paragraphs(r.headline(), r.changes("  "), r.findings(), r.howToAllow(), r.footnotes())
}

// Markdown gives the plan for a pull request. All that users wrote is inside a code block that it cannot end.
func (r *Report) Markdown() string {
	return paragraphs("**On-call plan:** "+r.headline(),
		fenced("diff", paragraphs(r.changes(""), r.findings(), r.footnotes())), fenced("text", r.howToAllow()))
}

// paragraphs puts an empty line between the texts that are not empty. Each text ends in a line break.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func fenced(language, text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + text + fence + "\n"
}

func (r *Report) changes(indent string) string {
	var text strings.Builder
	rows := r.rows()
	for _, place := range slices.SortedFunc(maps.Keys(rows), Place.compare) {
		fmt.Fprintln(&text, printable.Line(heading(place)))
		columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
		for _, row := range rows[place] {
			fmt.Fprintf(columns, "%s%-3s %s", indent, row.sign, printable.Line(row.subject))
			if row.detail != "" {
				fmt.Fprint(columns, "\t", printable.Line(row.detail))
			}
			fmt.Fprintln(columns)
		}
		_ = columns.Flush() // Writing to memory cannot fail.
	}
	return text.String()
}

var findingLabels = map[FindingKind]string{
	Loss: "loss", PossibleLoss: "possible loss", Failure: "error", Refusal: "error",
}

// findings has a line for each finding, with its id, and then one for each warning.
func (r *Report) findings() string {
	var text strings.Builder
	for _, finding := range r.Blocking {
		fmt.Fprintf(&text, "%s: %s [%s]\n", findingLabels[finding.Kind], printable.Line(finding.Message), finding.ID)
	}
	for _, finding := range r.Allowed {
		fmt.Fprintf(&text, "allowed %s: %s [%s]\n", findingLabels[finding.Kind], printable.Line(finding.Message), finding.ID)
	}
	for _, problem := range r.Problems {
		if problem.Level == Warning {
			fmt.Fprintf(&text, "warning: %s\n", printable.Line(problem.String()))
		}
	}
	return text.String()
}

// howToAllow has the lines that allow the blocking findings, ready to paste.
func (r *Report) howToAllow() string {
	var ids []string
	listed := sets.New[string]()
	var text strings.Builder
	for _, finding := range r.Blocking {
		if finding.Kind != Refusal && !listed.Has(finding.ID) {
			listed.Insert(finding.ID)
			ids = append(ids, finding.ID)
		}
	}
	if len(ids) > 0 {
		fmt.Fprintln(&text, "To allow what is meant, put its line in a commit message of the branch, which --base reads:")
		fmt.Fprintln(&text, "Plan-Allow: "+strings.Join(ids, "\nPlan-Allow: "))
		fmt.Fprintln(&text, "Or give its flag:")
		fmt.Fprintln(&text, "--allow "+strings.Join(ids, " --allow "))
	}
	if slices.ContainsFunc(r.Blocking, func(f Finding) bool { return f.Kind == Refusal }) {
		fmt.Fprintln(&text, "A manifest that the API server would refuse cannot be allowed.")
	}
	if r.Blocked() && len(r.unmatched) > 0 {
		fmt.Fprintf(&text, "Allowed, but not found in this plan: %s.\n", printable.Line(converge.Enumerate(r.unmatched)))
	}
	return text.String()
}

func (r *Report) footnotes() (text string) {
	if len(r.Assumed) > 0 {
		text = "Assumed to exist elsewhere: " + printable.Line(strings.Join(r.Assumed, "; ")) + ".\n"
	}
	return text + "Not checked: " + printable.Line(strings.Join(r.NotChecked, "; ")) + ".\n"
}

func heading(place Place) string {
	switch {
	case place.Team == "":
		return strings.TrimSpace("server " + place.Server)
	case place.Server == "":
		return "team " + place.Team
	default:
		return "team " + place.Team + " on server " + place.Server
	}
}

func (r *Report) rows() map[Place][]row {
	rows, replacements := map[Place][]row{}, map[*Change]bool{}
	for _, c := range r.Changes {
		line := row{actionSigns[c.Action], string(c.Resource) + " " + c.Name, c.Detail}
		if c.Resource == Ladder {
			line.subject = string(Ladder)
		}
		if next := c.replacement; next != nil && next.Place == c.Place {
			line.sign, line.subject, replacements[next] = "-/+", line.subject+" -> "+next.Name, true
			also := differences(Switch, held{name: next.Name, settings: c.held.settings}, next.held)
			if also != "" && !child.IsGenerated(next.manager) {
				line.detail += "; " + also
			}
		}
		if !replacements[c] {
			rows[c.Place] = append(rows[c.Place], line)
		}
	}

	days := map[Place][]shifts.Change{}
	for _, day := range r.Days {
		if day.beyondHorizon && day.Now == "" {
			day.Now = "open until it is within the horizon"
		}
		days[day.Place] = append(days[day.Place], shifts.Change{Date: day.Date, Was: day.Was, Now: day.Now})
	}
	for place, changes := range days {
		for first, last := range shifts.Ranges(changes) {
			line := row{"~", "on call " + span(first.Date, last.Date), orNobody(first.Was) + " -> " + orNobody(first.Now)}
			if first.Was == "" {
				line.sign, line.detail = "+", first.Now
			} else if first.Now == "" {
				line.sign = "-"
			}
			rows[place] = append(rows[place], line)
		}
	}
	for _, edit := range r.Edits {
		line := row{"~", edit.Object, fmt.Sprintf("%s: %s -> %s", edit.Field, edit.Was, edit.Now)}
		if edit.Field == wholeSpec && edit.Was == show("", nil) {
			line.sign, line.detail = "+", edit.Now
		} else if edit.Field == wholeSpec {
			line.sign, line.detail = "-", edit.Was
		}
		rows[edit.Place] = append(rows[edit.Place], line)
	}
	for _, note := range r.Notes {
		rows[note.Place] = append(rows[note.Place], row{sign: noteSigns[note.Kind], subject: note.Message})
	}
	for _, lines := range rows {
		slices.SortStableFunc(lines, func(a, b row) int { return cmp.Compare(a.rank(), b.rank()) })
	}
	return rows
}

// rank puts the deletions and the alarms of a team before its other rows.
func (r row) rank() int {
	if r.sign[0] == '-' || r.sign == "!" {
		return 0
	}
	return 1
}

func orNobody(username string) string { return cmp.Or(username, "nobody") }

// span gives a range of days, with the year once where that is enough.
func span(from, to string) string {
	if from == to {
		return from
	}
	year, _, _ := strings.Cut(from, "-")
	return from + " to " + strings.TrimPrefix(to, year+"-")
}
