package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/terdut-operator/terdut-operator/internal/tools/shifts"
	"github.com/terdut-operator/terdut-operator/service/child"
)

var (
	actionSigns = map[Action]string{Delete: "-", Orphan: "<", Adopt: ">", Update: "~", Create: "+"}
	noteSigns   = map[NoteKind]string{Alarm: "!", Later: "~", Unmanaged: "?", Fact: "="}
)

// row is one line under a team.
type row struct{ sign, subject, detail string }

// Text gives the plan for a terminal.
func (r *Report) Text() string {
	return r.body("  ") + r.summary() + "\n" + r.notChecked()
}

// Markdown gives the plan for a pull request. All that users wrote is inside a code block that it cannot end.
func (r *Report) Markdown() string {
	text, fence := r.body("")+r.notChecked(), "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fmt.Sprintf("**On-call plan:** %s\n\n%sdiff\n%s%[2]s\n", r.summary(), fence, text)
}

func (r *Report) body(indent string) string {
	var text strings.Builder
	rows := r.rows()
	for _, place := range slices.SortedFunc(maps.Keys(rows), Place.compare) {
		fmt.Fprintln(&text, printable(heading(place)))
		columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
		for _, row := range rows[place] {
			fmt.Fprintf(columns, "%s%-3s %s", indent, row.sign, printable(row.subject))
			if row.detail != "" {
				fmt.Fprint(columns, "\t", printable(row.detail))
			}
			fmt.Fprintln(columns)
		}
		_ = columns.Flush() // Writing to memory cannot fail.
	}
	if len(rows) > 0 {
		fmt.Fprintln(&text)
	}
	for _, problem := range r.Problems {
		where := ""
		if problem.File != "" {
			where = fmt.Sprintf("%s: ", problem.Position)
		}
		fmt.Fprintf(&text, "%s: %s\n", problem.Level, printable(where+problem.Message))
	}
	return text.String()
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
			if also := differences(Switch, held{name: next.Name, settings: c.held.settings}, next.held); also != "" && !child.IsGenerated(next.manager) {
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
	for _, note := range r.Notes {
		rows[note.Place] = append(rows[note.Place], row{sign: noteSigns[note.Kind], subject: note.Message})
	}
	for _, lines := range rows {
		slices.SortStableFunc(lines, func(a, b row) int { return cmp.Compare(isGain(a), isGain(b)) })
	}
	return rows
}

func isGain(r row) int {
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

// summary holds none of the users' text.
func (r *Report) summary() string {
	actions, changed, rotations := map[Action]int{}, map[Place]bool{}, map[Place]bool{}
	for _, c := range r.Changes {
		actions[c.Action]++
		changed[c.Place] = true
	}
	for _, day := range r.Days {
		changed[day.Place], rotations[day.Place] = true, true
	}
	for _, note := range r.Notes {
		if note.Kind == Later {
			rotations[note.Place] = true
		}
		if note.Kind == Later || note.Kind == Alarm {
			changed[note.Place] = true
		}
	}

	summary := fmt.Sprintf("%d to add, %d to change, %d to delete", actions[Create], actions[Update]+len(rotations), actions[Delete])
	for _, action := range []Action{Adopt, Orphan} {
		if actions[action] > 0 {
			summary += fmt.Sprintf(", %d to %s", actions[action], action)
		}
	}
	switch {
	case len(changed) > 0, r.Errors() > 0:
	case r.partial:
		summary = "Nothing changes in what could be checked"
	default:
		summary = "No changes"
	}
	if errors := r.Errors(); errors > 0 {
		summary += "; " + counted(errors, "error")
	}
	if warnings := len(r.Problems) - r.Errors(); warnings > 0 {
		summary += "; " + counted(warnings, "warning")
	}
	if unchanged := count(slices.Collect(maps.Keys(r.teams)), func(team Place) bool { return !changed[team] }); unchanged > 0 && !r.partial {
		summary += ". " + counted(unchanged, "team") + " unchanged"
	}
	return summary + "."
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func (r *Report) notChecked() string {
	return "Not checked: " + printable(strings.Join(r.NotChecked, "; ")) + ".\n"
}

// printable escapes what a terminal would act on, and what would start a new line.
func printable(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return escaped.String()
}
