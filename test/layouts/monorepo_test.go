package layouts

import (
	"strings"
	"testing"
)

const deployer = "clusters/prod/on-call.yaml"

// monorepo has our files among those of other applications, of which several cannot be read or rendered.
var monorepo = flat.with(files{
	deployer:                  fluxKustomization("on-call", "./on-call"),
	"clusters/prod/shop.yaml": fluxKustomization("shop", "./shop"),

	"shop/kustomization.yaml": "namespace: shop\n" + lists("namespace.yaml", "config.yaml", "generated.yaml"),
	"shop/namespace.yaml":     "apiVersion: v1\nkind: Namespace\nmetadata: {name: _}\n",
	"shop/config.yaml":        configMap,
	"blog/kustomization.yaml": lists("https://git.invalid/blog"),
	"web/tsconfig.json":       "{\n  // A comment.\n}\n",
	"ansible/config.yaml":     "{% if x %}\nkind: Namespace\n{% endif %}\n",

	"charts/web/Chart.yaml":               "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"charts/web/values.yaml":              "timeout: 5s\n",
	"charts/web/templates/namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: \"{{ .Release.Name }}\"\n",
})

func TestAMonorepo(t *testing.T) {
	try(t, monorepo, "-f .", map[string]pullRequest{
		"a switch is edited":  {edit: files{"on-call/backup.yaml": slowerBackup}, want: oneChange},
		"a switch is removed": {edit: removeBackup, want: backupIsLost},
		"other applications are edited": {edit: files{
			"clusters/prod/shop.yaml": fluxKustomization("shop", "./blog"), "shop/.sourceignore": "*",
			"shop/config.yaml": "{", "web/tsconfig.json": "//", "ansible/config.yaml": "{{", "charts/web/values.yaml": "",
		}},
		"other applications are removed": {
			edit: files{"shop/": gone, "blog/": gone, "charts/": gone, "clusters/prod/shop.yaml": gone},
		},
		"other applications are added": {edit: files{
			"wiki/kustomization.yaml": "namespace: wiki\n" + lists("namespace.yaml"),
			"wiki/namespace.yaml":     "apiVersion: v1\nkind: Namespace\nmetadata: {name: not_used}\n",
			"mail/namespace.yaml":     "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${NAMESPACE}\n",
		}},
		"a large file is added": {edit: files{"data.json": "[" + strings.Repeat(`{"a":1},`, 30<<17) + "1]"}},
	})
}

func TestWhatSteersTheGitOpsTool(t *testing.T) {
	steered := blocks("file/" + deployer)
	try(t, monorepo, "-f .", map[string]pullRequest{
		"a Kustomization gets a targetNamespace": {
			edit: files{deployer: monorepo[deployer] + "  targetNamespace: other\n"},
			want: steered.saying("flux build kustomization on-call --path on-call --kustomization-file " + deployer),
		},
		"a Kustomization gets a comment":  {edit: files{deployer: "# Ours.\n" + monorepo[deployer]}},
		"a Kustomization is removed":      {edit: files{deployer: gone}, want: steered},
		"a Kustomization leads elsewhere": {edit: files{deployer: fluxKustomization("on-call", "./shop")}, want: steered},
		"a Kustomization is taken off a list": {
			main: files{"clusters/prod/kustomization.yaml": lists("on-call.yaml", "shop.yaml")},
			edit: files{"clusters/prod/kustomization.yaml": lists("shop.yaml")}, want: steered,
		},
		"the Kustomization above it is removed": {
			main: files{"root.yaml": fluxKustomization("root", "./clusters/prod")},
			edit: files{"root.yaml": gone}, want: blocks("file/root.yaml"),
		},
		"an Application stops reading subfolders": {
			main: files{deployer: argoApplication("on-call")},
			edit: files{deployer: replace(argoApplication("on-call"), "true", "false")}, want: steered,
		},
		"a .sourceignore is added": {edit: files{".sourceignore": "backup.yaml"}, want: blocks("file/.sourceignore")},
	})
}

