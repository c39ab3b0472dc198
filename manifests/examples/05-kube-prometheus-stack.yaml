# Sends the critical alerts of the namespace `payments` to the team of 04-onboard-a-team.yaml, and
# opens an incident if Prometheus or Alertmanager goes quiet. Needs prometheus-operator.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: prometheus, namespace: payments}
spec:
  teamRef: {name: payments}
  # The name of your kube-prometheus-stack release. Prometheus ignores a rule without it.
  childLabels: {release: monitoring}
  route:
    matchers: [{name: severity, value: critical}]
  heartbeat: {timeout: 5m}
