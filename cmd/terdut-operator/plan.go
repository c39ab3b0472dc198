package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/internal/tools/plan"
)

// planCommand holds the flags of plan.
type planCommand struct {
	server         connection
	files, against []string
	namespace      string
	allowDestroy   bool
	out            output
}

func newPlanCommand() *cobra.Command {
	var c planCommand
	cmd := &cobra.Command{
		Use:   "plan -f NEW [--against OLD]",
		Short: "Show what some manifests, or an edit of them, would do to on-call",
		Long: `Show what the operator would do in Terdut with some manifests, and whom each team would page. It needs
neither cluster nor key. With an endpoint and ` + apiKeyVariable + `, it starts from what Terdut holds, and only reads.

Exit status: 0; 1 for an error in the files, or for a deletion or an emptied day without --allow-destroy;
2 if it could not run.`,
		Example: `  # Would all of this become Ready?
  terdut-operator plan -f on-call

  # What does this branch change?
  git worktree add ../base main
  terdut-operator plan -f on-call --against ../base/on-call

  # What would change in the cluster, and in Terdut as it is now?
  kubectl get terdut -A -o yaml | terdut-operator plan -f on-call --against - --endpoint https://terdut.example.com`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.server.addFlags(cmd)
	c.out.addFlag(cmd, "markdown")
	flags := cmd.Flags()
	flags.StringArrayVarP(&c.files, "filename", "f", nil, "a `file` or directory of manifests, or - for standard input; may be repeated")
	flags.StringArrayVar(&c.against, "against", nil, "the earlier `file` or directory, or the output of kubectl get; may be repeated")
	flags.StringVarP(&c.namespace, "namespace", "n", "default", "the `namespace` of the objects that have none")
	flags.BoolVar(&c.allowDestroy, "allow-destroy", false, "exit with 0 even if something is deleted, or a day is emptied")
	completeWith(cmd, "namespace")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	return cmd
}

func (c *planCommand) run(cmd *cobra.Command, _ []string) error {
	debug.SetGCPercent(400) // A plan is short-lived, and would spend a fifth of its time collecting garbage.
	in, err := c.input(cmd)
	if err != nil {
		return c.server.explain(err)
	}
	report, err := plan.Make(cmd.Context(), in)
	if err != nil {
		return c.server.explain(err)
	}
	text := report.Text
	if c.out.format == "markdown" {
		text = report.Markdown
	}
	if err := write(cmd.OutOrStdout(), c.out, report, text()); err != nil {
		return err
	}
	if report.Blocked() {
		return errReported
	}
	return nil
}

func (c *planCommand) input(cmd *cobra.Command) (in plan.Input, err error) {
	switch {
	case slices.Contains(c.files, "-") && slices.Contains(c.against, "-"):
		return in, errors.New("only one of -f and --against can read standard input")
	case len(validation.IsDNS1123Label(c.namespace)) > 0:
		return in, fmt.Errorf("--namespace %q is not the name of a namespace, such as on-call", c.namespace)
	}
	in.Now, in.AllowDestroy, in.DefaultNamespace = time.Now(), c.allowDestroy, c.namespace
	in.New, err = manifest.Read(c.files, cmd.InOrStdin(), c.namespace)
	if err == nil && c.against != nil {
		in.Old, err = manifest.Read(c.against, cmd.InOrStdin(), c.namespace)
	}
	if err == nil && c.server.endpoint != "" {
		in.Terdut, err = c.server.client()
	}
	return in, err
}
