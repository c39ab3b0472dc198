package prove

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

// reloadMinutes is how long the story's Alertmanager goes on using a URL that has left the Secret.
const reloadMinutes = 4

// sendWatchdog plays an Alertmanager that sends a heartbeat each minute, until the test ends.
func (r *run) sendWatchdog() {
	var urls []string
	send := func() {
		urls = append(urls, urlIn(r.cluster.Get(memcluster.Key{Kind: "Secret", Namespace: r.namespace("a"), Name: "it"})))
		body := strings.NewReader(`{"alerts": [{"status": "firing", "labels": {"alertname": "Watchdog"}}]}`)
		url := urls[max(0, len(urls)-1-reloadMinutes)]
		r.terdut.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(r.t.Context(), http.MethodPost, url, body))
	}
	send()
	r.processes.Go(func() {
		for time.Sleep(time.Minute); r.t.Context().Err() == nil; time.Sleep(time.Minute) {
			send()
		}
	})
}

// needlessIncidents lists the incidents that the heartbeat has opened. After a fault the operator may be too late to
// keep an old switch from firing, or to make a new one, so only what the old team received counts then.
func (r *run) needlessIncidents() (lines []string) {
	state := r.terdut.Snapshot()
	for _, incident := range state.Incidents {
		if !r.faulty || incident.SwitchID == 0 && incident.TeamID == state.Team("ops").ID {
			lines = append(lines, "an incident was opened: "+incident.Title)
		}
	}
	return lines
}
