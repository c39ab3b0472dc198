# A TerdutServer for a team that has an API key of its own. Only 15-keys-per-team.yaml uses it.
#
# For your own cluster, store the team's key, copy this file, and put in your endpoint:
#
#   kubectl -n terdut-system create secret generic terdut-billing --from-file=api-key=key.txt

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: billing}
spec:
  # The same endpoint as in 00-server.yaml. Only the key differs.
  endpoint: http://terdut.terdut.svc
  apiKeySecretRef: {name: terdut-billing}
