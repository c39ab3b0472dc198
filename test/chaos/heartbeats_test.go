package chaos

import (
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// pulse is what one team's Alertmanager has sent: a Watchdog, and the heartbeat of each source that has one.
type pulse struct {
	cluster string
	// age is zero, or more than any timeout. One in between would count only for a switch that was adopted.
	age time.Duration
}

// changePulses leaves some teams without any.
func (w *world) changePulses() {
	w.pulses = map[string]pulse{}
	for _, team := range teams {
		if !w.oneIn(4) {
			w.pulses[team.Name] = pulse{pick(w, "eu", "us"), pick(w, 0, 0, 90*24*time.Hour)}
		}
	}
}

// feed puts the heartbeats into the fake Terdut's list of alerts, under the ids that the teams have now.
func (w *world) feed() {
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Alerts = nil
		send := func(to string, labels map[string]string) {
			manifest, exists := w.manifests[to].(*v1alpha1.TerdutTeam)
			if pulse, sends := w.pulses[to]; exists && sends && s.Team(teamName(manifest)) != nil {
				s.Alerts = append(s.Alerts, faketerdut.Alert{
					TeamID: s.Team(teamName(manifest)).ID, Labels: labels, Status: "firing", ReceivedAt: time.Now().Add(-pulse.age),
				})
			}
		}
		for team, pulse := range w.pulses {
			send(team, map[string]string{"alertname": "Watchdog", "cluster": pulse.cluster})
		}
		for _, source := range manifestsOf[*v1alpha1.TerdutAlertSource](w) {
			if source.Spec.Heartbeat == nil {
				continue // If the source has just dropped its heartbeat, the switch waits for that to stop.
			}
			send(source.Spec.TeamRef.Name, map[string]string{
				"alertname": "TerdutHeartbeat", "namespace": source.Namespace, "terdut_source": source.Name, "terdut_source_uid": string(source.UID),
			})
		}
	})
}

func (m *model) arrives(spec v1alpha1.TerdutDeadmanSwitchSpec, timeout int64) bool {
	pulse, sends := m.pulses[spec.TeamRef.Name]
	_, cluster, choosy := strings.Cut(spec.Matcher, "cluster=")
	return sends && (!choosy || cluster == pulse.cluster) && int64(pulse.age.Seconds()) < timeout
}

// draftPause gives no pause, or one that is over, running or ahead, or one that starts or ends within seconds.
func (w *world) draftPause() (from, until v1alpha1.Timestamp) {
	if w.oneIn(2) {
		return "", ""
	}
	const day = 24 * time.Hour
	soon := time.Duration(1+w.random.IntN(4)) * time.Second
	span := pick(w, [][2]time.Duration{{-2 * day, -day}, {-day, soon}, {soon, 2 * soon}, {soon, day}, {-day, 2 * day}, {day, 3 * day}}...)
	zone := pick(w, time.UTC, time.FixedZone("", -7*60*60))
	after := func(d time.Duration) v1alpha1.Timestamp {
		return v1alpha1.Timestamp(time.Now().Add(d).In(zone).Format(time.RFC3339))
	}
	return pick(w, "", after(span[0]), after(span[0])), after(span[1])
}

// timeout says how many seconds a switch must have in Terdut. What a running pause adds depends on when it was first
// applied, and on the pauses before it, so the model demands only that it is at least the time left.
func (m *model) timeout(team string, obj *v1alpha1.TerdutDeadmanSwitch) int64 {
	left := func(edge v1alpha1.Timestamp) time.Duration {
		if edge == "" {
			return 0
		}
		left := time.Until(m.parse(time.RFC3339, string(edge)))
		if 0 < left && left < time.Minute {
			m.add("the pause of %s has passed %s", obj.Name, edge) // Or its write would come at rest.
		}
		return left
	}
	timeout := seconds[obj.Spec.Timeout]
	if toStart, toEnd := left(obj.Spec.PauseFrom), left(obj.Spec.PauseUntil); toStart <= 0 && toEnd > 0 {
		timeout += int64(toEnd.Seconds())
		if held := m.teamInTerdut(team).Switch(switchName(obj)); held != nil {
			return max(timeout, held.TimeoutSeconds)
		}
	}
	return timeout
}
