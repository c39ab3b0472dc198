package layouts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const production = "apps/production/kustomization.yaml"

var overlays = files{
	"apps/base/search/kustomization.yaml": lists("team.yaml"),
	"apps/base/search/team.yaml":          team + watchdog,
	"apps/base/jobs/kustomization.yaml":   lists("backup.yaml"),
	"apps/base/jobs/backup.yaml":          backup,
	production:                            lists("../base/search", "../base/jobs"),
}

var jobsOffTheList = files{production: lists("../base/search")}

func TestABaseWithOverlays(t *testing.T) {
	const patch = "patches: [{path: patch.yaml}]\n"
	staging := files{"apps/staging/kustomization.yaml": overlays[production]}
	component := files{
		"apps/cron/kustomization.yaml": "kind: Component\n" + lists("cron.yaml"), "apps/cron/cron.yaml": aSwitch("cron"),
	}
	try(t, overlays, "-f apps/production", map[string]pullRequest{
		"the base is edited": {edit: files{"apps/base/jobs/backup.yaml": slowerBackup}, want: oneChange},
		"a patch is added": {
			edit: files{production: overlays[production] + patch, "apps/production/patch.yaml": slowerBackup},
			want: oneChange,
		},
		"a patch deletes a switch": {
			edit: files{production: overlays[production] + patch, "apps/production/patch.yaml": backup + "$patch: delete"},
			want: backupIsLost,
		},
		"a file outside the overlay is listed": {
			edit: files{production: lists("../base/search", "../base/jobs/backup.yaml")},
		},
		"a base is taken off the list":                  {edit: jobsOffTheList, want: backupIsLost},
		"a base is taken off the list, under a wide -f": {edit: jobsOffTheList, flags: "-f .", want: backupIsLost},
		"a base is taken off the list, and moved": {
			edit: jobsOffTheList.with(files{
				"apps/base/jobs/": gone, "archive/kustomization.yaml": lists("backup.yaml"), "archive/backup.yaml": backup,
			}),
			flags: "-f .", want: blocks("file/archive"),
		},
		"a file is taken off the list, and moved": {
			edit:  jobsOffTheList.with(files{"apps/base/jobs/": gone, "archive/backup.yaml": backup}),
			flags: "-f .", want: blocks("file/archive/backup.yaml"),
		},
		"the overlay is removed, under a wide -f": {
			edit: files{production: gone}, flags: "-f apps", want: blocks("search/switch/backup", "search/switch/watchdog"),
		},
		"a component is taken off the list": {
			main: component.with(files{production: overlays[production] + "components: [../cron]"}),
			edit: overlays, flags: "-f .", want: blocks("search/switch/cron"),
		},
		"a component is put on the list": {
			main: component, edit: files{production: overlays[production] + "components: [../cron]"},
			flags: "-f .", want: oneChange,
		},
		"a component that only Flux lists is edited": {
			main: component, edit: files{"apps/cron/cron.yaml": ""}, flags: "-f .", want: blocks("file/apps/cron"),
		},
		"another overlay is edited": {main: staging, edit: files{"apps/staging/kustomization.yaml": lists()}},
		"two overlays are under -f": {
			main: staging, flags: "-f apps",
			want: outcome{refused: "different clusters", says: "terdut-operator plan -f apps/staging --base main"},
		},
		"a typo names its source": {
			edit: files{"apps/base/jobs/backup.yaml": replace(backup, "timeout", "timout")},
			want: blocks("search/switch/backup:Refused").
				saying("apps/base/jobs/backup.yaml:8: TerdutDeadmanSwitch search/backup"),
		},
		"a listed file is removed": {
			edit: files{"apps/base/jobs/backup.yaml": gone}, want: outcome{refused: "backup.yaml: no such file"},
		},
		"a wrong list is mended": {
			main: files{production: lists("../base/search", "../base/job")}, edit: overlays, want: blocks("old-version"),
		},
		"a list that led to nothing is mended": {
			main: files{production: lists("../base/serch")}, edit: jobsOffTheList, want: blocks("file/apps/production"),
		},
	})
}

func TestAFolderGainsOrLosesAKustomization(t *testing.T) {
	const file = "on-call/kustomization.yaml"
	all := files{file: lists("team.yaml", "backup.yaml")}
	try(t, flat, "-f on-call", map[string]pullRequest{
		"it gains one":                   {edit: all},
		"it gains one that omits a file": {edit: files{file: lists("team.yaml")}, want: backupIsLost},
		"it loses one":                   {main: all, edit: files{file: gone}},
		"a new file is not listed": {
			main: all, edit: files{"on-call/cron.yaml": aSwitch("cron")},
			want: outcome{says: "on-call/cron.yaml, which no kustomization lists"},
		},
		"it is removed with one that was wrong": {
			main:  files{file: lists("backup.yml"), "on-call/team.yaml": gone, "team.yaml": team},
			edit:  files{"on-call/": gone},
			flags: "-f .", want: blocks("file/on-call/backup.yaml"),
		},
		"it lists only a generated file": {
			main: files{".gitignore": "out.yaml", file: lists("../out.yaml"), "out.yaml": team, "on-call/team.yaml": gone,
				"on-call/backup.yaml": gone},
			want: blocks("file/on-call"),
		},
	})
}

func TestAKustomizationNeedsKubectl(t *testing.T) {
	t.Parallel()
	newRepository(t, overlays).expect(`PATH= "$(command -v terdut-operator)" plan -f apps/production`,
		outcome{refused: "kubectl is not on PATH"})
}

func TestShiftsReadsAnOverlay(t *testing.T) {
	t.Parallel()
	r := newRepository(t, files{
		"base/kustomization.yaml": lists("rota.yaml"),
		"base/rota.yaml": replace(team, "TerdutTeam", "TerdutSchedule") +
			"spec: {teamRef: {name: search}, startDate: 2027-02-01, users: [ada]}",
		"prod/kustomization.yaml": lists("../base") +
			`patches: [{target: {name: search}, patch: '[{"op": "replace", "path": "/spec/users/0", "value": "grace"}]'}]`,
	})
	shifts := r.sh("terdut-operator shifts -f . --from 2027-02-01")
	assert.Contains(t, shifts, "grace")
	assert.NotContains(t, shifts, "ada")
}
