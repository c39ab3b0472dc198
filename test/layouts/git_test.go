package layouts

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheBranchsOwnEditsCount(t *testing.T) {
	t.Parallel()
	r := newRepository(t, flat)
	r.commit(files{"on-call/backup.yaml": slowerBackup}, "Edit")
	r.sh("git checkout -q main")
	r.commit(files{"on-call/cron.yaml": aSwitch("cron")}, "Add a switch meanwhile")
	r.sh("git checkout -q edit")
	r.expect(planBranch+"-f on-call", oneChange)

	r.sh("git checkout -q --detach main && git merge -q edit -m 'As GitHub does'")
	r.expect(planBranch+"-f on-call", oneChange)

	r.write(removeBackup) // It is not committed.
	r.expect("cd on-call && "+planBranch+"-f .", backupIsLost)
}

func TestALossIsAllowedOnlyByItsOwnID(t *testing.T) {
	t.Parallel()
	const plan = planBranch + "-f on-call"
	r := newRepository(t, flat)
	r.sh("git checkout -q main")
	r.commit(nil, "An earlier change\n\nPlan-Allow: search/switch/backup")
	r.sh("git checkout -q -B edit")

	r.commit(removeBackup.with(files{"on-call/team.yaml": team}), "Do not write Plan-Allow: search/switch/backup")
	r.expect(plan, blocks("search/switch/backup", "search/switch/watchdog"))
	r.expect(plan+" --allow search/switch/watchdog", backupIsLost)
	r.expect(plan+" --allow-destroy", outcome{changes: 2})

	r.commit(nil, "Allow one\r\n\r\nPlan-Allow: search/switch/watchdog\r\n\r\nIt is replaced.")
	r.commit(nil, "Allow in a wrong way\n\nPlan-Allow: search/switch/backup, and \x1b more")
	r.expect(plan, backupIsLost)
	assert.Contains(t, r.sh(plan+" || true"), `not found in this plan: search/switch/backup, and \x1b more`)
	r.expect(plan+" --allow search/switch/backup", outcome{changes: 2})
}

func TestAShallowCloneIsToldWhatToFetch(t *testing.T) {
	t.Parallel()
	const plan = "cd ../clone && terdut-operator plan --base origin/main -f on-call"
	const fetch = "git fetch --unshallow origin +main:refs/remotes/origin/main"
	r := newRepository(t, flat)
	r.commit(removeBackup, "Edit")
	r.sh(`git clone -q --depth 1 "file://$PWD" ../clone`)
	r.expect(plan, outcome{refused: fetch})

	r.sh("cd ../clone && git fetch --depth 1 origin +main:refs/remotes/origin/main")
	r.expect(plan, outcome{refused: fetch})

	r.sh("cd ../clone && " + fetch)
	r.expect(plan, backupIsLost)
}

func TestWhatGitCannotGiveIsRefused(t *testing.T) {
	t.Parallel()
	r := newRepository(t, flat.with(files{"docs/a.md": ""}))
	r.expect("terdut-operator plan --base mian -f on-call", outcome{refused: "no such branch or commit"})
	r.expect("terdut-operator plan --base '' -f on-call", outcome{refused: "--base is empty"})
	r.expect(`export GIT_CEILING_DIRECTORIES="$(cd ../.. && pwd)" && cd .. && `+planBranch+"-f .",
		outcome{refused: "--base needs git and a repository"})
	r.sh("git sparse-checkout set docs")
	r.expect(planBranch+"-f on-call", outcome{refused: "git sparse-checkout add on-call"})
}

func TestAVariableDoesNotLeadTheOldVersionIntoTheWorkingTree(t *testing.T) {
	t.Parallel()
	r := newRepository(t, flat)
	r.commit(files{"on-call/backup.yaml": ""}, "Edit")
	r.expect(`WORKSPACE=$PWD `+planBranch+`--render 'cd "$WORKSPACE/on-call" && cat team.yaml backup.yaml'`, backupIsLost)
}

func TestASubmodule(t *testing.T) {
	t.Parallel()
	jobs := newRepository(t, files{"kustomization.yaml": lists("jobs.yaml"), "jobs.yaml": team + backup})
	r := newRepository(t, files{production: lists("../../vendor/jobs")})
	r.sh("git -c protocol.file.allow=always submodule -q add '" + jobs.dir + "' vendor/jobs")
	r.commit(nil, "Add a submodule")
	r.sh("git branch -f main")
	r.expect(planBranch+"-f .", outcome{})

	jobs.commit(files{"jobs.yaml": team}, "Edit")
	r.sh("git -C vendor/jobs -c protocol.file.allow=always pull -q")
	r.commit(nil, "Update the submodule")
	r.expect(planBranch+"-f .", blocks("search/switch/backup", "submodule/vendor/jobs"))
	r.expect(planBranch+"-f apps/production", backupIsLost)

	// CI often fetches only the submodule's newest commit.
	r.sh("rm -rf vendor/jobs && git clone -q --depth 1 'file://" + jobs.dir + "' vendor/jobs")
	r.expect(planBranch+"-f apps/production", blocks("file/apps/production"))
}

func TestNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	const everyFile = "find . -type f -exec cksum {} + | sort; find . | sort"
	r := newRepository(t, overlays)
	r.commit(jobsOffTheList, "Edit")
	r.write(files{".git/hooks/post-index-change": "#!/bin/sh\ntouch '" + r.dir + "/hook-ran'"})
	r.sh("chmod +x .git/hooks/post-index-change")
	before := r.sh(everyFile)
	r.expect(planBranch+"-f apps", backupIsLost)

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		started := filepath.Join(t.TempDir(), "started")
		cmd := r.command("exec " + planBranch + `--render 'touch scratch "` + started + `"; sleep 600 | cat'`)
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool {
			_, err := os.Stat(started)
			return err == nil
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, cmd.Process.Signal(signal))
		assert.EqualError(t, cmd.Wait(), "signal: "+signal.String())
		r.expectNoTemporaryFiles()
	}
	assert.Equal(t, before, r.sh(everyFile))
}
