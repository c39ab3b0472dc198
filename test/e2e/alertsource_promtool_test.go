//go:build promtool

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// The blanks are the alert's name, its labels and its annotations. There are no input series: it needs none.
const heartbeatRuleTest = `
rule_files: [rules.yaml]
tests:
  - alert_rule_test:
      - &firing {eval_time: 0m, alertname: %q, exp_alerts: [{exp_labels: %s, exp_annotations: %s}]}
      - {<<: *firing, eval_time: 24h}
`

func TestPromtoolTheGeneratedRuleAlwaysFiresWithTheLabelsThatItsSwitchWatches(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withClusterName("home-lab"))
	f := w.readyFamily()
	watched := map[string]string{"severity": "none"}
	for term := range strings.SplitSeq(w.terdut.team("payments").Switches[0].Matcher, ",") {
		label, value, _ := strings.Cut(term, "=")
		watched[label] = value
	}

	rules, err := yaml.Marshal(f.rule.Spec)
	must(t, err)
	labels, err := json.Marshal(watched)
	must(t, err)
	annotations, err := json.Marshal(f.rule.Spec.Groups[0].Rules[0].Annotations)
	must(t, err)
	dir := t.TempDir()
	rulesFile, testFile := filepath.Join(dir, "rules.yaml"), filepath.Join(dir, "test.yaml")
	must(t, os.WriteFile(rulesFile, rules, 0o600))
	must(t, os.WriteFile(testFile, fmt.Appendf(nil, heartbeatRuleTest, watched["alertname"], labels, annotations), 0o600))

	for _, args := range [][]string{{"check", "rules", rulesFile}, {"test", "rules", testFile}} {
		if output, err := cluster.Run(t.Context(), "", "promtool", args...); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
}
