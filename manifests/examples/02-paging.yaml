# Gives the first example's team a second person, and an escalation ladder for when ada does not answer.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: grace}
spec:
  email: grace@example.com
  ntfyTopic: grace-pages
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
