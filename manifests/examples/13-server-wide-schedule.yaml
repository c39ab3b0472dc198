# The one schedule of a server from before teams. The namespace needs a binding without team lists.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: everyone, namespace: default}
spec:
  serverRef: {name: default}
  users: [grace, ada]
  startDate: "2025-01-06"
  shiftDays: 1
  horizonDays: 30
