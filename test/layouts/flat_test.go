package layouts

import (
	"strings"
	"testing"
)

var flat = files{"on-call/team.yaml": team + watchdog, "on-call/backup.yaml": backup, "README.md": "Our teams.\n"}

var removeBackup = files{"on-call/backup.yaml": gone}

func TestAFlatFolder(t *testing.T) {
	try(t, flat, "-f on-call", map[string]pullRequest{
		"a switch is edited":  {edit: files{"on-call/backup.yaml": slowerBackup}, want: oneChange},
		"a switch is removed": {edit: removeBackup, want: backupIsLost},
		"a file is moved":     {edit: removeBackup.with(files{"on-call/jobs/nightly.yml": backup})},
		"a file is saved on Windows": {
			edit: files{"on-call/backup.yaml": "\ufeff" + replace(backup, "\n", "\r\n")},
		},
		"the folder is removed": {
			edit: files{"on-call/": gone}, want: blocks("search/switch/backup", "search/switch/watchdog"),
		},
		"a file is hidden": {edit: removeBackup.with(files{"on-call/.off/backup.yaml": backup}), want: backupIsLost},
		"a hidden file is removed": {
			main: files{"on-call/.jobs/cron.yaml": aSwitch("cron")}, edit: files{"on-call/.jobs/": gone},
			want: blocks("file/on-call/.jobs/cron.yaml"),
		},
		"a file is ignored": {main: files{".gitignore": "local*"}, edit: files{"on-call/local.yaml": brokenBackup}},
		"a file is left out of archives": {
			main: files{".gitattributes": "on-call export-ignore"}, edit: removeBackup, want: backupIsLost,
		},
		"the target of a link is edited": {
			main: files{"on-call/backup.yaml": linkTo + "../common/backup.yaml", "common/backup.yaml": backup},
			edit: files{"common/backup.yaml": ""}, want: backupIsLost,
		},
		"a linked folder is edited": {
			main: files{"on-call/more": linkTo + "../common", "common/cron.yaml": aSwitch("cron")},
			edit: files{"common/cron.yaml": ""}, want: blocks("file/on-call/more"),
		},
		"an example in the docs is edited": {
			main: files{"on-call/README.md": backup}, edit: files{"on-call/README.md": slowerBackup},
		},
	})
}

func TestFilesThatCannotBeRead(t *testing.T) {
	const encrypted = "sops: {mac: one}\n"
	unread := blocks("file/on-call/backup.yaml")
	try(t, flat, "-f on-call", map[string]pullRequest{
		"a syntax error is made": {
			edit: files{"on-call/backup.yaml": brokenBackup}, want: outcome{refused: "on-call/backup.yaml:"},
		},
		"a syntax error is mended": {main: files{"on-call/backup.yaml": brokenBackup}, edit: flat, want: unread},
		"a syntax error is mended, and that is allowed": {
			main: files{"on-call/backup.yaml": brokenBackup}, edit: flat,
			flags: "-f on-call --allow file/on-call/backup.yaml", want: oneChange,
		},
		"a syntax error is left alone": {
			main: files{"on-call/backup.yaml": brokenBackup}, want: outcome{says: "on-call/backup.yaml"},
		},
		"a template is left alone": {main: files{"on-call/backup.yaml": backupTemplate}},
		"a template is edited": {
			main: files{"on-call/backup.yaml": backupTemplate},
			edit: files{"on-call/backup.yaml": "{% if false %}\n" + backupTemplate}, want: unread.saying("--render"),
		},
		"a template is removed": {main: files{"on-call/backup.yaml": backupTemplate}, edit: removeBackup, want: unread},
		"a file in another language is edited": {
			main: files{"on-call/a.jsonnet": "{apiVersion: 'terdut.ryuvia.com/v1alpha1'}"},
			edit: files{"on-call/a.jsonnet": "{}"}, want: blocks("file/on-call/a.jsonnet"),
		},
		"an encrypted object is edited": {
			main: files{"on-call/backup.yaml": backup + encrypted},
			edit: files{"on-call/backup.yaml": backup + replace(encrypted, "one", "two")}, want: unread,
		},
		"an object inside a chart's values is removed": {
			main: files{"on-call/backup.yaml": "extraObjects:\n-" + replace(backup[len("---"):], "\n", "\n  ")},
			edit: files{"on-call/backup.yaml": "extraObjects: []"}, want: unread,
		},
		"a file of ours is too large": {
			edit: files{"on-call/backup.yaml": backup + strings.Repeat("\n", 32<<20)},
			want: outcome{refused: "on-call/backup.yaml: it is larger than 32 MiB"},
		},
		"a name would write to the log of CI": {
			edit: files{"on-call/\x1b\n::error::.yaml": brokenBackup}, want: outcome{refused: `\n::error::.yaml:`},
		},
	})
}

