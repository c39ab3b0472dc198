package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/terdut-operator/terdut-operator/internal/tools/export"
)

func newExportCommand() *cobra.Command {
	var (
		server  connection
		options export.Options
		dir     string
	)
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write manifests for what a Terdut server holds",
		Long: `Write manifests for a Terdut server's users, teams, members, switches and escalation rules, and a
TerdutServerBinding for their namespace. The export needs no cluster, takes the API key from
` + apiKeyVariable + `, and only reads.

The objects are suspended and have the deletion policy Orphan, so applying or deleting them changes
nothing in Terdut.

Users' ntfy topics are left out. Anything else that a manifest cannot describe exactly is left out
with a warning on standard error. You write the TerdutServer and the Secret for its API key yourself.`,
		Example: `  # Everything, as a file for each team.
  export TERDUT_ENDPOINT=https://terdut.example.com TERDUT_API_KEY=...
  terdut-operator export --namespace on-call --output-dir on-call

  # One team, straight into its own namespace.
  terdut-operator export --team Payments -n payments | kubectl apply -f -

  # The switches of a team, on a server whose teams cannot be listed.
  terdut-operator export --team-id 7`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := server.client()
			if err != nil {
				return server.explain(err)
			}
			result, err := export.Run(cmd.Context(), client, options)
			if err != nil {
				return server.explain(err)
			}
			for _, warning := range result.Warnings {
				cmd.PrintErrln("Warning:", warning)
			}
			if dir == "" {
				_, err := io.WriteString(cmd.OutOrStdout(), result.Text())
				return err
			}
			if err := result.WriteFiles(dir); err != nil {
				return fmt.Errorf("--output-dir: %w", err)
			}
			cmd.PrintErrf("Wrote %d file(s) to %s.\n", len(result.Files), dir)
			return nil
		},
	}
	server.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&options.Namespace, "namespace", "n", "",
		"the objects' `namespace` (default: none, so kubectl chooses)")
	flags.StringVar(&options.Server, "server", "default", "the `name` of the TerdutServer that the objects refer to")
	flags.StringArrayVar(&options.Teams, "team", nil,
		"export only the team with this `name`, and its users; may be repeated")
	flags.Int64SliceVar(&options.TeamIDs, "team-id", nil,
		"export only the team with this `id`, without its name and members; may be repeated")
	flags.BoolVar(&options.Active, "active", false, "leave out suspend: true, so that the operator writes to Terdut")
	flags.StringVar(&dir, "output-dir", "",
		"write a file for each team into this `directory` (default: standard output)")
	for _, flag := range []string{"namespace", "server", "team", "team-id"} {
		completeWith(cmd, flag)
	}
	cobra.CheckErr(cmd.MarkFlagDirname("output-dir"))
	return cmd
}
