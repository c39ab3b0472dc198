# One object of each kind that a team has. The names in Terdut do not follow from those in Kubernetes.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: $NAME, namespace: $NAMESPACE, annotations: {$TEAM_ANNOTATIONS}}
spec:
  name: $TEAM
  members: [{username: ada, role: Owner}, {username: grace}]
  allowedNamespaces: [$TEAM-guest]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: $NAME, namespace: $NAMESPACE, annotations: {$ANNOTATIONS}}
spec:
  teamRef: {name: $NAME}
  deletionPolicy: $POLICY
  users: [ada, grace]
  startDate: "2025-01-06"
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata: {name: $NAME, namespace: $NAMESPACE, annotations: {$ANNOTATIONS}}
spec:
  teamRef: {name: $NAME}
  deletionPolicy: $POLICY
  levels: [{timeout: 5m, targets: [{type: OnCall}]}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: $NAME, namespace: $NAMESPACE, annotations: {$ANNOTATIONS}}
spec:
  teamRef: {name: $NAME}
  deletionPolicy: $POLICY
  name: watchdog
  matcher: alertname=Watchdog
  timeout: 1h
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: $NAME, namespace: $NAMESPACE, annotations: {$ANNOTATIONS}}
spec:
  teamRef: {name: $NAME}
  deletionPolicy: $POLICY
  secretName: webhook
  route: {}
