# For an older Terdut server, which has no teams and one schedule for everybody. The schedule names a
# server instead of a team. Its namespace needs a binding with neither teamNames nor teamIDs.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: everyone, namespace: default}
spec:
  serverRef: {name: default}
  users: [grace, ada]
  startDate: "2025-01-06"
  shiftDays: 1
  horizonDays: 30
