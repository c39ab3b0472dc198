// Command terdut-operator keeps a Terdut server in line with custom resources, plans their edits, checks what a
// server supports, exports what it holds, and sends test pages.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	_ "time/tzdata" // The image has no zone files.

	"github.com/spf13/cobra"
)

// version is set by the linker.
var version string

// The exit statuses other than success.
const (
	exitFailed    = 1
	exitCannotRun = 2
)

// errReported ends a command that has run and failed, and has already said why.
var errReported = errors.New("the command has reported a failure")

// heapSampleRate is 0, because sampling costs over a MiB and only the benchmark's build can write a heap profile.
var heapSampleRate int

func main() { os.Exit(execute()) }

func execute() int {
	runtime.MemProfileRate = heapSampleRate
	// net/http logs whatever a server sends on an idle connection, which may repeat the API key.
	log.SetOutput(io.Discard)

	err := newRootCommand().Execute()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailed
	default:
		fmt.Fprintln(os.Stderr, "Error:", err)
		return exitCannotRun
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "terdut-operator",
		Short: "Keep a Terdut on-call server in line with Kubernetes custom resources",
		Example: `  # See what works on a server, and write down what it holds. Neither needs a cluster.
  export TERDUT_API_KEY=...
  terdut-operator check --endpoint https://terdut.example.com
  terdut-operator export --endpoint https://terdut.example.com > terdut.yaml

  # See what the edits of this Git branch will do to on-call.
  terdut-operator plan --base origin/main -f on-call

  # Run against kubectl's current context.
  terdut-operator run`,
		Version:       versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' to see the flags", err, cmd.CommandPath())
	})
	for _, cmd := range []*cobra.Command{newRunCommand(), newCheckCommand(), newExportCommand(), newTestPageCommand()} {
		root.AddCommand(stopsInOrder(cmd))
	}
	root.AddCommand(newPlanCommand(), newShiftsCommand(), &cobra.Command{
		Use:               "version",
		Short:             "Print the version",
		Example:           "  terdut-operator version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "terdut-operator", versionLine())
			return err
		},
	})
	return root
}

func versionName() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "dev"
}

func versionLine() string {
	return fmt.Sprintf("%s (%s, %s/%s)", versionName(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
