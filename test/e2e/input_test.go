package e2e

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const byteOrderMark = "\ufeff"

func TestAURLThatAlertmanagerCouldNotUseIsNeverHandedOn(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	w.terdut.Edit(func(s *faketerdut.State) { payments(*s).Integrations = []faketerdut.Integration{{Name: byHand}} })
	url := w.terdut.webhookURLs()[0]
	hooks := &corev1.Secret{ObjectMeta: w.meta("hooks"), Data: map[string][]byte{
		"newline":         []byte(url + "\n"),
		"byte-order-mark": []byte(byteOrderMark + url),
		"no-scheme":       []byte(strings.TrimPrefix(url, "http://")),
	}}
	w.create(hooks)
	var sources []client.Object
	for key := range hooks.Data {
		source := w.alertSource("payments", key)
		source.Spec.Route, source.Spec.ExistingURLSecretRef = &v1alpha1.Route{}, &v1alpha1.SecretKeyReference{Name: hooks.Name, Key: key}
		sources = append(sources, source)
	}
	routes := func() []client.Object {
		return w.list(t.Context(), &monitoringv1alpha1.AlertmanagerConfigList{}, w.namespace)
	}

	w.create(sources...)
	w.awaitNotReady(sources...)
	w.terdut.awaitChecks(2)
	equal(t, "the routes", described(routes()...), nil)

	w.edit(hooks, func() {
		for key := range hooks.Data {
			hooks.Data[key] = []byte(url)
		}
	})
	w.awaitReady(sources...)
	equal(t, "the number of routes", len(routes()), len(sources))
}

// savedByPowerShell is a line in little-endian UTF-16, after a byte-order mark.
func savedByPowerShell(line string) []byte {
	var saved []byte
	for _, unit := range utf16.Encode([]rune(byteOrderMark + line + "\r\n")) {
		saved = binary.LittleEndian.AppendUint16(saved, unit)
	}
	return saved
}

func TestAKeyAndATopicSavedAsUTF16Work(t *testing.T) {
	const topic = "a-topic-saved-on-windows"
	w := newWorld(t, unconnected)
	w.keepSecret(topic)
	w.terdut.secret.Data = map[string][]byte{"api-key": savedByPowerShell(w.terdut.key), "ada": savedByPowerShell(topic)}
	ada := w.user("ada")
	ada.Spec.NtfyTopic, ada.Spec.NtfyTopicSecretRef = nil, &v1alpha1.SecretKeyReference{Name: w.terdut.secret.Name, Key: "ada"}

	w.create(w.terdut.connection()...)
	w.awaitReady(w.terdut.server)
	w.apply(ada)
	equal(t, "the topic", w.terdut.Snapshot().User("ada").NtfyTopic, topic)
}

func TestMillisecondsAndEmptyStringsCarryOverFromTerdutsOwnOperator(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.readyTeam("payments")
	kubectlApply(t, w.typed("TerdutDeadmanSwitch", "watchdog", `timeout: 60000ms, name: "", severity: ""`))
	kubectlApply(t, w.typed("TerdutAlertSource", "prometheus", `heartbeat: {timeout: 600000ms, severity: ""}`))

	w.awaitReady(w.deadmanSwitch("payments", "watchdog"), w.alertSource("payments", "prometheus"))
	held := show(w.terdut.team("payments").Switches, func(sw faketerdut.Switch) (string, bool) {
		return fmt.Sprintf("%s %ds %s", sw.Name, sw.TimeoutSeconds, sw.Severity), true
	})
	equal(t, "the switches", slices.Sorted(slices.Values(held)),
		[]string{w.namespace + "/prometheus-heartbeat 600s critical", w.namespace + "/watchdog 60s critical"})
}
