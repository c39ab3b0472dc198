# Installs the chart with Flux. Put in your repository, image and server; see docs/install.md.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: terdut-operator
  namespace: flux-system
spec:
  interval: 1h
  url: https://git.example.com/terdut-operator.git
  ref: {tag: v0.1.0}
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
  # Otherwise Flux leaves existing CRDs as they are.
  install: {crds: CreateReplace, createNamespace: true}
  upgrade: {crds: CreateReplace}
  values:
    image: {repository: registry.example.com/terdut-operator, tag: v0.1.0}
    server:
      endpoint: https://terdut.example.com
      apiKeySecretRef: {name: terdut}
    bindings:
      - namespace: monitoring
