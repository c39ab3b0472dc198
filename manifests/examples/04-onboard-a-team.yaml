# A team in a namespace of its own. To add a team, copy this file and replace every `payments`:
#
#   sed s/payments/checkout/g 04-onboard-a-team.yaml > checkout.yaml
#
# The people are in the first two examples, so that several teams can name the same person. Anyone
# else whom you name needs a TerdutUser too, as in 02-paging.yaml, unless Terdut has them already.
# The team turns Active once it has an alert source, such as the one in the next example.
#
# An administrator applies the first three objects.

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
# See "Narrow rights" in docs/tenancy.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: payments}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
# The team can apply the rest itself, with the role `edit` in its namespace.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: payments, namespace: payments}
spec:
  members:
    - {username: ada, role: Owner}
    - {username: grace}
    - {username: linus}
---
# Turns of a week each. The start date is a Monday, so every hand-over is on a Monday.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: payments, namespace: payments}
spec:
  teamRef: {name: payments}
  users: [ada, grace, linus]
  startDate: "2025-01-06"
---
# Pages whoever is on call, and after five minutes without an answer, ada.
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
