# Lets the operator read and write every Secret, AlertmanagerConfig and PrometheusRule, as the chart's
# rbac.clusterWideSecrets=true does. Alert sources then need no RoleBinding in their namespace; see docs/tenancy.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: cluster-role.yaml
