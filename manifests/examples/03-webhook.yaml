# Gives the team a webhook, for an Alertmanager that you configure yourself. The URL lands in the
# Secret `alertmanager-webhook`, under the key `url`. docs/alertmanager.md has the route to go with it.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: alertmanager, namespace: default}
spec:
  teamRef: {name: platform}
