# Where each team has an API key of its own, give each key a TerdutServer, all with one endpoint.
# An administrator applies the first five objects.

apiVersion: v1
kind: Namespace
metadata: {name: billing}
---
# Put in the team's key, and keep it out of Git.
apiVersion: v1
kind: Secret
metadata: {name: terdut-billing, namespace: terdut-system}
stringData: {api-key: example-key}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: billing}
spec:
  endpoint: http://terdut.terdut.svc
  apiKeySecretRef: {name: terdut-billing}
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
# What refers to the team uses the team's key, and names no server.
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
