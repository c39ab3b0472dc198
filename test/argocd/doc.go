// Package argocd syncs the chart, the examples and a team's manifests with Argo CD, whose controller runs as a local
// process. Its test has the build tag argocd, and `make test-argocd` runs it.
package argocd
