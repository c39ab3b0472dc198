# Applies your teams' manifests with Flux. Put in your repository and folder; see docs/gitops.md.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: on-call
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./on-call
  # The Kustomization that holds helmrelease.yaml, and so brings the CRDs.
  dependsOn: [{name: terdut-operator}]
  interval: 10m
  retryInterval: 1m
  prune: true
  # A commit passes only once Terdut agrees with it. The next commit waits for that, or for the timeout.
  wait: true
  timeout: 2m
  # With true, Flux answers any refused edit, even a typo, by deleting the object.
  force: false
  # Otherwise deleting or renaming this Kustomization deletes every switch, ladder and webhook in it.
  deletionPolicy: Orphan
