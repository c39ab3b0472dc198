package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terdut-operator/terdut-operator/internal/tools/load"
	"github.com/terdut-operator/terdut-operator/internal/tools/plan"
	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

// planCommand holds the flags of plan.
type planCommand struct {
	server       connection
	source       load.Options
	allowed      []string
	allowDestroy bool
	out          output
}

func newPlanCommand() *cobra.Command {
	var c planCommand
	cmd := &cobra.Command{
		Use:   "plan (-f PATH | --render COMMAND)... [--base REVISION | --against PATH]",
		Short: "Show what some manifests, or an edit of them, would do to on-call",
		Long: `Show what the operator would do in Terdut with some manifests, and whom each team would page. It needs
neither cluster nor key. With an endpoint and ` + apiKeyVariable + `, it starts from what Terdut holds, and only reads.

It sees nothing outside -f and --render. A folder with a kustomization is rendered by kubectl, which must be on PATH.

A loss blocks the plan, and so does an edit of something that the plan cannot read. Each has an id. To allow one,
give its id to --allow or, with --base, put the line "Plan-Allow: ID" in the message of a commit on the branch.

Exit status: 0 if the plan passes, 1 if it is blocked, and 2 if there is no plan.`,
		Example: `  # Would all of this become Ready?
  terdut-operator plan -f on-call

  # What does this branch change, in a folder or in a chart?
  terdut-operator plan --base origin/main -f apps/production
  terdut-operator plan --base origin/main --render 'helm template teams charts/on-call -f prod.yaml'

  # What would change in the cluster, and in Terdut as it is now?
  kubectl get terdut -A -o yaml | terdut-operator plan -f on-call --against - --endpoint https://terdut.example.com`,
		Args: noBarePaths,
		RunE: c.run,
	}
	c.server.addFlags(cmd)
	c.out.addFlag(cmd, "markdown")
	flags := cmd.Flags()
	flags.StringArrayVarP(&c.source.Files, "filename", "f", nil,
		"a `file` or directory of manifests, or - for standard input; may be repeated")
	flags.StringArrayVar(&c.source.Render, "render", nil,
		"a shell `command` that prints manifests; with --base it runs in both versions; may be repeated")
	flags.StringVar(&c.source.Base, "base", "",
		"take the old version from Git, at the commit where HEAD left this `revision`")
	flags.StringArrayVar(&c.source.Against, "against", nil,
		"take the old version from this `file` or directory, or from the output of kubectl get; may be repeated")
	flags.StringVarP(&c.source.Namespace, "namespace", "n", "default", "the `namespace` of the objects that have none")
	flags.StringArrayVar(&c.allowed, "allow", nil, "allow the finding with this `id`; may be repeated")
	flags.BoolVar(&c.allowDestroy, "allow-destroy", false, "allow every loss, and every possible loss")
	for _, flag := range []string{"render", "base", "namespace", "allow"} {
		completeWith(cmd, flag)
	}
	cmd.MarkFlagsOneRequired("filename", "render")
	cmd.MarkFlagsMutuallyExclusive("base", "against")
	return cmd
}

// noBarePaths catches `-f *.yaml`, of which the shell makes one flag and several arguments.
func noBarePaths(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("each path needs a -f of its own, as in -f %s", printable.Line(args[0]))
	}
	return nil
}

func (c *planCommand) run(cmd *cobra.Command, _ []string) error {
	debug.SetGCPercent(50) // A plan holds a whole cluster in memory, so it trades some time for a lower peak.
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
	switch namespace := c.source.Namespace; {
	case cmd.Flags().Changed("base") && c.source.Base == "":
		return in, errors.New("--base is empty; perhaps a variable is not set")
	case len(validation.IsDNS1123Label(namespace)) > 0:
		return in, fmt.Errorf("--namespace %q is not the name of a namespace, such as on-call", namespace)
	}
	versions, err := loadVersions(cmd, c.source)
	if err != nil {
		return in, err
	}
	in = plan.Input{
		New: versions.New, Old: versions.Old, Now: time.Now(), DefaultNamespace: c.source.Namespace,
		Allowed: slices.Concat(c.allowed, versions.Allowed), AllowDestroy: c.allowDestroy,
	}
	for _, unknown := range versions.Unknowns {
		in.Unknowns = append(in.Unknowns, plan.Unknown(unknown))
	}
	if c.server.endpoint != "" {
		in.Terdut, err = c.server.client()
	}
	return in, err
}
