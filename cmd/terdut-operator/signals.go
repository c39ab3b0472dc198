package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/terdut-operator/terdut-operator/internal/tools/load"
)

// stopsInOrder makes Ctrl-C, SIGTERM and the closing of the terminal end a command's context instead of the process.
// Use it for a command that has something to finish, and that watches its context wherever it waits.
func stopsInOrder(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.

		// A second SIGHUP must not end the process, since the shell and the kernel each send one. Under nohup, SIGHUP
		// stays ignored.
		if !signal.Ignored(syscall.SIGHUP) {
			var stopHangups context.CancelFunc
			ctx, stopHangups = signal.NotifyContext(ctx, syscall.SIGHUP)
			defer stopHangups()
		}
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
	return cmd
}

// loadVersions holds back a signal that would end the process until the loader has removed its temporary files.
func loadVersions(cmd *cobra.Command, options load.Options) (*load.Versions, error) {
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	received := make(chan os.Signal)
	go func() {
		s := <-signals
		cancel()
		received <- s
	}()

	options.Stdin = cmd.InOrStdin()
	versions, err := load.Load(ctx, options)
	signal.Stop(signals)
	close(signals)
	if s, signalled := (<-received).(syscall.Signal); signalled {
		_ = syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Second) // Another thread may be the one that takes the signal.
		return nil, errors.New("interrupted")
	}
	return versions, err
}

// finishCleanup prints the notice when the command is stopped, and lets it clean up. Defer the returned function.
func finishCleanup(cmd *cobra.Command, notice string) (stop func() bool) {
	// Ctrl-C also ends the other commands of a pipeline. Writing to the closed pipe must not kill this one.
	signal.Ignore(syscall.SIGPIPE)
	return context.AfterFunc(cmd.Context(), func() { cmd.PrintErrln(notice) })
}
