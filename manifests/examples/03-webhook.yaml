# Gives the team a second webhook, so that another Alertmanager has a key of its own, which can be
# replaced or revoked alone. The URL lands in the Secret `staging-webhook`, under the key `url`.
#
# Do not send it a second Watchdog with the first example's matcher: either would feed the switch,
# and hide the other's death. Give each a label, such as `cluster`, and a switch of its own.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: staging, namespace: default}
spec:
  teamRef: {name: platform}
