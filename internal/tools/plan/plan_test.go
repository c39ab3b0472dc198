package plan

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/load"
)

func TestWithoutOldFilesItSaysWhomEachTeamWouldPage(t *testing.T) {
	files := sample(t).without("TerdutSchedule|TerdutAlertSource|TerdutDeadmanSwitch|TerdutUser").edited(t, "  members:\n    - {username: linus}\n    - {username: noa}", "  suspend: true")
	says(t, planOf(t, files, ""), `
		Passed. 4 to add, 0 to change, 0 to delete; 2 warnings.
		team payments
		  +   team payments
		  +   ladder       levels [ada for 5m]; repeats 0
		  +   member ada   role owner
		  =   pages ada
		team search
		  !   pages nobody
		  +   team search
		warning: line 5: TerdutTeam search/search: team search pages nobody: nobody with a topic is on call or in its ladder
		warning: line 21: TerdutEscalationRule payments/payments: "ada" is no TerdutUser, and is taken to exist in Terdut`)
}

func TestEveryExampleWouldBecomeReady(t *testing.T) {
	files, err := load.Load(t.Context(), load.Options{Files: []string{"../../../manifests/examples"}, Namespace: "default"})
	must(t, err)
	report, err := Make(t.Context(), Input{New: files.New, Now: monday})
	must(t, err)
	if report.Blocked() || len(report.Changes) == 0 {
		t.Error(report.Text())
	}
}

func TestNeitherMidnightNorAPauseChangesWhatIsUntouched(t *testing.T) {
	old := sample(t).edited(t, "15m}", `15m, pauseUntil: "2027-02-01T23:55:00Z"}`)
	files := old.edited(t, "name: prometheus", "name: metrics", "route: {}, heartbeat: {}", "secretName: prometheus-webhook")
	report, err := Make(t.Context(), Input{New: files.read(t), Old: old.read(t), Now: time.Date(2027, 2, 1, 23, 54, 0, 0, time.UTC)})
	must(t, err)
	says(t, report, `
		Blocked. 1 to add, 0 to change, 2 to delete, 3 fields edited; 2 losses. 1 team unchanged.
		team payments
		  -   webhook payments/prometheus            its URL stops working
		  -   switch payments/prometheus-heartbeat   nothing watches its heartbeat
		  +   webhook payments/metrics
		  ~   TerdutAlertSource payments/metrics   heartbeat: {} -> none
		  ~   TerdutAlertSource payments/metrics   route: {} -> none
		  ~   TerdutAlertSource payments/metrics   secretName: none -> prometheus-webhook
		loss: switch payments/prometheus-heartbeat is deleted [payments/switch/prometheus-heartbeat]
		loss: webhook payments/prometheus is deleted [payments/webhook/prometheus]`)
}

func TestKubectlsOutputIsAnOldVersionWithItsSwaps(t *testing.T) {
	dump := sample(t).without("kind: Namespace").edited(t, "horizonDays: 21\n", `horizonDays: 21
status:
  remote: {server: default, controllerName: x, team: {id: 7, name: search}}
  onCall: noa
  keptDays: [{username: oz, from: 2027-02-09, to: 2027-02-10}]
  fieldOfALaterRelease: 1
`).with("TerdutServer", `metadata: {name: default, uid: u1}
spec: {endpoint: "https://terdut.example.com", apiKeySecretRef: {name: terdut}, clusterName: prod}`).
		with("TerdutDeadmanSwitch", `metadata: {name: prometheus-heartbeat, namespace: payments, uid: u2, labels: {terdut.ryuvia.com/parent-name: prometheus}}
spec: {teamRef: {name: payments}, matcher: a=b, timeout: 5m}`)
	says(t, planOf(t, sample(t), dump), `Passed. No changes. 2 teams unchanged.`)
	says(t, planOf(t, sample(t).edited(t, "horizonDays: 21", "horizonDays: 21\n  swapPolicy: Revert", "15m", "20m"), dump), `
		Passed. 0 to add, 2 to change, 0 to delete, 1 field edited. 1 team unchanged.
		team search
		  ~   switch prod/search/watchdog    timeout 15m -> 20m
		  ~   on call 2027-02-09 to 02-10    oz -> noa
		  ~   TerdutSchedule search/search   swapPolicy: Keep -> Revert`)
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	files := sample(t).edited(t, "15m}", "15m, name: \"a\\n```\\n# @all <b>\\e\"}")
	lines := strings.Split(planOf(t, files, sample(t)).Markdown(), "\n")
	want := []string{"**On-call plan:** Passed. 0 to add, 1 to change, 0 to delete. 1 team unchanged.", "", "``````diff", "team search",
		"~   switch a\\n```\\n# @all <b>\\x1b   renamed from search/watchdog"}
	if !slices.Equal(lines[:5], want) || lines[len(lines)-2] != "``````" {
		t.Errorf("got %q", lines)
	}
}

func TestWhatIsNotReadIsNeverUnchanged(t *testing.T) {
	in := Input{New: sample(t).read(t), Old: sample(t).read(t), Now: monday}
	in.New.Skipped = []string{"chart/templates, a chart"}
	report, err := Make(t.Context(), in)
	must(t, err)
	says(t, report, `Passed. Nothing changes in what could be checked.`)

	if _, err := Make(t.Context(), Input{New: repository("kind: Secret").read(t)}); err == nil {
		t.Error("files without objects give a plan")
	}
}

func TestEveryImmutableFieldOfTheCRDsIsRefused(t *testing.T) {
	crds, err := filepath.Glob("../../../manifests/crds/*.yaml")
	must(t, err)
	fields := sets.New[string]()
	for _, crd := range crds {
		text, err := os.ReadFile(crd)
		must(t, err)
		for _, rule := range regexp.MustCompile(`message: '?(\w+) is immutable`).FindAllSubmatch(text, -1) {
			fields.Insert(string(rule[1]))
		}
	}
	const server = "metadata: {name: default}\nspec: {endpoint: 'http://a', apiKeySecretRef: {name: a}, clusterName: a, controllerName: example.com/a}"
	old := sample(t).with("TerdutServer", server)
	edits := map[string][]string{
		"clusterName": {"clusterName: a", "clusterName: b"}, "controllerName": {"example.com/a", "example.com/b"}, "username": {"of-oz", "of-oz, username: o"},
		"serverRef": {"of-oz", "of-oz, serverRef: {name: b}"}, "teamID": {"members: [{username: ada, role: Owner}]", "teamID: 1"},
	}
	if !fields.Equal(sets.KeySet(edits)) {
		t.Fatalf("the CRDs have the immutable fields %v", sets.List(fields))
	}
	for field, edit := range edits {
		if text := planOf(t, old.edited(t, edit...), old).Text(); !strings.Contains(text, "spec."+field+": "+field+" is immutable") {
			t.Error(field, text)
		}
	}
}

func TestATeamThatIsDeletedUnderItsIDIsAnError(t *testing.T) {
	byID := sample(t).without("TerdutTeam|namespace: payments|search").with("TerdutTeam", "metadata: {name: ref}\nspec: {teamID: 1}")
	server := realTerdut(t, sample(t))
	old := byID.with("TerdutTeam", "metadata: {name: payments}\nspec: {deletionPolicy: Delete}")
	report := livePlanOf(t, server, byID, old)
	if ids := blockingIDs(t, report); !slices.Contains(ids, "payments/team") || !slices.Contains(ids, "ref/team:TeamNotFound") {
		t.Error(report.Text())
	}
}
