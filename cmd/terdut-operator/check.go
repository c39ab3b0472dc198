package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/terdut-operator/terdut-operator/internal/tools/check"
)

func newCheckCommand() *cobra.Command {
	var (
		server  connection
		options check.Options
		out     output
	)
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find out what works on a Terdut server",
		Long: `Try each route that the operator uses on a Terdut server, and say which kinds will work there.
The check needs no cluster, and takes the API key from ` + apiKeyVariable + `. Without --write it only
reads. The report holds no key, name, address or topic, so you can paste it into a bug report.

Exit status:
  0  Every route that was tried works.
  1  A route differs, is refused or is absent, or a scratch object could not be deleted.
  2  The check could not run.`,
		Example: `  # Try the routes that only read.
  export TERDUT_ENDPOINT=https://terdut.example.com TERDUT_API_KEY=...
  terdut-operator check

  # Also create, change and delete scratch objects. Nobody is paged.
  terdut-operator check --write

  # For a script, on a server whose teams cannot be listed.
  terdut-operator check --team-id 7 -o json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("team-id") && options.TeamID < 1 {
				return fmt.Errorf("--team-id must be a number from 1, not %d", options.TeamID)
			}
			config, err := server.config()
			if err != nil {
				return err
			}
			options.Log = cmd.ErrOrStderr()
			if options.Write {
				defer finishCleanup(cmd, "Stopping, once the scratch objects are deleted.")()
			}
			report, err := check.Run(cmd.Context(), config, options)
			if err != nil {
				return server.explain(err)
			}
			if err := write(cmd.OutOrStdout(), out, report, report.Text()); err != nil || report.Agrees {
				return err
			}
			return errReported
		},
	}
	server.addFlags(cmd)
	out.addFlag(cmd)
	flags := cmd.Flags()
	flags.Int64Var(&options.TeamID, "team-id", 0,
		"read only the team with this `id`; needed if the server cannot list its teams")
	flags.BoolVar(&options.Write, "write", false,
		"also create, read back, update and delete scratch objects named terdut-operator-check-*")
	completeWith(cmd, "team-id")
	return cmd
}
