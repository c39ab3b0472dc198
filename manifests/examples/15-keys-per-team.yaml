# A team that has an API key of its own. Each such key needs its own TerdutServer, and this team's is
# in 00-team-server.yaml. For another team, copy both files and replace every `billing`.
#
# An administrator applies the first three objects.

apiVersion: v1
kind: Namespace
metadata: {name: billing}
---
# No other namespace is bound to this server, so no other can use the key.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: billing, namespace: billing}
spec:
  serverRef: {name: billing}
  teamNames: [billing]
---
# Lets alert sources keep their Secrets here. The operator may then read every Secret in this namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: billing}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
# If the key may not list teams, give `teamID` here and `teamIDs` in the binding instead.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: billing, namespace: billing}
spec:
  serverRef: {name: billing}
---
# An object that refers to the team uses the team's server and key, and needs no serverRef.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: billing, namespace: billing}
spec:
  teamRef: {name: billing}
  users: [ada, grace]
  startDate: "2025-01-06"
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: alertmanager, namespace: billing}
spec:
  teamRef: {name: billing}
