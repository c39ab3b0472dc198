package layouts

import "strings"

const team = `apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: search, namespace: search}
`

func aSwitch(name string) string {
	return `---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: ` + name + `, namespace: search}
spec:
  teamRef: {name: search}
  matcher: alertname=` + name + `
  timeout: 15m
`
}

var (
	backup   = aSwitch("backup")
	watchdog = aSwitch("watchdog")

	slowerBackup   = replace(backup, "15m", "30m")
	backupTemplate = replace(backup, "15m", "{{ timeout }}")
	brokenBackup   = replace(backup, "{name: search}", "{name: search")

	backupIsLost = blocks("search/switch/backup")
	oneChange    = outcome{changes: 1}
)

func replace(text, from, to string) string {
	if !strings.Contains(text, from) {
		panic("the text lacks " + from)
	}
	return strings.ReplaceAll(text, from, to)
}

func lists(resources ...string) string { return "resources: [" + strings.Join(resources, ", ") + "]\n" }

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\n"

func fluxKustomization(name, path string) string {
	return `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ` + name + `, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ` + path + "\n"
}

func argoApplication(path string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app, namespace: argocd}
spec:
  source: {path: ` + path + ", directory: {recurse: true}}\n"
}

// chart has a switch for each name in its values.
var chart = files{
	"charts/on-call/Chart.yaml":          "apiVersion: v2\nname: on-call\nversion: 1.0.0\n",
	"charts/on-call/values.yaml":         "switches: [watchdog]\n",
	"charts/on-call/templates/team.yaml": team,
	"charts/on-call/templates/switches.yaml": "{{- range .Values.switches }}\n" +
		replace(aSwitch("{{ . }}"), "15m", `{{ $.Values.timeout | default "15m" }}`) + "{{- end }}\n",
	"prod.yaml": "switches: [watchdog, backup]\ntimeout: 15m\n",
}
