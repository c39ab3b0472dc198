#!/usr/bin/env bash
# Renders the chart, with its default values, into the manifests for those who do without Helm.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../manifests"

header='# Generated from manifests/chart by "make generate". Do not edit.'

# render prints the chart's objects without Helm's marks, and without blank lines.
render() {
  ../bin/helm template terdut-operator chart --namespace terdut-system "$@" |
    grep -v -e '^# Source: ' -e 'app.kubernetes.io/managed-by: ' -e '^$'
}

# Apart from the install, so that an uninstall does not delete the objects in the namespace. They would wait for ever
# for their finalizers to be removed.
cat >namespace.yaml <<YAML
$header
apiVersion: v1
kind: Namespace
metadata:
  name: terdut-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
YAML

{
  echo "$header"
  echo "# It needs namespace.yaml and crds/, which \`kubectl apply -k manifests\` applies with it."
  render
} >install.yaml

{
  echo "$header"
  render --set rbac.clusterWideSecrets=true --show-only templates/cluster-role.yaml
} >components/cluster-wide-secrets/cluster-role.yaml

# Apart from the install, since it needs prometheus-operator's CRDs.
{
  echo "$header"
  render --set serviceMonitor.enabled=true,prometheusRule.enabled=true --show-only templates/monitoring.yaml
} >monitoring.yaml

cat >kustomization.yaml <<YAML
$header
#
# To uninstall, run \`kubectl delete -f manifests/install.yaml\`. \`kubectl delete -k\` would also delete the CRDs, and so
# every object, and would wait for ever for the operator to remove their finalizers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
$(printf '  - %s\n' crds/*.yaml namespace.yaml install.yaml)
components:
  - components/name-references
patches:
  # For the same reason, Argo CD and Flux are told never to delete the CRDs or the namespace.
  - target:
      kind: CustomResourceDefinition|Namespace
    patch: |-
      kind: any
      metadata:
        name: all
        annotations:
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          kustomize.toolkit.fluxcd.io/prune: disabled
YAML
