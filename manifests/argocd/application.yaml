# Installs the chart with Argo CD. Put in your repository, image and server; see docs/gitops.md.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  # This is also the name of the Helm release.
  name: terdut-operator
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/terdut-operator.git
    targetRevision: v0.4.0
    path: manifests/chart
    helm:
      valuesObject:
        image: {repository: registry.example.com/terdut-operator, tag: v0.4.0}
        server:
          endpoint: https://terdut.example.com
          apiKeySecretRef: {name: terdut}
        bindings:
          - namespace: monitoring
        # The name of your kube-prometheus-stack release. Without it, Prometheus ignores the operator's metrics and rules.
        monitoringLabels: {release: monitoring}
  destination:
    server: https://kubernetes.default.svc
    namespace: terdut-system
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
