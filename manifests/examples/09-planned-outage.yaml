# A switch that stays quiet during a planned outage. It still fires if the heartbeat does not come back afterwards.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: storage, namespace: default}
spec:
  teamRef: {name: platform}
  matcher: alertname=StorageHeartbeat
  timeout: 10m
  # Put in your own times, at most 30 days apart. A pause that is over, like this one, does nothing.
  # It is the operator that starts the pause. If the outage stops the operator too, set pauseFrom
  # 15 minutes before the outage begins.
  pauseFrom: "2025-03-01T01:45:00Z"
  pauseUntil: "2025-03-01T06:00:00Z"
