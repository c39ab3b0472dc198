# What each cluster applies when several clusters share one Terdut server. Needs prometheus-operator.
#
# First give each cluster a name of its own, such as prod-eu. With Helm, set the value
# `server.clusterName`. Otherwise set `spec.clusterName` in your TerdutServer. Without that name,
# the clusters share one switch, and a cluster that lives hides one that has died.
#
# The team's members, users, schedule and escalation rule go in one cluster only, its home cluster.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: fleet, namespace: default}
spec:
  teamNames: [fleet]
---
# Every cluster adopts the same team by its name. The team is Active once the home cluster gives it a schedule.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: fleet, namespace: default}
---
# In the cluster prod-eu, its switch is called `prod-eu/default/fleet-heartbeat`. Only the heartbeat
# of prod-eu feeds that switch.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: fleet, namespace: default}
spec:
  teamRef: {name: fleet}
  childLabels: {release: monitoring}
  heartbeat: {}
