# Pages the first example's team when another team would page nobody, or anything else is amiss with
# the operator's objects. Needs prometheus-operator. The route of 06-cluster-wide-alerts.yaml takes
# these alerts too, so one of the two is enough.

# Lets alert sources keep their Secrets here.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: terdut-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
# The operator's alerts have its own namespace, so the source stands there.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: operator, namespace: terdut-system}
spec:
  teamRef: {name: platform, namespace: default}
  childLabels: {release: monitoring}
  route:
    matchers: [{name: severity, value: critical|warning, matchType: "=~"}]
    # An alert that joins an open incident pages nobody, so each namespace gets its own.
    groupBy: [alertname, exported_namespace]