func TestObjectsThatLeaveTheReachOfTheirDeployer(t *testing.T) {
	movedTo := func(path string) files { return removeBackup.with(files{path: backup}) }
	shallow := files{deployer: replace(argoApplication("on-call"), ", directory: {recurse: true}", "")}
	try(t, monorepo, "-f .", map[string]pullRequest{
		"to a folder that nothing applies": {
			edit: movedTo("archive/backup.yaml"), want: blocks("file/archive/backup.yaml").saying(deployer),
		},
		"to the folder of another Kustomization": {
			main: files{"clusters/prod/jobs.yaml": fluxKustomization("jobs", "./jobs")},
			edit: movedTo("jobs/backup.yaml"), want: blocks("file/jobs/backup.yaml"),
		},
		"after Flux was told not to prune them": {
			main: files{"on-call/backup.yaml": replace(backup, "namespace: search",
				"namespace: search, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}")},
			edit: movedTo("jobs/backup.yaml"),
		},
		"to a subfolder, which Flux applies": {edit: movedTo("on-call/jobs/backup.yaml")},
		"to a subfolder, which Argo CD is told to apply": {
			main: files{deployer: argoApplication("on-call")}, edit: movedTo("on-call/jobs/backup.yaml"),
		},
		"to a subfolder, which Argo CD does not apply by default": {
			main: shallow, edit: movedTo("on-call/jobs/backup.yaml"), want: blocks("file/on-call/jobs/backup.yaml"),
		},
		"to another file of the same folder": {main: shallow, edit: movedTo("on-call/jobs.yaml")},
	})
}

func TestANewDeployer(t *testing.T) {
	added := files{"clusters/prod/jobs.yaml": fluxKustomization("jobs", "./jobs"), "jobs/cron.yaml": aSwitch("cron")}
	try(t, monorepo, "-f .", map[string]pullRequest{
		"it applies new objects alone": {edit: added, want: oneChange},
		"it applies an old object too": {
			main: files{"jobs/report.yaml": aSwitch("report")}, edit: added, want: blocks("file/clusters/prod/jobs.yaml"),
		},
		"it applies an old template too": {
			main: files{"jobs/report.yaml": replace(backupTemplate, "backup", "report")},
			edit: added, want: blocks("file/clusters/prod/jobs.yaml"),
		},
	})
}

func TestAChartThatIsNotRendered(t *testing.T) {
	const helm = "--render 'helm template on-call charts/on-call"
	layout := monorepo.with(chart).with(files{"on-call/backup.yaml": gone})
	try(t, layout, "-f .", map[string]pullRequest{
		"it is left alone": {edit: files{"charts/web/values.yaml": "timeout: 9s"}, want: outcome{says: helm}},
		"its own values are edited": {
			edit: files{"charts/on-call/values.yaml": "switches: []"}, want: blocks("file/charts/on-call").saying(helm),
		},
		"the values beside it are edited": {
			edit: files{"prod.yaml": replace(chart["prod.yaml"], ", backup", "")},
			want: blocks("file/prod.yaml").saying(helm + " -f prod.yaml'"),
		},
		"only its Application and its values are under -f": {
			main: files{deployer: argoApplication("charts/on-call"), "clusters/prod/values.yaml": chart["prod.yaml"]},
			edit: files{"clusters/prod/values.yaml": "switches: []"}, flags: "-f clusters -f on-call",
			want: blocks("file/clusters/prod/values.yaml"),
		},
		"the values in a kustomization are edited": {
			main: files{"charts/kustomization.yaml": "helmGlobals: {chartHome: .}\nhelmCharts: [{name: on-call}]"},
			edit: files{"charts/kustomization.yaml": "helmGlobals: {chartHome: .}\n" +
				"helmCharts: [{name: on-call, valuesInline: {switches: []}}]"},
			want: outcome{refused: "--enable-helm"},
		},
	})
}
