# Generated from manifests/chart by "make generate". Do not edit.
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/instance: terdut-operator
    app.kubernetes.io/name: terdut-operator
spec:
  groups:
  - name: terdut-operator
    rules:
    - alert: TerdutOperatorAbsent
      annotations:
        description: Terdut still pages, but changes are not applied, drift is not repaired
          and schedules are not extended. Look at the operator's pods and their logs.
        summary: No terdut-operator is leading
      expr: absent(terdut_operator_leader{job="terdut-operator"} == 1)
      for: 10m
      labels:
        namespace: terdut-system
        severity: critical
    - alert: TerdutResourceNotReady
      annotations:
        description: Terdut may not hold what the manifest asks for. For the cause,
          run kubectl describe {{ $labels.kind }} {{ $labels.name }}{{ with $labels.namespace
          }} -n {{ . }}{{ end }}
        summary: '{{ $labels.kind }} {{ $labels.name }} is not Ready'
      expr: max by (kind, namespace, name) (terdut_operator_not_ready{job="terdut-operator",
        reason!="ServerNotReady"}) > 0
      for: 15m
      labels:
        exported_namespace: '{{ $labels.namespace }}'
        namespace: terdut-system
        severity: warning
    - alert: TerdutTeamNotActive
      annotations:
        description: No alert can arrive, or an incident would reach nobody who can
          answer. For the cause, run kubectl describe TerdutTeam {{ $labels.name }}
          -n {{ $labels.namespace }}
        summary: TerdutTeam {{ $labels.name }} may page nobody
      expr: max by (kind, namespace, name) (terdut_operator_not_active{job="terdut-operator",
        kind="TerdutTeam"}) > 0
      for: 30m
      labels:
        exported_namespace: '{{ $labels.namespace }}'
        namespace: terdut-system
        severity: critical
    - alert: TerdutResourceNotActive
      annotations:
        description: Someone cannot be paged, or a heartbeat does not arrive. For the
          cause, run kubectl describe {{ $labels.kind }} {{ $labels.name }} -n {{ $labels.namespace
          }}
        summary: '{{ $labels.kind }} {{ $labels.name }} is not Active'
      expr: max by (kind, namespace, name) (terdut_operator_not_active{job="terdut-operator",
        kind!="TerdutTeam"}) > 0 unless on (kind, namespace, name) terdut_operator_not_ready{job="terdut-operator",
        reason="MissingUsers"}
      for: 30m
      labels:
        exported_namespace: '{{ $labels.namespace }}'
        namespace: terdut-system
        severity: warning
    - alert: TerdutScheduleRunningOut
      annotations:
        description: After that, nobody is on call. For the cause, run kubectl describe
          TerdutSchedule {{ $labels.name }} -n {{ $labels.namespace }}
        summary: TerdutSchedule {{ $labels.name }} has {{ $value }} days left
      expr: max by (namespace, name) (terdut_operator_schedule_days_left{job="terdut-operator"})
        < 7
      for: 1h
      labels:
        exported_namespace: '{{ $labels.namespace }}'
        namespace: terdut-system
        severity: warning
    - alert: TerdutRepeatedDrift
      annotations:
        description: Someone, or another cluster, keeps changing in Terdut what the
          operator manages. To see which objects, run kubectl get events -A --field-selector
          reason=DriftRepaired
        summary: '{{ $labels.kind }} objects keep drifting'
      expr: |-
        count_over_time(
          (sum by (kind) (increase(terdut_operator_drift_repairs_total{job="terdut-operator"}[10m])) > 0)[2h:10m]
        ) >= 3
      labels:
        namespace: terdut-system
        severity: warning
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/instance: terdut-operator
    app.kubernetes.io/name: terdut-operator
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: terdut-operator
      app.kubernetes.io/instance: "terdut-operator"
  endpoints:
    - port: http
      # Keeps the namespace of the object that a series describes, which the pod's would otherwise replace.
      honorLabels: true
