# Generated from manifests/chart by "make generate". Do not edit.
#
# To uninstall, run `kubectl delete -f manifests/install.yaml`. `kubectl delete -k` would also delete the CRDs, and so
# every object, and would wait for ever for the operator to remove their finalizers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/terdut.ryuvia.com_terdutalertsources.yaml
  - crds/terdut.ryuvia.com_terdutdeadmanswitches.yaml
  - crds/terdut.ryuvia.com_terdutescalationrules.yaml
  - crds/terdut.ryuvia.com_terdutschedules.yaml
  - crds/terdut.ryuvia.com_terdutserverbindings.yaml
  - crds/terdut.ryuvia.com_terdutservers.yaml
  - crds/terdut.ryuvia.com_terdutteams.yaml
  - crds/terdut.ryuvia.com_terdutusers.yaml
  - namespace.yaml
  - install.yaml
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
