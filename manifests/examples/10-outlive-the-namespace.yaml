# Deleting a namespace deletes its objects, and with them the switch that would have told you.
# Here the switch stays in Terdut, and fires when the heartbeat stops. Needs prometheus-operator.

# The team stands in another namespace, so that its schedule does not go too.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: shop, namespace: default}
spec:
  allowedNamespaces: ["shop-*"]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: shop, namespace: default}
spec:
  teamRef: {name: shop}
  users: [ada, grace]
  startDate: "2025-01-06"
---
apiVersion: v1
kind: Namespace
metadata: {name: shop-checkout}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: prometheus, namespace: shop-checkout}
spec:
  teamRef: {name: shop, namespace: default}
  childLabels: {release: monitoring}
  heartbeat: {}
  deletionPolicy: Orphan
