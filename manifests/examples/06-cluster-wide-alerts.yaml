# Sends the alerts of the whole cluster to one team. Needs prometheus-operator.
#
# By default a route sees only the alerts of its own namespace. So put the source in Alertmanager's
# namespace, and give kube-prometheus-stack these values:
#
#   alertmanager:
#     alertmanagerSpec:
#       alertmanagerConfigMatcherStrategy: {type: OnNamespaceExceptForAlertmanagerNamespace}

# Your cluster has this namespace already, so leave this object out of your copy.
apiVersion: v1
kind: Namespace
metadata: {name: monitoring}
---
# Named after the team, so that it does not replace a binding that the Helm install made here.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: infrastructure, namespace: monitoring}
spec:
  teamNames: [infrastructure]
---
# Lets alert sources keep their Secrets here. The operator may then read every Secret in this namespace.
# The namespace needs it once, however many teams it has.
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
metadata: {name: infrastructure, namespace: monitoring}
spec:
  teamRef: {name: infrastructure}
  childLabels: {release: monitoring}
  route:
    # This also leaves out the stock Watchdog, which always fires and would open an incident.
    matchers: [{name: severity, value: critical|warning, matchType: "=~"}]
    # The operator's own alerts name the affected namespace in `exported_namespace`. With that label
    # here, each affected namespace gets an incident of its own.
    groupBy: [alertname, namespace, exported_namespace]
  heartbeat: {}
