# What happens to a switch when its namespace is deleted. Needs prometheus-operator.
#
# By default, Terdut is left alone. If `shop-checkout` is deleted, its switch stays in Terdut, and fires
# because the heartbeat stops. `shop-preview` is meant to be thrown away, so its switch is deleted with it.

# The team is in a third namespace, so the operator keeps filling its schedule when the other two are gone.
# "Delete a namespace" in docs/operations.md has the rules.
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
# Lets alert sources keep their Secrets here. The operator may then read every Secret in this namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: shop-checkout}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: prometheus, namespace: shop-checkout}
spec:
  teamRef: {name: shop, namespace: default}
  childLabels: {release: monitoring}
  heartbeat: {}
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop-preview
  # Deleting this namespace also deletes, in Terdut, what its objects made.
  annotations: {terdut.ryuvia.com/deletion-policy: Delete}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: smoke-test, namespace: shop-preview}
spec:
  teamRef: {name: shop, namespace: default}
  matcher: alertname=SmokeTestPasses,namespace=shop-preview
  timeout: 1h
