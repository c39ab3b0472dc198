# Gives the first example's team a second webhook, for a second Alertmanager. Each webhook has its own
# key, which you can replace or revoke alone. The operator writes the URL to the Secret
# `staging-webhook`, under the key `url`.
#
# Do not let both Alertmanagers send a Watchdog that matches the same switch. One that lives would
# hide one that has died. Give each Watchdog a label, such as `cluster`, and a switch of its own.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: staging, namespace: default}
spec:
  teamRef: {name: platform}
