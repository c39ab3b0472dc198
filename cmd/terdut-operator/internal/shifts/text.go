package shifts

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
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
			fmt.Fprintf(w, "%s\t%s\t%s\t", shift.From, shift.To, printable(shift.Username))
			if local {
				const layout = "Mon 2006-01-02 15:04 MST"
				fmt.Fprintf(w, "%s\t%s\t", shift.Starts.Format(layout), shift.Ends.Format(layout))
			}
			fmt.Fprintln(w, printable(cmp.Or(shift.DecidedBy, "Terdut")))
		}
		fmt.Fprintln(w, "\nPERSON\tDAYS\tWEEKEND DAYS")
		for _, total := range s.People {
			fmt.Fprintf(w, "%s\t%d\t%d\n", printable(total.Username), total.Days, total.WeekendDays)
		}
	})
}

// ChangesText gives only the days that change hands, under a summary for each schedule.
func (r Report) ChangesText() string {
	return r.tables(func(w io.Writer, s Schedule) {
		if len(s.Changes) == 0 {
			fmt.Fprintf(w, "%s: none of %d day(s) changes hands\n", s, s.days)
			return
		}
		fmt.Fprintf(w, "%s: %d of %d day(s) change hands, the first on %s\n\nDATE\tWAS\tNOW\n", s, len(s.Changes), s.days, s.Changes[0].Date)
		for _, change := range s.Changes {
			fmt.Fprintf(w, "%s\t%s\t%s\n", change.Date, printable(cmp.Or(change.Was, "(nobody)")), printable(cmp.Or(change.Now, "(nobody)")))
		}
	})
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
	return text.String()
}

// printable escapes what a terminal would act on, and the backticks that could end a Markdown code block.
func printable(text string) string {
	quoted := strconv.Quote(text)
	return strings.NewReplacer(`\"`, `"`, "`", `\x60`).Replace(quoted[1 : len(quoted)-1])
}
