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
It needs no cluster, takes the API key from ` + apiKeyVariable + `, and only reads unless given --write.
The report holds no key, name, address or topic, so it can go into a bug report.

Exit status: 0 if all that was tried agrees, 1 if something differs, is refused or is absent,
and 2 if the check could not run.`,
		Example: `  # Only read.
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
	flags.Int64Var(&options.TeamID, "team-id", 0, "the `id` of the team to read, for a server whose teams cannot be listed")
	flags.BoolVar(&options.Write, "write", false, "also create, read back, update and delete scratch objects named terdut-operator-check-*")
	completeWith(cmd, "team-id")
	return cmd
}