func TestAVersionIsNeverComparedWithItselfOrWithNothing(t *testing.T) {
	refused := func(flags, message string) pullRequest {
		return pullRequest{edit: removeBackup, flags: flags, want: outcome{refused: message}}
	}
	lost := func(flags string) pullRequest {
		return pullRequest{edit: removeBackup, flags: flags, want: backupIsLost}
	}
	moved := files{"on-call/": gone, "teams/team.yaml": team + watchdog}
	try(t, flat, "", map[string]pullRequest{
		"a typo in a path":              refused("-f on-call -f oncall", "oncall is neither in the working tree nor in main"),
		"a variable that is not set":    refused(`-f "$UNSET"`, "is empty"),
		"no object of ours":             refused("-f README.md", "found none of the operator's objects"),
		"a command that prints nothing": refused("--render true", "found none of the operator's objects"),
		"a path outside the repository": refused("-f ..", "outside the repository"),
		"standard input":                refused("-f -", "give the command to --render"),
		"a path without -f":             refused("-f on-call/team.yaml on-call/backup.yaml", "-f on-call/backup.yaml"),
		"--against too":                 refused("-f on-call --against on-call", "[against base]"),
		"a command with the working tree's path": refused(
			`--render "cat '$PWD'/on-call/*"`, "would render the new version twice"),

		"an absolute path":                lost(`-f "$PWD/on-call"`),
		"one file, which is removed":      lost("-f on-call/team.yaml -f on-call/backup.yaml"),
		"a command that asks for its dir": lost(`--render 'cat "$PWD"/on-call/t* "$PWD"/on-call/b* || true'`),

		"a file that Git ignores": {
			main: files{".gitignore": "out.yaml", "out.yaml": team}, flags: "-f out.yaml",
			want: outcome{refused: "which Git ignores"},
		},
		"a new folder": {edit: files{"jobs/cron.yaml": aSwitch("cron")}, flags: "-f on-call -f jobs", want: oneChange},
		"a folder that has moved": {
			edit: moved, flags: "-f teams", want: blocks("file/on-call/backup.yaml", "file/on-call/team.yaml"),
		},
		"a folder that has moved, with both of its names": {edit: moved, flags: "-f teams -f on-call", want: backupIsLost},
	})
}

func TestACommandRendersBothVersions(t *testing.T) {
	const script = "--render 'sh render.sh'"
	works := files{"render.sh": "cat on-call/team.yaml on-call/backup.yaml"}
	fails := files{"render.sh": "echo no such chart >&2; exit 3"}
	try(t, flat.with(works), script, map[string]pullRequest{
		"its input is edited": {edit: files{"on-call/backup.yaml": ""}, want: backupIsLost},
		"it adds to -f and to other commands": {
			edit:  files{"on-call/backup.yaml": slowerBackup, "cron.yaml": ""},
			main:  files{"cron.yaml": aSwitch("cron")},
			flags: "-f on-call/team.yaml --render 'cat on-call/backup.yaml' --render 'cat cron.yaml'",
			want:  blocks("search/switch/cron").saying("30m"),
		},
		"it fails on the new version": {edit: fails, want: outcome{refused: "no such chart"}},
		"it fails on the old version": {main: fails, edit: works, want: blocks("old-version").saying("no such chart")},
		"it fails on the old version inside a pipeline": {
			main: files{"render.sh": "false | cat"}, edit: works, want: blocks("old-version"),
		},
		"it fails on the old version, and that is allowed": {
			main: fails, edit: works, flags: script + " --allow old-version", want: outcome{changes: 3},
		},
		"it never stops printing": {flags: "--render yes", want: outcome{refused: "larger than 32 MiB"}},
	})
}

func TestAnObjectThatIsGivenTwice(t *testing.T) {
	oneCopy := blocks("copy/TerdutDeadmanSwitch/search/backup")
	try(t, flat.with(files{"staging/backup.yaml": backup}), "-f .", map[string]pullRequest{
		"one folder loses it": {edit: removeBackup, want: oneCopy},
		"one folder edits it": {
			edit: files{"staging/backup.yaml": slowerBackup},
			want: blocks("copy/TerdutDeadmanSwitch/search/backup", "search/switch/backup:edit"),
		},
		"both leave it alone": {edit: files{"staging/backup.yaml": "# A comment.\n" + backup}},
		"one command loses it": {
			edit:  files{"staging/backup.yaml": ""},
			flags: "--render 'cat staging/*' --render 'cat on-call/team.yaml on-call/backup.yaml'", want: oneCopy,
		},
		"a second copy in the same folder is removed": {
			main: files{"staging/backup.yaml": gone, "on-call/copy.yaml": backup}, edit: files{"on-call/copy.yaml": gone},
		},
	})
}

func TestTheOldVersionInFiles(t *testing.T) {
	t.Parallel()
	r := newRepository(t, flat)
	r.sh("mkdir ../empty && cp -R on-call ../old")
	r.write(removeBackup)
	const plan = "terdut-operator plan -f on-call --against "
	r.expect(plan+"../old", backupIsLost)
	r.expect("terdut-operator plan --render 'cat on-call/*' --against ../old", backupIsLost)
	r.expect(plan+"../empty", outcome{changes: 2})
	r.expect("false | "+plan+"-", blocks("old-version"))
	r.expect(plan+"../typo", outcome{refused: "../typo: no such file"})
	r.expect(plan+"./on-call/", outcome{refused: "name the same files"})
}
