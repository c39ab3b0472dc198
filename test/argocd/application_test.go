//go:build argocd

package argocd

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// patience only bounds a test that fails. On a busy machine, Argo CD needs over a minute to take in new CRDs.
const patience = 5 * time.Minute

// application is one of the Applications in manifests/argocd.
type application struct {
	*site
	name     string
	revision string
}

// addApplication commits the repository, and has Argo CD sync it with an Application from manifests/argocd. The patch
// is merged into that Application's source.
func (s *site) addApplication(file, name, sourcePatch string) *application {
	a := &application{site: s, name: name}
	a.commit()
	url := "file://" + s.repository
	spec := fmt.Sprintf("source: {repoURL: %q, targetRevision: %q, %s}", url, a.revision, sourcePatch)
	if s.withDefaults {
		spec += ", syncPolicy: {syncOptions: null}"
	}
	patch := fmt.Sprintf("metadata: {name: %q}\nspec: {%s}", name, spec)
	manifest := s.kubectl("patch", "--local", "-f", "manifests/argocd/"+file, "-o", "yaml", "--type=merge", "-p", patch)
	_, err := s.Kubectl(s.t.Context(), manifest, "create", "-f", "-")
	require.NoError(s.t, err)
	return a
}

func (a *application) commit() {
	a.git("add", "--all")
	a.git("commit", "--message", "Change "+a.name)
	a.revision = a.git("rev-parse", "HEAD")
}

// push commits the repository. Naming the commit in the Application saves waiting until Argo CD polls.
func (a *application) push() {
	a.commit()
	a.kubectl("-n", "argocd", "patch", "application", a.name, "--type=merge", "-p",
		fmt.Sprintf(`spec: {source: {targetRevision: %q}}`, a.revision))
}

type applicationStatus struct {
	Conditions     []struct{ Message string }
	OperationState struct{ Phase, Message string }
	Sync           struct{ Status, Revision string }
	Health         health
	Resources      []struct {
		Group, Kind, Namespace, Name, Status string
		Health                               health
	}
}

type health struct{ Status, Message string }

// awaitSynced also waits for what was pruned to be gone, since it is OutOfSync until then.
func (a *application) awaitSynced() { a.await("Synced", a.checkSynced) }

func (a *application) awaitHealthy() {
	a.await("Synced and Healthy", func(c *assert.CollectT, status applicationStatus) {
		a.checkSynced(c, status)
		assert.Equal(c, "Healthy", status.Health.Status)
		for _, r := range status.Resources {
			// Many kinds have no health, and nor would the operator's if Argo CD ignored health.yaml.
			hasHealth := r.Health.Status != "" || r.Group == v1alpha1.SchemeGroupVersion.Group
			if hasHealth && r.Health.Status != "Healthy" {
				c.Errorf("%s %s/%s is %q: %s", r.Kind, r.Namespace, r.Name, r.Health.Status, r.Health.Message)
			}
		}
	})
}

func (a *application) checkSynced(c *assert.CollectT, status applicationStatus) {
	assert.Empty(c, status.Conditions)
	assert.Equal(c, "Succeeded", status.OperationState.Phase, status.OperationState.Message)
	assert.Equal(c, a.revision, status.Sync.Revision)
	assert.Equal(c, "Synced", status.Sync.Status)
	for _, r := range status.Resources {
		if r.Status != "Synced" {
			c.Errorf("%s %s/%s is %s", r.Kind, r.Namespace, r.Name, r.Status)
		}
	}
}

func (a *application) await(what string, check func(*assert.CollectT, applicationStatus)) {
	start := time.Now()
	require.EventuallyWithT(a.t, func(c *assert.CollectT) {
		printed, err := a.Kubectl(a.t.Context(), "", "-n", "argocd", "get", "application", a.name,
			"-o", "jsonpath={.status}")
		require.NoError(c, err)
		var status applicationStatus
		require.NoError(c, json.Unmarshal([]byte(printed), &status))
		check(c, status)
	}, patience, time.Second, "waiting for %s to be %s", a.name, what)
	a.t.Logf("waited %s for %s to be %s", time.Since(start).Round(time.Second), a.name, what)
}
