# The least that pages a person when a heartbeat stops. The other examples build on this file and the next.
#
# All of them apply as they are under `make dev`, where this key and endpoint lead to the fake Terdut.
# For your own server, change those two values, and the user.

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
# Lets alert sources keep their Secrets here. The operator may then read every Secret in this namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
# Creates the team, or adopts the one of this name.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: platform, namespace: default}
spec:
  # Only for 16-the-operators-own-alerts.yaml.
  allowedNamespaces: [terdut-system]
---
# Someone to page. Subscribe to the topic in the ntfy app; whoever knows it can read the pages.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: ada}
spec:
  email: ada@example.com
  ntfyTopic: ada-pages
---
# Puts her on call. More users would take weekly turns, counted from the start date. That date never
# needs updating.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: platform, namespace: default}
spec:
  teamRef: {name: platform}
  users: [ada]
  startDate: "2025-01-06"
---
# Gives the team a webhook, which makes it Active. The URL lands in the Secret `alertmanager-webhook`,
# under the key `url`.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: alertmanager, namespace: default}
spec:
  teamRef: {name: platform}
---
# Opens an incident when the webhook has had no Watchdog alert for 15 minutes.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: prometheus, namespace: default}
spec:
  teamRef: {name: platform}
  matcher: alertname=Watchdog
  timeout: 15m

# Last, route Watchdog to the webhook, as docs/alertmanager.md shows. Then see the switch turn
# Active, and page ada:
#
#   kubectl wait --for=condition=Active tddms/prometheus --timeout=5m
#   export TERDUT_API_KEY=example-key
#   export TERDUT_WEBHOOK_URL=$(kubectl get secret alertmanager-webhook -o go-template='{{.data.url | base64decode}}')
#   terdut-operator test-page --endpoint http://terdut.terdut.svc
#
# `make dev` prints the commands that do this there.
