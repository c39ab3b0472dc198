package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// crashPoint is a write to Kubernetes. Those to Terdut lie between them, so a point on either side covers them too.
type crashPoint struct {
	method, resource string
	// stored says that the API server has the write, and only the operator never hears so.
	stored bool
}

// crashPoints has one point for each source, so that one kill tries them all. No name may be part of another word
// in a request.
type crashPoints map[string]crashPoint

// crashAt starts an operator, calls provoke, and kills the operator once every source is stuck at its point.
func (w *world) crashAt(points crashPoints, provoke func()) {
	w.t.Helper()
	var reached sync.Map
	flags := w.interceptKube(func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		body, _ := io.ReadAll(r.Body) // A request that breaks off is refused further on.
		r.Body = io.NopCloser(bytes.NewReader(body))
		for name, point := range points {
			if r.Method == point.method && strings.Contains(r.URL.Path, "/"+point.resource) && !r.URL.Query().Has("dryRun") &&
				strings.Contains(r.URL.Path+string(body), name) {
				if point.stored {
					apiServer.ServeHTTP(httptest.NewRecorder(), r)
				}
				reached.Store(name, true)
				<-r.Context().Done()
				return
			}
		}
		apiServer.ServeHTTP(reply, r)
	})
	w.startOperator(append(flags, "--workers", "16")...)
	provoke()
	for name := range points {
		w.eventually("the source "+name+" to reach its point", func() bool {
			_, stuck := reached.Load(name)
			return stuck
		})
	}
	w.operator.Kill()
}

func TestACrashAtAnyPointOfASourcesLifeLeavesOneWorkingKeyAndNoLeftover(t *testing.T) {
	const sources, secrets, switches = "terdutalertsources", "secrets", "terdutdeadmanswitches"
	w := newWorld(t, withoutOperator)
	families := map[string]family{}
	for name := range strings.FieldsSeq("able bravo charlie delta echo foxtrot golf") {
		families[name] = w.family("payments", name)
	}
	// recoverWith expects that each source ends whole, and that Terdut holds only their keys and the old ones.
	recoverWith := func(oldURLs ...string) {
		t.Helper()
		w.startOperator()
		urls := slices.Clone(oldURLs)
		for _, f := range families {
			w.awaitNewKey(f, "")
			w.refresh(f.children()...)
			urls = append(urls, f.url())
		}
		awaitEqual(t, "the working URLs", func() []string { return slices.Sorted(slices.Values(w.terdut.webhookURLs())) }, slices.Sorted(slices.Values(urls)))
		awaitEqual(t, "the number of children", func() int { return len(w.generated()) }, 5*len(families))
		equal(t, "the number of switches", len(w.terdut.team("payments").Switches), len(families))
		w.stopOperator()
	}

	t.Log("While sources are made.")
	w.crashAt(crashPoints{
		"able":    {http.MethodPut, sources, true},
		"bravo":   {http.MethodPost, secrets, false},
		"charlie": {http.MethodPost, secrets, true},
		"delta":   {http.MethodPost, switches, true},
		"echo":    {http.MethodPost, "alertmanagerconfigs", true},
		"foxtrot": {http.MethodPut, switches, false},
		"golf":    {http.MethodPost, "prometheusrules", true},
	}, func() {
		w.readyTeam("payments")
		for _, f := range families {
			w.create(f.source)
		}
	})
	recoverWith()
	equal(t, "the keys that were thrown away, of which only bravo's was lost", len(w.terdut.timesOf(deleteIntegration)), 1)

	t.Log("While lost Secrets are replaced, and others are renamed.")
	var oldURLs []string
	for _, name := range []string{"able", "bravo", "charlie", "delta"} {
		oldURLs = append(oldURLs, families[name].url())
		w.remove(families[name].secret)
	}
	for _, name := range []string{"echo", "foxtrot"} {
		f := families[name]
		w.edit(f.source, func() { f.source.Spec.SecretName = name + "-hook" })
		*f.secret = corev1.Secret{ObjectMeta: w.meta(name + "-hook")}
	}
	w.crashAt(crashPoints{
		"able":    {http.MethodPut, sources, false},
		"bravo":   {http.MethodPut, sources, true},
		"charlie": {http.MethodPost, secrets, false},
		"delta":   {http.MethodPost, secrets, true},
		"echo":    {http.MethodPost, secrets, true},
		"foxtrot": {http.MethodDelete, secrets, true},
	}, func() {})
	recoverWith(oldURLs...)
	for _, name := range []string{"able", "bravo", "charlie", "delta"} {
		w.refresh(families[name].source)
		equal(t, "the number of keys that "+name+" will retire", len(families[name].source.Status.LastApplied.Retiring), 1)
	}

	t.Log("While they are deleted.")
	for _, f := range families {
		w.delete(f.source)
	}
	w.crashAt(crashPoints{
		"able":    {http.MethodDelete, "prometheusrules", true},
		"bravo":   {http.MethodDelete, "alertmanagerconfigs", true},
		"charlie": {http.MethodDelete, switches, true},
		"delta":   {http.MethodDelete, secrets, false},
		"echo":    {http.MethodDelete, secrets, true},
		"foxtrot": {http.MethodPatch, switches, false},
		"golf":    {http.MethodPatch, sources, false},
	}, func() {})
	w.startOperator()
	for _, f := range families {
		w.awaitGone(f.source)
	}
	team := w.terdut.team("payments")
	equal(t, "the integrations", team.Integrations, nil)
	equal(t, "the switches", team.Switches, nil)
	equal(t, "the children", w.generated(), nil)
}
