//go:build pod && linux

package pod

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
)

// onNode is set once this program runs inside the node's namespaces.
const onNode = "POD_TEST_ON_NODE"

// TestMain runs this program again under node.sh, in new namespaces where root is an unprivileged user of the host.
func TestMain(m *testing.M) {
	if os.Getenv(onNode) != "" {
		m.Run()
		return
	}
	// The range lies above those that useradd and systemd give out, and includes the image's user, 65532.
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: 2_000_000_000, Size: 65536}}
	node := exec.CommandContext(context.Background(), "bash", append([]string{"node.sh"}, os.Args...)...)
	node.Env = []string{onNode + "=1"}
	node.Stdout, node.Stderr = os.Stdout, os.Stderr
	node.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID |
			syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		UidMappings:                ids,
		GidMappings:                ids,
		GidMappingsEnableSetgroups: true,
		Credential:                 &syscall.Credential{},
		Pdeathsig:                  syscall.SIGKILL,
	}
	runtime.LockOSThread() // Pdeathsig follows the thread, not the process.

	err := node.Run()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "The pod test needs user namespaces, and this machine did not allow one:", err)
		os.Exit(1)
	}
}
