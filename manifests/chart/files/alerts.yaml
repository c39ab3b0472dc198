# A plain Prometheus rule file. It expects the operator to be scraped as the job terdut-operator, with honor_labels.
# Standbys export the gauges too, hence `max by`.
#
# Every alert has the operator's own namespace, since a route sees only the alerts of its namespace, and a broken team's
# route leads to the broken team. An object's namespace is in exported_namespace.
groups:
  - name: terdut-operator
    rules:
      - alert: TerdutOperatorAbsent
        expr: absent(terdut_operator_leader{job="terdut-operator"} == 1)
        for: 10m
        labels:
          severity: critical
          namespace: terdut-system
        annotations:
          summary: No terdut-operator is leading
          description: >-
            Terdut still pages, but changes are not applied, drift is not repaired and schedules are not extended.
            Look at the operator's pods and their logs.

      # Without the reason, so that a change of reason does not restart the wait. When a server is down, its own alert
      # stands for all the objects that wait for it.
      - alert: TerdutResourceNotReady
        expr: max by (kind, namespace, name) (terdut_operator_not_ready{job="terdut-operator", reason!="ServerNotReady"}) > 0
        for: 15m
        labels:
          severity: warning
          namespace: terdut-system
          exported_namespace: "{{ $labels.namespace }}"
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} is not Ready"
          description: >-
            Terdut may not hold what the manifest asks for. For the cause, run
            kubectl describe {{ $labels.kind }} {{ $labels.name }}{{ with $labels.namespace }} -n {{ . }}{{ end }}

      - alert: TerdutTeamNotActive
        expr: max by (kind, namespace, name) (terdut_operator_not_active{job="terdut-operator", kind="TerdutTeam"}) > 0
        for: 30m
        labels:
          severity: critical
          namespace: terdut-system
          exported_namespace: "{{ $labels.namespace }}"
        annotations:
          summary: "TerdutTeam {{ $labels.name }} may page nobody"
          description: >-
            No alert can arrive, or an incident would reach nobody who can answer. For the cause, run
            kubectl describe TerdutTeam {{ $labels.name }} -n {{ $labels.namespace }}

      # An object that names a missing user is not Ready either, and one alert for it is enough.
      - alert: TerdutResourceNotActive
        expr: >-
          max by (kind, namespace, name) (terdut_operator_not_active{job="terdut-operator", kind!="TerdutTeam"}) > 0
          unless on (kind, namespace, name) terdut_operator_not_ready{job="terdut-operator", reason="MissingUsers"}
        for: 30m
        labels:
          severity: warning
          namespace: terdut-system
          exported_namespace: "{{ $labels.namespace }}"
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} is not Active"
          description: >-
            Someone cannot be paged, or a heartbeat does not arrive. For the cause, run
            kubectl describe {{ $labels.kind }} {{ $labels.name }} -n {{ $labels.namespace }}

      - alert: TerdutScheduleRunningOut
        expr: max by (namespace, name) (terdut_operator_schedule_days_left{job="terdut-operator"}) < 7
        for: 1h
        labels:
          severity: warning
          namespace: terdut-system
          exported_namespace: "{{ $labels.namespace }}"
        annotations:
          summary: "TerdutSchedule {{ $labels.name }} has {{ $value }} days left"
          description: >-
            After that, nobody is on call. For the cause, run
            kubectl describe TerdutSchedule {{ $labels.name }} -n {{ $labels.namespace }}

      # Counts the ten-minute spans that saw a repair, since one database reset repairs everything at once.
      - alert: TerdutRepeatedDrift
        expr: >-
          count_over_time(
            (sum by (kind) (increase(terdut_operator_drift_repairs_total{job="terdut-operator"}[10m])) > 0)[2h:10m]
          ) >= 3
        labels:
          severity: warning
          namespace: terdut-system
        annotations:
          summary: "{{ $labels.kind }} objects keep drifting"
          description: >-
            Someone, or another cluster, keeps changing in Terdut what the operator manages. To see which objects, run
            kubectl get events -A --field-selector reason=DriftRepaired
