package plan

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/export"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// realTerdut holds what some files have made, with UIDs that a plan cannot guess, and has had every heartbeat.
func realTerdut(t *testing.T, files repository) *faketerdut.Server {
	t.Helper()
	files = files.edited(t, "{name: prometheus,", "{uid: 12345678-abcd, name: prometheus,", "{name: alertmanager,", "{uid: 87654321-abcd, name: alertmanager,")
	p, err := newPlanner(Input{New: files.read(t), Now: monday})
	must(t, err)
	must(t, p.prepare(t.Context()))
	_, after, err := p.simulate(t.Context())
	must(t, err)

	server := faketerdut.New(faketerdut.Options{APIKey: "key"})
	server.Edit(func(state *faketerdut.State) {
		*state = after.states["default"]
		for _, team := range state.Teams {
			labels, _ := deadman.Labels(team.Switches[0].Matcher)
			state.Alerts = append(state.Alerts, faketerdut.Alert{TeamID: team.ID, Labels: labels, Status: "firing"})
		}
	})
	return server
}

func livePlanOf(t *testing.T, server *faketerdut.Server, files, old repository) *Report {
	t.Helper()
	listener := httptest.NewServer(server)
	defer listener.Close()
	client, err := terdut.New(terdut.Config{Endpoint: listener.URL, APIKey: "key"})
	must(t, err)
	report, err := Make(t.Context(), Input{New: files.read(t), Old: old.read(t), Terdut: client, Now: monday})
	must(t, err)
	for _, request := range server.Requests() {
		if request.Method != http.MethodGet {
			t.Errorf("it sent %s %s", request.Method, request.Path)
		}
	}
	return report
}

func TestWhatIsAppliedAlreadyChangesNothingInTerdut(t *testing.T) {
	server := realTerdut(t, sample(t))
	files := sample(t).edited(t, "ntfyTopic: secret-of-oz", "ntfyTopicSecretRef: {name: topics, key: oz}")
	says(t, livePlanOf(t, server, files, files), `Passed. No changes. 2 teams unchanged.`)
	says(t, livePlanOf(t, server, files, ""), `
		Passed. 0 to add, 0 to change, 0 to delete, 11 to adopt.
		server
		  >   user ada
		  >   user linus
		  >   user noa
		  >   user oz
		team payments
		  >   team payments
		  >   webhook payments/prometheus-12345678
		  >   switch payments/prometheus-heartbeat
		  >   ladder
		  =   pages ada
		team search
		  >   team search
		  >   webhook search/alertmanager-87654321
		  >   switch search/watchdog
		  =   pages linus`)
}

func TestTerdutAddsDriftSwapsAndWhatGitLacks(t *testing.T) {
	server := realTerdut(t, sample(t))
	server.Edit(func(state *faketerdut.State) {
		search := state.Team("search")
		search.Switches[0].Severity = "info"
		search.Switches = append(search.Switches, faketerdut.Switch{Name: "by hand", Matcher: "a=b", TimeoutSeconds: 600, Severity: "info"})
		search.Schedule[3].UserID = state.User("oz").ID
		state.Users = append(state.Users, faketerdut.User{Username: "bo"})
		state.Teams = append(state.Teams, faketerdut.Team{Name: "not ours", Integrations: []faketerdut.Integration{{Name: "theirs"}}})
	})
	files := sample(t).without("name: prometheus").edited(t, "=Watchdog", "=Watchdgo", "- {username: noa}", "- {username: noa}\n    - {username: bo}\n    - {username: ob}")
	says(t, livePlanOf(t, server, files, sample(t)), `
		Blocked. 1 to add, 1 to change, 2 to delete, 2 fields edited; 2 losses; 2 errors; 2 warnings.
		team payments
		  -   webhook payments/prometheus-12345678   its URL stops working
		  -   switch payments/prometheus-heartbeat   nothing watches its heartbeat
		  !   pages nobody from 2027-02-01
		team search
		  ~   switch search/watchdog     matcher alertname=Watchdog -> alertname=Watchdgo; severity info -> critical
		  +   member bo                  role member
		  ~   TerdutTeam search/search   members[2]: none -> {role: Member, username: bo}
		  ~   TerdutTeam search/search   members[3]: none -> {role: Member, username: ob}
		  ?   switch by hand is in Terdut, and in no file
		  ?   on call 2027-02-04: oz, by a swap that is kept
		loss: switch payments/prometheus-heartbeat is deleted [payments/switch/prometheus-heartbeat]
		loss: webhook payments/prometheus-12345678 is deleted [payments/webhook/prometheus]
		error: line 33: TerdutTeam search/search: there is no user "ob"; did you mean "bo"? [search/team:NoUser-ob]
		error: line 54: TerdutTeam payments/payments: team payments could be paged, and pages nobody from 2027-02-01: it has no webhook [payments/team:PagesNobody]
		warning: line 52: TerdutDeadmanSwitch search/watchdog: switch search/watchdog gets a new matcher, and is unarmed until a heartbeat matches that
		warning: line 52: TerdutDeadmanSwitch search/watchdog: no alert that team search has received matches switch search/watchdog, so it is not armed`)
}

func TestWhatTerdutDoesNotShowIsNotChecked(t *testing.T) {
	server := realTerdut(t, sample(t))
	server.Inject(faketerdut.Fault{Route: "/api/alerts", Status: http.StatusForbidden, Body: `{"error": "no"}`})
	if text := livePlanOf(t, server, sample(t), sample(t)).Text(); !strings.HasPrefix(text, "Passed. Nothing changes in what") || !strings.Contains(text, "the alerts") {
		t.Error(text)
	}
}

func TestAnExportIsPlannedAsNothingButAdoptions(t *testing.T) {
	server := realTerdut(t, sample(t))
	listener := httptest.NewServer(server)
	defer listener.Close()
	client, err := terdut.New(terdut.Config{Endpoint: listener.URL, APIKey: "key"})
	must(t, err)
	exported, err := export.Run(t.Context(), client, export.Options{Namespace: "on-call", Server: "default"})
	must(t, err)
	var files repository
	for _, file := range exported.Files {
		files += repository(file.YAML)
	}
	if text := livePlanOf(t, server, files, "").Text(); !strings.Contains(text, "0 to add, 0 to change, 0 to delete, 9 to adopt.") || !strings.Contains(text, "?   webhook") {
		t.Error(text)
	}
	if offline := planOf(t, files, ""); offline.Blocked() {
		t.Error(offline.Text())
	}
}

func TestARemovalThatTerdutCannotConfirmIsAPossibleLoss(t *testing.T) {
	inOtherRepository := sample(t).without("TerdutTeam|TerdutSchedule")
	for name, c := range map[string]struct {
		applied, old repository
		kind         FindingKind
	}{
		"the team is in no file":             {sample(t), inOtherRepository, Loss},
		"it also has another name in Terdut": {sample(t).edited(t, "spec:\n  members:", "spec:\n  name: Find\n  members:"), inOtherRepository, PossibleLoss},
		"the clusterName is in no file":      {sample(t).withServer("endpoint: 'http://a', clusterName: prod"), sample(t), PossibleLoss},
	} {
		t.Run(name, func(t *testing.T) {
			report := livePlanOf(t, realTerdut(t, c.applied), c.old.without("watchdog"), c.old)
			if b := report.Blocking; len(b) != 1 || b[0].ID != "search/switch/watchdog" || b[0].Kind != c.kind {
				t.Error(report.Text())
			}
		})
	}
}
