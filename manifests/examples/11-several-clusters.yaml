# What each cluster applies when several share one server; only clusterName differs between them.
# The users, members, schedule and rule stand in one home cluster. Needs prometheus-operator.

# Named `shared` only to stand beside the first example's server. As `default`, it needs no serverRef.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: shared}
spec:
  endpoint: http://terdut.terdut.svc
  apiKeySecretRef: {name: terdut}
  clusterName: prod-eu
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: shared, namespace: default}
spec:
  serverRef: {name: shared}
  teamNames: [fleet]
---
# Every cluster adopts the same team by its name. It is Active once the home cluster gives it a schedule.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: fleet, namespace: default}
spec:
  serverRef: {name: shared}
---
# Its switch is `prod-eu/default/fleet-heartbeat`, and no other cluster's heartbeat feeds it.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: fleet, namespace: default}
spec:
  teamRef: {name: fleet}
  childLabels: {release: monitoring}
  heartbeat: {}
