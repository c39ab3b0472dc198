# Objects as clusters hold them. A later release must read every field back, so add to this file and change nothing in it.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: stored}
spec:
  endpoint: https://terdut.example.com/terdut/
  apiKeySecretRef: {name: stored, key: token}
  caPEM: "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"
  clusterName: prod-eu
  webhookEndpoint: https://alerts.example.com
  certSecretRef: {name: terdut-tls}
  headersSecretRef: {name: terdut-proxy}
  controllerName: example.com/nobody
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "True", reason: Connected, message: Connected., observedGeneration: 1, lastTransitionTime: "2027-01-04T09:00:00Z"}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: stored}
spec:
  serverRef: {name: stored}
  teamNames: [payments, "pay-*"]
  teamIDs: [7]
status:
  observedGeneration: 1
  conditions:
  - {type: Bound, status: "True", reason: Bound, message: Bound., observedGeneration: 1, lastTransitionTime: "2027-01-04T09:00:00Z"}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: stored}
spec:
  serverRef: {name: stored}
  name: payments
  members: [{username: ada, role: Owner}]
  allowedNamespaces: ["pay-*"]
  suspend: true
  deletionPolicy: Delete
status:
  observedGeneration: 1
  conditions:
  - {type: Active, status: "False", reason: Inactive, message: "Inactive users: [ada]", observedGeneration: 1, lastTransitionTime: "2027-01-04T09:00:00Z"}
  remote: {server: stored, controllerName: example.com/nobody, id: 7, name: payments, createdAt: "2027-01-04T09:00:00.123456789Z"}
  teamID: 7
  onCall: ada
  switches: 2/3, 1 paused
  lastApplied:
    members: [{username: ada, role: Owner}, {username: grace}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: stored-by-id}
spec:
  serverRef: {name: stored}
  teamID: 9007199254740993
  deletionPolicy: Orphan
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody, id: 9007199254740993}
  teamID: 9007199254740993
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: stored}
spec:
  teamRef: {name: stored, namespace: payments}
  name: prometheus
  matcher: cluster=prod-eu,alertname=Watchdog
  timeout: 60m
  severity: Warning
  pauseFrom: "2027-01-10T05:00:00+01:00"
  pauseUntil: "2027-01-10T07:00:00+01:00"
  suspend: true
  deletionPolicy: Orphan
status:
  observedGeneration: 1
  remote:
    server: stored
    controllerName: example.com/nobody
    team: {id: 7, name: payments, createdAt: "2027-01-04T09:00:00.123456789Z"}
    id: 12
    name: prometheus
    createdAt: "2027-01-04T09:00:01Z"
  switchID: 12
  severalSenders: true
  lastApplied:
    matcher: cluster=prod-eu,alertname=Watchdog
    storedMatcher: alertname=Watchdog, cluster=prod-eu
    timeoutSeconds: 10800
    severity: warning
    pause: {until: "2027-01-10T06:00:00Z", seconds: 7200}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: stored}
spec:
  serverRef: {name: stored}
  username: ada
  email: ada@example.com
  ntfyTopicSecretRef: {name: topics, key: ada}
  suspend: true
  deletionPolicy: Delete
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody, id: 3, name: ada, createdAt: "2027-01-04T09:00:00Z"}
  userID: 3
  lastApplied: {generation: 1, secretVersion: "4711"}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: stored-cleared-topic}
spec:
  serverRef: {name: stored}
  ntfyTopic: ""
  deletionPolicy: Orphan
status:
  observedGeneration: 1
  userID: 4
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata: {name: stored}
spec:
  teamRef: {name: stored, namespace: payments}
  levels:
  - {timeout: 1.5h, targets: [{type: OnCall}, {type: User, username: ada}]}
  repeatCount: 2
  fallbackTopic: payments-all
  suspend: true
  deletionPolicy: Orphan
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody, team: {id: 7, name: payments}}
  lastApplied: {digest: 5d41402abc4b2a76, pending: 7d793037a0760186, usernames: [ada], nextOnCall: [{index: 0, others: [0, 3]}]}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: stored}
spec:
  serverRef: {name: stored}
  users: [ada, grace]
  startDate: "2027-01-04T00:00:00Z"
  shiftDays: 3
  horizonDays: 30
  overrides: [{username: grace, from: "2027-01-10", to: "2027-01-12"}]
  swapPolicy: Revert
  suspend: true
  deletionPolicy: Orphan
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody}
  onCall: ada
  next: grace
  nextFrom: "2027-01-07"
  filledUntil: "2027-02-02"
  keptDays: [{username: linus, from: "2027-01-20", to: "2027-01-21"}]
  lastApplied:
    users: [ada, grace]
    shifts: [{username: ada, from: "2027-01-04", to: "2027-01-06"}]
    pending: [{username: grace, from: "2027-01-07", to: "2027-01-09"}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: stored-of-a-team}
