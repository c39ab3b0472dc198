# Sends the operator's own alerts to the first example's team. They fire when a team would page nobody,
# or when something else is wrong with one of the operator's objects. Needs prometheus-operator.
#
# The route in 06-cluster-wide-alerts.yaml takes these alerts too, so you need only one of the two files.

# Lets alert sources keep their Secrets here.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: terdut-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
# A route sees only the alerts of its own namespace, and the operator's alerts belong to terdut-system.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: operator, namespace: terdut-system}
spec:
  teamRef: {name: platform, namespace: default}
  childLabels: {release: monitoring}
  route:
    matchers: [{name: severity, value: critical|warning, matchType: "=~"}]
    # An alert that joins an open incident pages nobody. So each affected namespace gets its own incident.
    groupBy: [alertname, exported_namespace]
