# Installs the chart with Flux. Put in your repository, image and server; see docs/gitops.md.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: terdut-operator
  namespace: flux-system
spec:
  interval: 1h
  url: https://git.example.com/terdut-operator.git
  ref: {tag: v0.4.0}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: terdut-operator
  namespace: flux-system
spec:
  interval: 1h
  # Otherwise Flux puts the target namespace in front of the name.
  releaseName: terdut-operator
  targetNamespace: terdut-system
  chart:
    spec:
      chart: ./manifests/chart
      sourceRef: {kind: GitRepository, name: terdut-operator}
      # Otherwise Flux upgrades only when the version in Chart.yaml changes.
      reconcileStrategy: Revision
  # Without `crds`, Flux leaves existing CRDs as they are. A release waits for its TerdutServer, so it fails while Terdut
  # is down; without `strategy`, which needs Flux 2.7, it would not be tried again.
  install:
    createNamespace: true
    crds: CreateReplace
    strategy: {name: RetryOnFailure}
  upgrade:
    crds: CreateReplace
    strategy: {name: RetryOnFailure}
  values:
    image: {repository: registry.example.com/terdut-operator, tag: v0.4.0}
    server:
      endpoint: https://terdut.example.com
      apiKeySecretRef: {name: terdut}
    bindings:
      - namespace: monitoring
    # The name of your kube-prometheus-stack release. Without it, Prometheus ignores the operator's metrics and rules.
    monitoringLabels: {release: monitoring}
