package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// story prints only what it has checked.
type story struct {
	*playground.Playground
}

func runStory(ctx context.Context) (err error) {
	p, err := playground.Start(ctx, playground.Options{ResyncInterval: time.Second, Progress: os.Stdout})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Stop()) }()

	s := story{p}
	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Manifests become a dead man's switch, with someone on call", s.applySwitch},
		{"Someone deletes the switch on the server, behind the operator's back", s.repairDrift},
		{"A pull request would rename the switch", s.plan},
		{"The objects are deleted", s.deleteAll},
		{"They come back, with an escalation ladder and a second webhook", s.applyAll},
		{"A heartbeat arrives", s.arm},
		{"The heartbeats stop", s.fire},
	} {
		fmt.Printf("\n%d. %s\n", i+1, step.title)
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	fmt.Println("\nEvery step passed, against the fake Terdut. `make dev` leaves the same running to play with.")
	return nil
}

func (s story) applySwitch(ctx context.Context) error {
	say("$ kubectl apply -f %s", firstSwitch)
	if err := s.Apply(ctx, firstSwitch); err != nil {
		return err
	}
	if _, err := s.heldSwitch(); err != nil {
		return err
	}
	say("The switch is Ready, since the server holds it. It is not Active, since nothing feeds it yet.")
	return s.showSwitch(ctx, metav1.ConditionFalse)
}

func (s story) applyAll(ctx context.Context) error {
	say("$ kubectl apply -f <examples 01 to 03>")
	if err := s.Apply(ctx, firstSwitch, paging, webhook); err != nil {
		return err
	}
	return s.show(ctx, "get", "terdutschedules")
}

func (s story) repairDrift(ctx context.Context) error {
	s.Terdut.Edit(func(state *faketerdut.State) { state.Team(teamName).Switches = nil })
	return s.Await(ctx, func() error {
		restored, err := s.heldSwitch()
		if err == nil {
			say("The operator has restored %q, with id %d.", restored.Name, restored.ID)
		}
		return err
	})
}

func (s story) plan(ctx context.Context) error {
	path, err := sandbox.Path(firstSwitch)
	if err != nil {
		return err
	}
	manifests, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	say("$ terdut-operator plan -f <the edit> --against %s", firstSwitch)
	renamed := strings.Replace(string(manifests), "{name: prometheus,", "{name: watchdog,", 1)
	output, err := s.Run(ctx, renamed, s.Binary, "plan", "-f", "-", "--against", path, "--allow-destroy", "--endpoint=")
	_, changes, _ := strings.Cut(output, "\n\n") // The verdict comes first.
	changes, _, _ = strings.Cut(changes, "\n\n")
	if err != nil || !strings.Contains(changes, "-/+") {
		return errors.Join(fmt.Errorf("the plan does not show the replacement: %s", output), err)
	}
	say("%s", strings.ReplaceAll(changes, "\n", "\n   "))
	return nil
}

func (s story) arm(ctx context.Context) error {
	if err := s.sendHeartbeat(ctx); err != nil {
		return err
	}
	if armed, err := s.heldSwitch(); err != nil || armed.LastHeartbeat.IsZero() || len(s.Terdut.Snapshot().Incidents) > 0 {
		return errors.Join(errors.New("the heartbeat did not arm the switch, or opened an incident"), err)
	}
	say("A Watchdog alert reaches the webhook.")
	return s.showSwitch(ctx, metav1.ConditionTrue)
}

func (s story) fire(ctx context.Context) error {
	say("No other follows. To spare you the 15 minutes:")
	if err := s.show(ctx, "patch", "tddms", "prometheus", "--type=merge", "-p", `{"spec":{"timeout":"3s"}}`); err != nil {
		return err
	}

	var incident faketerdut.Incident
	err := s.Await(ctx, func() error {
		incidents := s.Terdut.Snapshot().Incidents
		if len(incidents) == 0 {
			return errors.New("no incident has opened")
		}
		incident = incidents[0]
		return nil
	})
	if err != nil {
		return err
	}
	say("An incident opens: %q, %s.", incident.Title, incident.Severity)
	return sayPages(incident.Pages)
}

func (s story) sendHeartbeat(ctx context.Context) error {
	url, err := s.Webhook(ctx, namespace, webhookSecret)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(watchdog))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the webhook answered %s", response.Status)
	}
	return nil
}

func sayPages(pages []faketerdut.Page) error {
	if len(pages) < 2 || slices.ContainsFunc(pages, func(page faketerdut.Page) bool { return page.Username == "" || page.Topic == "" }) {
		return fmt.Errorf("the incident does not reach a person at every level: %+v", pages)
	}
	var next []string
	for _, page := range pages[1:] {
		next = append(next, page.Username)
	}
	say("It pages %s, who is on call, on the topic %s; after %.0f minutes without an answer, %s.",
		pages[0].Username, pages[0].Topic, pages[1].After.Minutes(), strings.Join(next, " and "))
	return nil
}

func (s story) deleteAll(ctx context.Context) error {
	say("$ kubectl delete -f %s", firstSwitch)
	if _, err := s.Kubectl(ctx, "", "delete", "--wait=false", "-f", firstSwitch); err != nil {
		return err
	}
	err := s.Await(ctx, func() error {
		left, err := s.Objects(ctx)
		for _, obj := range left {
			if obj.Kind != "TerdutServer" {
				err = errors.Join(err, fmt.Errorf("%s %s is still there", obj.Kind, obj.Name))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	state := s.Terdut.Snapshot()
	team := state.Team(teamName)
	if team == nil || len(state.Users) == 0 || len(team.Switches)+len(team.Integrations) > 0 {
		return fmt.Errorf("the server should hold only the team and its users, and holds %+v", state)
	}
	say("The switch and the webhook are gone. The team and its user hold history, and stay.")
	return nil
}

func (s story) heldSwitch() (*faketerdut.Switch, error) {
	if held := s.Terdut.Snapshot().Team(teamName).Switch(switchName); held != nil {
		return held, nil
	}
	return nil, fmt.Errorf("the server has no switch %q", switchName)
}

// showSwitch shows the switch once its Active condition has this status.
func (s story) showSwitch(ctx context.Context, active metav1.ConditionStatus) error {
	err := s.Await(ctx, func() error {
		_, err := s.Kubectl(ctx, "", "wait", "--for=condition=Active="+string(active), "--timeout=0", "tddms/prometheus")
		return err
	})
	if err != nil {
		return err
	}
	return s.show(ctx, "get", "terdutdeadmanswitches")
}

// show runs kubectl, and prints the command and its output as a terminal would.
func (s story) show(ctx context.Context, args ...string) error {
	words := slices.Clone(args)
	for i, word := range words {
		if strings.Contains(word, `"`) {
			words[i] = "'" + word + "'"
		}
	}
	say("$ kubectl %s", strings.Join(words, " "))
	output, err := s.Kubectl(ctx, "", args...)
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			say("%s", line)
		}
	}
	return err
}

func say(format string, args ...any) {
	fmt.Printf("   "+format+"\n", args...)
}
