package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/terdut-operator/terdut-operator/internal/tools/testpage"
)

// There is no flag for the webhook, because its URL is a credential like the API key.
const webhookVariable = "TERDUT_WEBHOOK_URL"

func newTestPageCommand() *cobra.Command {
	var (
		server        connection
		options       = testpage.Options{Clock: clock.RealClock{}}
		throughSwitch bool
		route         routeFlags
		out           output
	)
	cmd := &cobra.Command{
		Use:   "test-page",
		Short: "Page a team with a test alert, and show who is reached",
		Long: `Send a test alert to a team's webhook, and follow its incident until Terdut has paged someone.
A real phone rings. The incident is resolved afterwards, also on Ctrl-C. The test needs no cluster.
It takes the API key from ` + apiKeyVariable + ` and the webhook's URL from ` + webhookVariable + `.

With --alertmanager, the alert goes to Alertmanager instead, with the labels that you give with
--label. Alertmanager's routes then decide which team is paged. An incident that also holds a real
alert is left open.

Exit status:
  0  Someone was paged, and with --wait-ack someone acknowledged.
  1  The page failed, or something is left to clean up by hand.
  2  The test could not run, or was interrupted.`,
		Example: `  # Page whoever is on call.
  export TERDUT_ENDPOINT=https://terdut.example.com TERDUT_API_KEY=...
  export TERDUT_WEBHOOK_URL=$(kubectl get secret prometheus-webhook -o jsonpath='{.data.url}' | base64 -d)
  terdut-operator test-page

  # Also wait for a person to acknowledge, while Terdut pages the next levels.
  terdut-operator test-page --wait-ack 15m

  # Find out whom a critical alert in a namespace would page.
  terdut-operator test-page --alertmanager http://localhost:9093 --label namespace=payments --label severity=critical

  # Test that a heartbeat which stops pages someone. 7 is the id of the webhook's team.
  terdut-operator test-page --through-switch --team-id 7`,
		// cobra's own error would repeat the argument, which may well be the webhook.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("test-page takes no arguments; each label needs its own --label, " +
					"and the webhook goes in " + webhookVariable)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.WebhookURL = os.Getenv(webhookVariable)
			config, err := server.config()
			if err != nil {
				return err
			}
			if err := route.apply(cmd, &options); err != nil {
				return err
			}
			if err := validateTestPage(cmd, options, throughSwitch); err != nil {
				return err
			}
			options.Progress = cmd.OutOrStdout()
			if out.format == "json" {
				options.Progress = cmd.ErrOrStderr()
			}
			defer finishCleanup(cmd, "Stopping, once the test is cleaned up.")()

			report, err := testpage.Run(cmd.Context(), config, options)
			if report != nil {
				err = errors.Join(err, write(cmd.OutOrStdout(), out, report, report.Text()))
			}
			if err == nil && !report.Passed() {
				return errReported
			}
			return server.explain(err)
		},
	}
	server.addFlags(cmd)
	out.addFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.Severity, "severity", "critical", "the `severity` of the alert or the switch")
	flags.DurationVar(&options.Timeout, "timeout", time.Minute,
		"how long to wait for the first page; the wait for Alertmanager's peers is added")
	flags.DurationVar(&options.WaitAck, "wait-ack", 0,
		"after the first page, wait this long for a person to acknowledge")
	flags.BoolVar(&throughSwitch, "through-switch", false,
		"make a scratch switch, send it one heartbeat, and wait for it to fire")
	flags.Int64Var(&options.TeamID, "team-id", 0, "the `id` of the webhook's team, for --through-switch")
	flags.DurationVar(&options.SwitchTimeout, "switch-timeout", 10*time.Second, "the scratch switch's timeout")
	flags.StringVar(&route.url, "alertmanager", "", "send the alert through the routes of the Alertmanager at this `URL`")
	flags.StringArrayVar(&route.labels, "label", nil, "a label for --alertmanager, as `NAME=VALUE`; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("alertmanager", "through-switch")
	for _, flag := range []string{"timeout", "wait-ack", "team-id", "switch-timeout", "alertmanager", "label"} {
		completeWith(cmd, flag)
	}
	completeWith(cmd, "severity", "critical", "error", "warning", "info")
	return cmd
}

// routeFlags are the flags of a test page through Alertmanager.
type routeFlags struct {
	url    string
	labels []string
}

// apply sets the options for --alertmanager. The alert gets a severity only if --severity is given, since an extra
// label could match a route that the real alert would miss.
func (r routeFlags) apply(cmd *cobra.Command, options *testpage.Options) (err error) {
	// An empty --alertmanager, as from an unset variable, is an error. It must not silently test the webhook instead.
	if !cmd.Flags().Changed("alertmanager") {
		if len(r.labels) > 0 {
			return errors.New("--label needs --alertmanager; without it, the webhook alone decides which team is paged")
		}
		return nil
	}
	if options.Alertmanager, err = testpage.NewAlertmanager(r.url); err != nil {
		return fmt.Errorf("--alertmanager %w", err)
	}
	if cmd.Flags().Changed("severity") {
		r.labels = append(r.labels, "severity="+options.Severity)
	}
	options.Labels, err = testpage.ParseLabels(r.labels)
	return err
}

var severityPattern = regexp.MustCompile(`^[a-z0-9_-]{1,63}$`)

func validateTestPage(cmd *cobra.Command, options testpage.Options, throughSwitch bool) error {
	const longest = 24 * time.Hour
	given := cmd.Flags().Changed
	for _, flag := range []string{"timeout", "wait-ack", "switch-timeout"} {
		if d, _ := cmd.Flags().GetDuration(flag); given(flag) && (d < time.Second || d > longest) {
			return fmt.Errorf("--%s must be from 1s to 24h, not %s", flag, d)
		}
	}
	switch {
	case !severityPattern.MatchString(options.Severity):
		return errors.New("--severity must be a lower-case word of at most 63 characters, such as critical or info")
	case throughSwitch && options.TeamID < 1:
		return errors.New("--through-switch needs --team-id, the id of the webhook's team, which is a number from 1")
	case !throughSwitch && (given("team-id") || given("switch-timeout")):
		return errors.New("--team-id and --switch-timeout need --through-switch; " +
			"the webhook alone decides which team is paged")
	case options.SwitchTimeout%time.Second != 0:
		return fmt.Errorf("--switch-timeout must be whole seconds, not %s", options.SwitchTimeout)
	case options.Alertmanager == nil && strings.TrimSpace(options.WebhookURL) == "":
		return fmt.Errorf("put the team's webhook URL in the environment variable %s; "+
			"a TerdutAlertSource keeps it in the Secret <name>-webhook", webhookVariable)
	}
	return nil
}
