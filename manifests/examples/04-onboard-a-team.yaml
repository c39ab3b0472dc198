# A team in a namespace of its own. An administrator applies the first five objects.
# The team is Active once it has an alert source, such as the next example's.

apiVersion: v1
kind: Namespace
metadata: {name: payments}
---
# The namespace may manage this team, and no other.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default, namespace: payments}
spec:
  teamNames: [payments]
---
# Lets alert sources keep their Secrets here. The operator may then read every Secret in this namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: payments}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
# Whoever knows a topic can read its pages, so this one is kept in a Secret.
apiVersion: v1
kind: Secret
metadata: {name: ntfy-topics, namespace: terdut-system}
stringData: {linus: example-topic}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: linus}
spec:
  email: linus@example.com
  ntfyTopicSecretRef: {name: ntfy-topics, key: linus}
---
# The team applies the rest, for which the role `edit` in its namespace is enough.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: payments, namespace: payments}
spec:
  members:
    - {username: ada, role: Owner}
    - {username: grace}
    - {username: linus}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: payments, namespace: payments}
spec:
  teamRef: {name: payments}
  users: [ada, grace, linus]
  startDate: "2025-01-06"
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata: {name: payments, namespace: payments}
spec:
  teamRef: {name: payments}
  levels:
    - {timeout: 5m, targets: [{type: OnCall}]}
    - {timeout: 10m, targets: [{type: User, username: ada}]}
  repeatCount: 2
  fallbackTopic: payments-all
