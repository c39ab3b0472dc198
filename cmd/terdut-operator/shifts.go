package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/load"
	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
	"github.com/terdut-operator/terdut-operator/internal/tools/shifts"
)

// shiftsCommand holds the flags of shifts.
type shiftsCommand struct {
	server           connection
	options          shifts.Options
	files, against   []string
	team, from, zone string
	out              output
}

func newShiftsCommand() *cobra.Command {
	var c shiftsCommand
	cmd := &cobra.Command{
		Use:   "shifts (-f FILE | --team NAME)",
		Short: "Show who is on call, and what an edit of a schedule would move",
		Long: `Show the coming shifts of the TerdutSchedules in some files. This needs no cluster and no server.
Folders are read as plan reads them, so a folder with a kustomization needs kubectl.

With --team, show the shifts that Terdut holds instead, including swaps that people made there.
The API key is then taken from ` + apiKeyVariable + `.

Exit status:
  0  Someone is on call on every day that is shown.
  1  Nobody is on call on at least one day.
  2  The files or the server could not be read.`,
		Example: `  # The coming shifts, with the hand-overs in local time.
  terdut-operator shifts -f schedule.yaml --timezone Europe/Stockholm

  # The days that an edit takes from one person and gives to another.
  git show HEAD:schedule.yaml | terdut-operator shifts -f schedule.yaml --against -

  # One person's calendar, from what Terdut holds.
  terdut-operator shifts --endpoint https://terdut.example.com --team payments --user ada -o ics > ada.ics`,
		Args: noBarePaths,
		RunE: c.run,
	}
	c.server.addFlags(cmd)
	c.out.addFlag(cmd, "ics")
	flags := cmd.Flags()
	flags.StringVar(&c.team, "team", "", "the `name` in Terdut of the team to show")
	flags.StringArrayVarP(&c.files, "filename", "f", nil,
		"a `file` or directory of manifests, or - for standard input; may be repeated")
	flags.StringArrayVar(&c.against, "against", nil,
		"an older `file` or directory; show only the days that go to another person; may be repeated")
	flags.StringVar(&c.from, "from", "", "the first `date` (default: today in UTC)")
	flags.IntVar(&c.options.Days, "days", 0, "the `number` of days (default: the schedule's horizon)")
	flags.StringVar(&c.zone, "timezone", "", "show the hand-overs in this `zone`, such as Europe/Stockholm")
	flags.StringVar(&c.options.User, "user", "", "show only the shifts of the user with this `name`")
	for _, flag := range []string{"team", "from", "days", "timezone", "user"} {
		completeWith(cmd, flag)
	}
	cmd.MarkFlagsOneRequired("filename", "team")
	cmd.MarkFlagsMutuallyExclusive("team", "filename")
	cmd.MarkFlagsMutuallyExclusive("team", "against")
	cmd.MarkFlagsMutuallyExclusive("endpoint", "filename")
	return cmd
}

func (c *shiftsCommand) run(cmd *cobra.Command, _ []string) error {
	if err := c.parseFlags(cmd); err != nil {
		return err
	}
	report, err := c.report(cmd)
	if err != nil {
		return err
	}
	err = write(cmd.OutOrStdout(), c.out, report, c.text(report))
	for _, s := range report.Schedules {
		for _, note := range s.Notes {
			cmd.PrintErrf("%s: %s\n", s, note)
		}
		if len(s.Uncovered) > 0 {
			cmd.PrintErrf("%s: nobody is on call on %d day(s), the first on %s\n", s, len(s.Uncovered), s.Uncovered[0])
			err = cmp.Or(err, errReported)
		}
	}
	return err
}

func (c *shiftsCommand) text(report shifts.Report) string {
	switch {
	case c.out.format == "ics":
		return report.ICS(c.options.Now)
	case c.against != nil:
		return report.ChangesText()
	default:
		return report.Text(c.options.Zone != nil)
	}
}

func (c *shiftsCommand) parseFlags(cmd *cobra.Command) (err error) {
	c.options.Now = time.Now().UTC()
	if c.options.From, err = v1alpha1.Date(cmp.Or(c.from, c.options.Now.Format(time.DateOnly))).Parse(); err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	if c.zone != "" {
		if c.options.Zone, err = time.LoadLocation(c.zone); err != nil {
			return fmt.Errorf("--timezone: %w; give a name such as Europe/Stockholm", err)
		}
	}
	if cmd.Flags().Changed("days") && (c.options.Days < 1 || c.options.Days > shifts.MaxDays) {
		return fmt.Errorf("--days must be from 1 to %d, not %d", shifts.MaxDays, c.options.Days)
	}
	return nil
}

func (c *shiftsCommand) report(cmd *cobra.Command) (report shifts.Report, err error) {
	if c.files == nil {
		client, err := c.server.client()
		if err == nil {
			report, err = shifts.FromServer(cmd.Context(), client, c.team, c.options)
		}
		return report, c.server.explain(err)
	}
	versions, err := loadVersions(cmd, load.Options{Files: c.files, Against: c.against})
	if err != nil {
		return report, err
	}
	for _, note := range versions.New.Skipped {
		cmd.PrintErrln("Skipped", note)
	}
	for _, unknown := range versions.Unknowns {
		cmd.PrintErrln("These may not be all the changes:", printable.Line(unknown.Message))
	}
	return shifts.FromFiles(versions, c.options)
}
