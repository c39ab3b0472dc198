# Says how to reach Terdut, for `make dev` and for the kustomize install. Under `make dev` this
# endpoint leads to the fake Terdut. After the kustomize install, copy the file and put in your own.
#
# Do not apply this file after the Helm install. The chart has made this object from its values.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
# An object that names no server uses the one called `default`.
metadata: {name: default}
spec:
  endpoint: http://terdut.terdut.svc
  # A Secret in the operator's namespace.
  apiKeySecretRef: {name: terdut}
