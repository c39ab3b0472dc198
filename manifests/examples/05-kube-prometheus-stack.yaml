# Sends the critical alerts of the namespace `payments` to the team of 04-onboard-a-team.yaml, and
# opens an incident if Prometheus or Alertmanager goes quiet. Needs prometheus-operator.
#
# For another team, copy this file too, and replace every `payments`.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: prometheus, namespace: payments}
spec:
  teamRef: {name: payments}
  # The name of your kube-prometheus-stack release. Its Prometheus ignores a rule that lacks this label.
  childLabels: {release: monitoring}
  route:
    matchers: [{name: severity, value: critical}]
  heartbeat: {timeout: 5m}
