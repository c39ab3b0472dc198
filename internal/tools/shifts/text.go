package shifts

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

// Text gives each schedule's shifts and each person's total, with the local hand-overs if asked.
func (r Report) Text(local bool) string {
	return r.tables(func(w io.Writer, s Schedule) {
		fmt.Fprintf(w, "%s: %d day(s)\n\nFROM\tTO\tON CALL\t", s, s.days)
		if local {
			fmt.Fprint(w, "STARTS\tENDS\t")
		}
		fmt.Fprintln(w, "DECIDED BY")
		for _, shift := range s.Shifts {
			fmt.Fprintf(w, "%s\t%s\t%s\t", shift.From, shift.To, printable.Line(shift.Username))
			if local {
				const layout = "Mon 2006-01-02 15:04 MST"
				fmt.Fprintf(w, "%s\t%s\t", shift.Starts.Format(layout), shift.Ends.Format(layout))
			}
			fmt.Fprintln(w, printable.Line(cmp.Or(shift.DecidedBy, "Terdut")))
		}
		fmt.Fprintln(w, "\nPERSON\tDAYS\tWEEKEND DAYS")
		for _, total := range s.People {
			fmt.Fprintf(w, "%s\t%d\t%d\n", printable.Line(total.Username), total.Days, total.WeekendDays)
		}
	})
}

// ChangesText gives only the days that change hands, as ranges, under a summary for each schedule that has any.
func (r Report) ChangesText() string {
	changed := Report{slices.DeleteFunc(slices.Clone(r.Schedules), func(s Schedule) bool { return len(s.Changes) == 0 })}
	if len(changed.Schedules) == 0 {
		return "No day changes hands\n"
	}
	return changed.tables(func(w io.Writer, s Schedule) {
		fmt.Fprintf(w, "%s: %d of %d day(s) change hands, the first on %s\n\nFROM\tTO\tWAS\tNOW\n",
			s, len(s.Changes), s.days, s.Changes[0].Date)
		for first, last := range Ranges(s.Changes) {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", first.Date, last.Date,
				printable.Line(cmp.Or(first.Was, "(nobody)")), printable.Line(cmp.Or(first.Now, "(nobody)")))
		}
	})
}

// Ranges gives the first and the last of each run of days that go from one person to one other.
func Ranges(changes []Change) iter.Seq2[Change, Change] {
	return func(yield func(first, last Change) bool) {
		first := 0
		for i, change := range changes {
			day, _ := time.Parse(time.DateOnly, change.Date) // We wrote it.
			next := Change{Date: date(day.AddDate(0, 0, 1)), Was: change.Was, Now: change.Now}
			if i+1 < len(changes) && changes[i+1] == next {
				continue
			}
			if !yield(changes[first], change) {
				return
			}
			first = i + 1
		}
	}
}

func (r Report) tables(write func(io.Writer, Schedule)) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, s := range r.Schedules {
		if i > 0 {
			fmt.Fprintln(columns)
		}
		write(columns, s)
	}
	_ = columns.Flush() // Writing to memory cannot fail.
	// A name with backticks could end the Markdown code block that the text is pasted into.
	return strings.ReplaceAll(text.String(), "`", `\x60`)
}
