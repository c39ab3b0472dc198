//go:build flux

package flux

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// repository plays a Git repository and its GitRepository. A test edits the files, and then pushes them.
type repository struct {
	site
	name  string
	files map[string]string
	// kustomizations are the names of those that apply the repository.
	kustomizations []string
	commits        int
}

func (s site) newRepository(name string) *repository {
	return &repository{site: s, name: name, files: map[string]string{}}
}

// addKustomization applies the example Kustomization to a folder. The patch is merged into the example's spec.
func (r *repository) addKustomization(name, folder, patch string) {
	patch = fmt.Sprintf("metadata: {name: %s}\nspec: {sourceRef: {name: %s}, path: ./%s, %s}",
		name, r.name, folder, patch)
	manifest := r.kubectl("", "patch", "--local", "-f", "manifests/flux/on-call.yaml",
		"-o", "yaml", "--type=merge", "-p", patch)
	r.kubectl(manifest, "create", "--validate=strict", "-f", "-")
	r.kustomizations = append(r.kustomizations, name)
}

// push commits the files, and expects each Kustomization to pass at its first attempt.
func (r *repository) push() {
	r.t.Helper()
	r.commit()
	for _, name := range r.kustomizations {
		ready := r.awaitOutcome(name)
		require.Equal(r.t, metav1.ConditionTrue, ready.Status, "commit %d, %s: %s", r.commits, name, ready.Message)
	}
}

func (r *repository) revision() string { return fmt.Sprintf("main@sha1:%040x", r.commits) }

// commit does source-controller's work: it packs the files, and names the archive in the GitRepository's status.
func (r *repository) commit() {
	r.commits++
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	require.NoError(r.t, packed.AddFS(r.tree()))
	require.NoError(r.t, packed.Close())
	require.NoError(r.t, zipped.Close())
	file := fmt.Sprintf("%s-%d.tar.gz", r.name, r.commits)
	require.NoError(r.t, os.WriteFile(filepath.Join(r.artifactDir, file), archive.Bytes(), 0o600))

	const source = `
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: %s, namespace: flux-system}
status:
  artifact: {url: %q, path: %q, digest: "sha256:%x", revision: %q, lastUpdateTime: %q}
`
	url, digest, now := r.artifactURL+"/"+file, sha256.Sum256(archive.Bytes()), time.Now().Format(time.RFC3339)
	r.kubectl(fmt.Sprintf(source, r.name, url, file, digest, r.revision(), now), "apply", "--server-side", "-f", "-")
}

// tree is a copy of the files as they are now.
func (r *repository) tree() fs.FS {
	tree := fstest.MapFS{}
	for path, text := range r.files {
		tree[path] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return tree
}

// awaitOutcome waits until the Kustomization has tried the last commit, and gives its Ready condition. A failure cannot
// be missed, since it stands for the whole retryInterval.
func (r *repository) awaitOutcome(name string) (ready *metav1.Condition) {
	r.t.Helper()
	r.await(name+" to try "+r.revision(), func(c *assert.CollectT) {
		printed, err := r.Kubectl(r.t.Context(), "", "-n", "flux-system", "get", "kustomization", name,
			"-o", "jsonpath={.status}")
		require.NoError(c, err)
		var status struct {
			LastAttemptedRevision string
			Conditions            []metav1.Condition
		}
		require.NoError(c, json.Unmarshal([]byte(printed), &status))
		ready = meta.FindStatusCondition(status.Conditions, "Ready")
		require.NotNil(c, ready)
		require.NotContains(c, []string{"Progressing", "DependencyNotReady"}, ready.Reason, ready.Message)
		require.Equal(c, r.revision(), status.LastAttemptedRevision, ready.Message)
	})
	return ready
}
