# The least that gives one working switch. The other examples build on this file and the next.
#
# All of them apply as they are under `make dev`, where this key and endpoint lead to the stand-in.
# For your own server, change those two values.

# The API key lives in the operator's namespace. Keep a real one out of Git.
apiVersion: v1
kind: Secret
metadata: {name: terdut, namespace: terdut-system}
stringData: {api-key: example-key}
---
# How to reach Terdut. Other objects use the server named `default` unless they name another.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: default}
spec:
  endpoint: http://terdut.terdut.svc
  apiKeySecretRef: {name: terdut}
---
# Lets this namespace use that server.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default, namespace: default}
---
# Creates the team, or adopts the one of this name.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: platform, namespace: default}
---
# Opens an incident when the team has had no Watchdog alert for 15 minutes.
# Something must send that alert; see 03-webhook.yaml.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: prometheus, namespace: default}
spec:
  teamRef: {name: platform}
  matcher: alertname=Watchdog
  timeout: 15m