spec:
  teamRef: {name: stored, namespace: payments}
  users: [ada]
  startDate: "2027-01-04"
  shiftDays: 7
  horizonDays: 60
  swapPolicy: Keep
  deletionPolicy: Delete
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody, team: {id: 7, name: payments}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: stored}
spec:
  teamRef: {name: stored}
  secretName: prometheus-webhook
  childLabels: {release: monitoring}
  route:
    matchers: [{name: severity, value: critical|error, matchType: "=~"}]
  heartbeat: {timeout: 10m, matcher: alertname=TerdutHeartbeat, severity: error, pauseUntil: "2027-01-10T06:00:00Z"}
  suspend: true
  deletionPolicy: Orphan
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody, team: {id: 7, name: payments}, id: 5, name: prod-eu/payments/stored-0a1b2c3d}
  integrationID: 5
  secretName: prometheus-webhook
  lastApplied:
    generation: 1
    retiring: [{id: 4, name: prod-eu/payments/stored-0a1b2c3d, createdAt: "2027-01-04T09:00:00Z", deleteAt: "2027-01-04T09:10:00Z"}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: stored-existing-url}
spec:
  teamRef: {name: stored, namespace: payments}
  existingURLSecretRef: {name: hook, key: url}
  deletionPolicy: Delete
status:
  observedGeneration: 1
  secretName: hook
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: stored-with-a-substitute}
spec:
  teamRef: {name: stored}
  users: [ada, grace]
  startDate: "2027-01-04"
  shiftDays: 7
  horizonDays: 60
  swapPolicy: Keep
  deletionPolicy: Delete
status:
  observedGeneration: 1
  goneUsers: [ada]
  lastApplied: {users: [grace], provisionalDay: "2027-01-04"}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: stored-unlisted}
spec:
  teamRef: {name: stored}
  matcher: alertname=Watchdog
  timeout: 60000ms
  severity: critical
  deletionPolicy: Delete
status:
  observedGeneration: 1
  unlisted: [{id: 51, name: prometheus, createdAt: "2027-01-04T09:00:01Z"}]
  duplicates: 1
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: stored-with-layers}
spec:
  teamRef: {name: stored}
  users: [ada, grace]
  startDate: "2027-01-04"
  shiftDays: 7
  horizonDays: 60
  layers: [{from: "2027-01-02", to: "2027-06-30", days: [Sat, sunday], users: [bo, cy], shiftDays: 14, countOwnDays: true}]
  away: [{username: grace, from: "2027-03-08", to: "2027-03-21"}]
  swapPolicy: Keep
  deletionPolicy: Delete
status:
  observedGeneration: 1
  onCallDoubt: is away
  lastApplied: {users: [ada, bo, cy, grace], rotationDigest: 0a1b2c3d4e5f6a7b}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: stored-with-grouping}
spec:
  teamRef: {name: stored}
  route: {groupBy: [alertname, service], groupWait: 0s, groupInterval: 1.5m, repeatInterval: 4h}
  heartbeat: {timeout: 5m, expr: count(up == 1), severity: critical, pauseFrom: "2027-01-10T04:00:00Z", pauseUntil: "2027-01-10T06:00:00Z"}
  deletionPolicy: Delete
status:
  observedGeneration: 1
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: stored-with-inherited-grouping}
spec:
  teamRef: {name: stored}
  route: {groupBy: []}
  deletionPolicy: Delete
status:
  observedGeneration: 1
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: stored-while-moving}
spec:
  teamRef: {name: stored}
  matcher: alertname=Watchdog
  timeout: 15m
  severity: critical
  deletionPolicy: Delete
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody, name: prometheus, madeAt: "2027-01-04T09:00:00Z", unconfirmed: true, pending: 7d793037a0760186}
  mismatch: {digest: 5d41402abc4b2a76, retryAt: "2027-01-04T09:10:00Z"}
  previous:
  - server: stored
    controllerName: example.com/nobody
    team: {id: 7, name: payments, createdAt: "2027-01-04T09:00:00Z"}
    id: 12
    name: prometheus
    createdAt: "2027-01-04T09:00:01Z"
    madeAt: "2027-01-04T09:00:00Z"
    unconfirmed: true
    pending: 7d793037a0760186
    others: [{id: 11, name: prometheus, createdAt: "2027-01-04T09:00:00Z"}]
    days: [{username: ada, from: "2027-01-04", to: "2027-01-06"}]
    inherited: true
    deleteAt: "2027-01-04T09:10:00Z"
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: stored-in-the-wrong-team}
spec:
  teamRef: {name: stored}
  users: [ada]
  startDate: "2027-01-04"
  shiftDays: 7
  horizonDays: 1
  swapPolicy: Keep
  deletionPolicy: Delete
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody, found: true}
  previous: [{server: stored, controllerName: example.com/nobody, found: true, unconfirmed: true}]
  lastApplied:
    shifts: [{username: ada, from: "2027-01-04", to: "2027-01-04"}]
    unwritten: [{username: ada, from: "2027-01-04", to: "2027-01-04"}]
    shiftDays: 7
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata: {name: stored-during-a-holiday}
spec:
  teamRef: {name: stored}
  levels: [{timeout: 5m, targets: [{type: User, username: ada}]}]
  repeatCount: 1
  deletionPolicy: Delete
status:
  observedGeneration: 1
  remote: {server: stored, controllerName: example.com/nobody}
  lastApplied: {digest: 5d41402abc4b2a76, usernames: [ada], shortened: [{index: 0, targets: [3]}]}
