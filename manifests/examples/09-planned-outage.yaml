# A switch that sits out a planned outage, and still fires if the heartbeat does not come back.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: storage, namespace: default}
spec:
  teamRef: {name: platform}
  matcher: alertname=StorageHeartbeat
  timeout: 10m
  # Put in the end of your outage, at most 30 days ahead. A time in the past, like this, does nothing.
  pauseUntil: "2025-03-01T06:00:00Z"
