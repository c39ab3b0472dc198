# Uses a team and a webhook that were made in Terdut by hand. Needs prometheus-operator.
#
# The operator then calls only Terdut's routes for switches. So this also works on a server where
# `terdut-operator check` finds no routes for teams or integrations.

# With a teamID, the operator never changes or deletes the team. Put in your team's id.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: existing, namespace: default}
spec:
  teamID: 1
---
# Put in the URL that Terdut gave you, and keep it out of Git.
apiVersion: v1
kind: Secret
metadata: {name: existing-url, namespace: default}
stringData: {url: http://terdut.terdut.svc/api/integrations/example-key/alertmanager}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: existing, namespace: default}
spec:
  teamRef: {name: existing}
  existingURLSecretRef: {name: existing-url, key: url}
  childLabels: {release: monitoring}
  heartbeat: {}
