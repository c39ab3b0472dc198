# Sends the alerts of the whole cluster to one team. The source stands in Alertmanager's own
# namespace, and kube-prometheus-stack needs these values, or the route sees only that namespace:
#
#   alertmanager:
#     alertmanagerSpec:
#       alertmanagerConfigMatcherStrategy: {type: OnNamespaceExceptForAlertmanagerNamespace}

apiVersion: v1
kind: Namespace
metadata: {name: monitoring}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default, namespace: monitoring}
spec:
  teamNames: [infrastructure]
---
# Lets alert sources keep their Secrets here. The operator may then read every Secret in this namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: infrastructure, namespace: monitoring}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: infrastructure, namespace: monitoring}
spec:
  teamRef: {name: infrastructure}
  users: [ada, grace]
  startDate: "2025-01-06"
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: cluster, namespace: monitoring}
spec:
  teamRef: {name: infrastructure}
  childLabels: {release: monitoring}
  route:
    # This also leaves out the stock Watchdog, which always fires and would open an incident.
    matchers: [{name: severity, value: critical|warning, matchType: "=~"}]
    # The last label gives each namespace that the operator alerts about an incident of its own.
    groupBy: [alertname, namespace, exported_namespace]
  heartbeat: {}
