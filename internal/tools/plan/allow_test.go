package plan

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// planWith plans an edit with the other fields of an Input.
func planWith(t *testing.T, files, old repository, in Input) *Report {
	t.Helper()
	in.New, in.Old, in.Now = files.read(t), old.read(t), monday
	report, err := Make(t.Context(), in)
	must(t, err)
	return report
}

func TestWhatEachWayOfAllowingLetsThrough(t *testing.T) {
	old := sample(t).withSwitch("search", "backup", "{name: search}")
	files := sample(t).without("watchdog").edited(t, "linus, noa", "linus, noa, zo", "of-oz", "of-oz, username: ozzy").
		withSwitch("payments", "cron", "{name: payments}").edited(t, "timeout: 1h", "timeout: 1")
	const (
		refusal, typo, immutable = "payments/switch/cron:Refused", "search/schedule:NoUser-zo", "user/oz:Immutable"
		backup, watchdog, chart  = "search/switch/backup", "search/switch/watchdog", "unread/chart"
	)
	all := []string{refusal, typo, backup, watchdog, chart, immutable}
	for name, c := range map[string]struct {
		in       Input
		blocking []string
	}{
		"nothing":         {Input{}, all},
		"one loss":        {Input{Allowed: []string{backup}}, []string{refusal, typo, watchdog, chart, immutable}},
		"a part of an id": {Input{Allowed: []string{"search", "search/switch", "search/schedule", "*", ""}}, all},
		"every loss":      {Input{AllowDestroy: true}, []string{refusal, typo, immutable}},
		"every id":        {Input{Allowed: all}, []string{refusal}},
	} {
		t.Run(name, func(t *testing.T) {
			c.in.Unknowns = []Unknown{{ID: chart, Message: "the chart has changed"}}
			report := planWith(t, files, old, c.in)
			if ids := blockingIDs(t, report); !slices.Equal(ids, c.blocking) || !report.Blocked() {
				t.Errorf("it is blocked by %q:\n%s", ids, report.Text())
			}
			if strings.Contains(report.Text(), "Plan-Allow: "+refusal) {
				t.Errorf("it offers to allow a refusal:\n%s", report.Text())
			}
		})
	}
}

func TestEveryFormatStartsWithTheVerdictAndShowsAnAllowedLoss(t *testing.T) {
	for _, c := range []struct {
		allowed                 []string
		verdict, json, lossLine string
	}{
		{nil, "Blocked.", `{"verdict":"blocked","blocking":[{"id":"search/switch/watchdog",`, "\nloss: "},
		{[]string{"search/switch/watchdog"}, "Passed.", `{"verdict":"passed","blocking":[],"allowed":[{"id"`, "\nallowed loss: "},
	} {
		report := planWith(t, sample(t).without("watchdog"), sample(t), Input{Allowed: c.allowed})
		encoded, err := json.Marshal(report)
		must(t, err)
		if !strings.HasPrefix(string(encoded), c.json) {
			t.Errorf("the JSON is %s", encoded)
		}
		for text, prefix := range map[string]string{report.Text(): "", report.Markdown(): "**On-call plan:** "} {
			showsLoss := strings.Contains(text, c.lossLine) && strings.Contains(text, "-   switch search/watchdog")
			if !strings.HasPrefix(text, prefix+c.verdict) || !showsLoss {
				t.Error(text)
			}
		}
	}
}

func TestAnAllowedIDThatMatchesNothingIsNamed(t *testing.T) {
	text := planWith(t, sample(t).without("watchdog"), sample(t), Input{Allowed: []string{"search/switch/watchdgo"}}).Text()
	if !strings.Contains(text, "Allowed, but not found in this plan: search/switch/watchdgo.") {
		t.Error(text)
	}
}

func TestNamesakesInOneTeamHaveTheirOwnIDs(t *testing.T) {
	base := sample(t).edited(t, "spec:\n  members:", "spec:\n  allowedNamespaces: [apps]\n  members:")
	report := planOf(t, base.without("watchdog"), base.withSwitch("apps", "watchdog", "{name: search, namespace: search}"))
	if ids := blockingIDs(t, report); !slices.Equal(ids, []string{"search/switch/apps/watchdog", "search/switch/search/watchdog"}) {
		t.Errorf("the ids are %q", ids)
	}
}

func TestThePrintedLinesAllowThePlanWhateverTheNamesHold(t *testing.T) {
	old := sample(t).edited(t, "spec:\n  members:", "spec:\n  name: \"-Sök & $(exit 1) `x` #1;'\\n*\"\n  members:")
	files := old.without("watchdog").edited(t, "linus, noa", `linus, noa, "o'hara x"`)
	in := Input{Unknowns: []Unknown{{ID: "unread/my files/~$a.yaml", Message: "it has changed"}}}
	text := planWith(t, files, old, in).Text()

	for _, line := range regexp.MustCompile(`(?m)^Plan-Allow: (.*)$`).FindAllStringSubmatch(text, -1) {
		in.Allowed = append(in.Allowed, line[1])
	}
	if report := planWith(t, files, old, in); len(in.Allowed) != 3 || report.Blocked() {
		t.Errorf("with %q:\n%s", in.Allowed, report.Text())
	}
	flags := regexp.MustCompile(`(?m)^--allow .*$`).FindString(text)
	words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+flags).Output()
	must(t, err)
	if want := "--allow\n" + strings.Join(in.Allowed, "\n--allow\n") + "\n"; string(words) != want {
		t.Errorf("the shell reads %q as %q", flags, words)
	}
}

func TestDifferentNamesGiveDifferentSafeIDs(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(26, 1)), []rune("aB-._/: \n$'é検")
	safe, names := regexp.MustCompile(`^[\w.][\w.-]{0,62}$`), map[string]string{}
	for range 5000 {
		name := strings.Repeat("x", 70*random.IntN(2))
		for range 1 + random.IntN(4) {
			name += string(alphabet[random.IntN(len(alphabet))])
		}
		id := newID(name)
		if other, isTaken := names[id]; !safe.MatchString(id) || isTaken && other != name {
			t.Fatalf("%q has the id %q, and so has %q", name, id, other)
		}
		names[id] = name
	}
}
