# Takes away the operator's cluster-wide rights to Secrets, AlertmanagerConfigs and PrometheusRules, as the chart's
# rbac.clusterWideSecrets=false does. Each namespace with alert sources then needs a RoleBinding; see docs/tenancy.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: cluster-role.yaml
