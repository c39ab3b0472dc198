# Two more people, and an escalation ladder for the first example's team.
#
# A user belongs to no team and no namespace. Write each person once, and name them in any number of teams.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: grace}
spec:
  email: grace@example.com
  ntfyTopic: grace-pages
---
# Whoever knows a topic can read its pages, so linus's topic is in a Secret. Keep a real one out of Git.
# Give each person a Secret of their own, in the operator's namespace.
apiVersion: v1
kind: Secret
metadata: {name: ntfy-topic-linus, namespace: terdut-system}
stringData: {topic: example-topic}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: linus}
spec:
  email: linus@example.com
  ntfyTopicSecretRef: {name: ntfy-topic-linus, key: topic}
---
# Pages whoever is on call. If nobody answers within five minutes, it pages both ada and grace.
# On a day when the team's schedule says that someone is away, the ladder leaves that person out.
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
