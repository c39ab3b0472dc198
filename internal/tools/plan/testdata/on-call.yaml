apiVersion: v1
kind: Namespace
metadata: {name: search}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: ada}
spec: {email: ada@example.com, ntfyTopic: secret-of-ada}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: linus}
spec: {email: linus@example.com, ntfyTopic: secret-of-linus}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: noa}
spec: {email: noa@example.com, ntfyTopic: secret-of-noa}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: oz}
spec: {email: oz@example.com, ntfyTopic: secret-of-oz}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: search, namespace: search}
spec:
  members:
    - {username: linus}
    - {username: noa}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: search, namespace: search}
spec:
  teamRef: {name: search}
  users: [linus, noa]
  startDate: 2027-02-01
  horizonDays: 21
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: alertmanager, namespace: search}
spec: {teamRef: {name: search}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: watchdog, namespace: search}
spec: {teamRef: {name: search}, matcher: alertname=Watchdog, timeout: 15m}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: payments, namespace: payments}
spec: {members: [{username: ada, role: Owner}]}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata: {name: payments, namespace: payments}
spec:
  teamRef: {name: payments}
  levels: [{timeout: 5m, targets: [{type: User, username: ada}]}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: prometheus, namespace: payments}
spec: {teamRef: {name: payments}, route: {}, heartbeat: {}}
