# Generated from manifests/chart by "make generate". Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: terdut-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
