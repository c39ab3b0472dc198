# The least that pages a person when a heartbeat stops. The later examples build on this file and the next.
#
# It needs a TerdutServer called `default`. The Helm install and `make dev` both make one, and
# 00-server.yaml is for the kustomize install. In your own cluster, put yourself in the place of ada.
#
# To add a second team, copy 04-onboard-a-team.yaml and not this file.

# Lets this namespace use the server.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default, namespace: default}
---
# Lets alert sources keep their Secrets here. The operator may then read every Secret in this namespace.
# See "Narrow rights" in docs/tenancy.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
# Creates the team in Terdut. If Terdut already has a team of this name, the operator adopts it.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: platform, namespace: default}
spec:
  # Lets the operator's namespace use this team. Only 16-the-operators-own-alerts.yaml needs that.
  allowedNamespaces: [terdut-system]
---
# Someone to page. She subscribes to the topic in the ntfy app. Whoever knows a topic can read its pages.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: ada}
spec:
  email: ada@example.com
  ntfyTopic: ada-pages
---
# Puts ada on call. Several users would take turns of a week each, counted from the start date.
# The start date never needs updating.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: platform, namespace: default}
spec:
  teamRef: {name: platform}
  users: [ada]
  startDate: "2025-01-06"
---
# Gives the team a webhook, to which Alertmanager sends alerts. The operator writes its URL to the
# Secret `alertmanager-webhook`, under the key `url`. The team is now Active: an alert can arrive,
# and it would page someone.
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

# Last, route Watchdog to the webhook, as "A plain Alertmanager" in docs/alertmanager.md shows. Then
# see the switch turn Active, and page ada:
#
#   kubectl wait --for=condition=Active tddms/prometheus --timeout=5m
#   export TERDUT_ENDPOINT=https://terdut.example.com TERDUT_API_KEY=$(cat key.txt)
#   export TERDUT_WEBHOOK_URL=$(kubectl get secret alertmanager-webhook -o go-template='{{.data.url | base64decode}}')
#   terdut-operator test-page
#
# Under `make dev`, follow docs/tour.md instead.
