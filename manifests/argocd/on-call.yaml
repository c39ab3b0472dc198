# Applies your teams' manifests with Argo CD. Put in your repository and folder; see docs/gitops.md.
# Keep the objects in one sync wave, and do not add PruneLast=true: either would break a rename.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  # It has no finalizer, so `kubectl delete` of this Application leaves the objects, and Terdut, as they are.
  name: on-call
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: on-call
    # Otherwise Argo CD ignores subfolders, and prunes a file that moves into one.
    # Leave this out if the folder has a kustomization.yaml.
    directory: {recurse: true}
  destination:
    server: https://kubernetes.default.svc
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions:
      - ServerSideApply=true
      # Otherwise a renamed alert source may lose its Secret and its route before its successor works.
      - PrunePropagationPolicy=background
