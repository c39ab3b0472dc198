// Package install tests what ships in manifests/ against a real API server: the kustomize install, the chart, the
// rights they grant, and the monitoring and GitOps files beside them.
package install
