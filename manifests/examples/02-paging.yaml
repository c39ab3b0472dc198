# Makes the team's incidents reach a person: two users, a weekly rotation and an escalation ladder.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: ada}
spec:
  email: ada@example.com
  ntfyTopic: ada-pages
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: grace}
spec:
  email: grace@example.com
  ntfyTopic: grace-pages
---
# The start date only fixes whose week it is, here from Monday to Sunday. It never needs updating.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: platform, namespace: default}
spec:
  teamRef: {name: platform}
  users: [ada, grace]
  startDate: "2025-01-06"
---
# Pages whoever is on call, and after five minutes without an answer, both.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata: {name: platform, namespace: default}
spec:
  teamRef: {name: platform}
  levels:
    - timeout: 5m
      targets: [{type: OnCall}]
    - timeout: 10m
      targets: [{type: User, username: ada}, {type: User, username: grace}]
