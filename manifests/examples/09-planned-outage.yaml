# A switch that sits out a planned outage, and still fires if the heartbeat does not come back.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: storage, namespace: default}
spec:
  teamRef: {name: platform}
  matcher: alertname=StorageHeartbeat
  timeout: 10m
  # Put in your own times, at most 30 days apart. A pause in the past, like this, does nothing.
  # The operator starts the pause, so start it before an outage that takes the operator down too.
  pauseFrom: "2025-03-01T01:45:00Z"
  pauseUntil: "2025-03-01T06:00:00Z"
