rule_files: [../../../manifests/chart/files/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a failover is quiet, but standbys alone are not enough
    interval: 1m
    input_series:
      - series: terdut_operator_leader{job="terdut-operator", pod="a"}
        values: 1x10 0x50
      - series: terdut_operator_leader{job="terdut-operator", pod="b"}
        values: 0x12 1x17 0x30
    alert_rule_test:
      - {eval_time: 30m, alertname: TerdutOperatorAbsent}
      - {eval_time: 40m, alertname: TerdutOperatorAbsent}
      - eval_time: 42m
        alertname: TerdutOperatorAbsent
        exp_alerts: &absent
          - exp_labels: {severity: critical, namespace: terdut-system}
            exp_annotations:
              summary: No terdut-operator is leading
              description: >-
                Terdut still pages, but changes are not applied, drift is not repaired and schedules are not extended.
                Look at the operator's pods and their logs.

  - name: another shard's leader does not hide an operator that is gone
    interval: 1m
    input_series:
      - series: terdut_operator_leader{job="eu-terdut-operator"}
        values: 1x20
    alert_rule_test:
      - {eval_time: 11m, alertname: TerdutOperatorAbsent, exp_alerts: *absent}

  - name: one alert for an object, whatever the replicas and however its reason changes
    interval: 1m
    input_series:
      - series: terdut_operator_not_ready{job="terdut-operator", pod="a", kind="TerdutTeam", namespace="pay", name="payments", reason="Unreachable"}
        values: 1x8 stale
      - series: terdut_operator_not_ready{job="terdut-operator", pod="a", kind="TerdutTeam", namespace="pay", name="payments", reason="ServerError"}
        values: _x9 1x20
      - series: terdut_operator_not_ready{job="terdut-operator", pod="b", kind="TerdutTeam", namespace="pay", name="payments", reason="ServerError"}
        values: _x9 1x20
      - series: terdut_operator_not_ready{job="terdut-operator", pod="a", kind="TerdutTeam", namespace="pay", name="brief", reason="NotBound"}
        values: 1x13 stale
    alert_rule_test:
      - {eval_time: 14m, alertname: TerdutResourceNotReady}
      - eval_time: 16m
        alertname: TerdutResourceNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: terdut-system, kind: TerdutTeam, exported_namespace: pay, name: payments}
            exp_annotations:
              summary: TerdutTeam payments is not Ready
              description: >-
                Terdut may not hold what the manifest asks for. For the cause, run
                kubectl describe TerdutTeam payments -n pay

  - name: a server that is down gives one alert, not one for each object
    interval: 1m
    input_series:
      - series: terdut_operator_not_ready{job="terdut-operator", kind="TerdutServer", name="default", reason="Unreachable"}
        values: 1x20
      - series: terdut_operator_not_ready{job="terdut-operator", kind="TerdutTeam", namespace="pay", name="payments", reason="ServerNotReady"}
        values: 1x20
    alert_rule_test:
      - eval_time: 16m
        alertname: TerdutResourceNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: terdut-system, kind: TerdutServer, name: default}
            exp_annotations:
              summary: TerdutServer default is not Ready
              description: >-
                Terdut may not hold what the manifest asks for. For the cause, run
                kubectl describe TerdutServer default

  - name: an inactive object alerts after half an hour, until it is active
    interval: 1m
    input_series:
      - series: terdut_operator_not_active{job="terdut-operator", pod="a", kind="TerdutAlertSource", namespace="pay", name="prometheus"}
        values: 1x40 stale
      - series: terdut_operator_not_active{job="terdut-operator", pod="b", kind="TerdutAlertSource", namespace="pay", name="prometheus"}
        values: 1x40 stale
    alert_rule_test:
      - {eval_time: 29m, alertname: TerdutResourceNotActive}
      - eval_time: 31m
        alertname: TerdutResourceNotActive
        exp_alerts:
          - exp_labels: {severity: warning, namespace: terdut-system, kind: TerdutAlertSource, exported_namespace: pay, name: prometheus}
            exp_annotations:
              summary: TerdutAlertSource prometheus is not Active
              description: >-
                Someone cannot be paged, or a heartbeat does not arrive. For the cause, run
                kubectl describe TerdutAlertSource prometheus -n pay
      - {eval_time: 42m, alertname: TerdutResourceNotActive}

  - name: a team that pages nobody has one alert, which is critical and not in the team's namespace
    interval: 1m
    input_series:
      - series: terdut_operator_not_active{job="terdut-operator", kind="TerdutTeam", namespace="pay", name="payments"}
        values: 1x40
    alert_rule_test:
      - {eval_time: 29m, alertname: TerdutTeamNotActive}
      - {eval_time: 31m, alertname: TerdutResourceNotActive}
      - eval_time: 31m
        alertname: TerdutTeamNotActive
        exp_alerts:
          - exp_labels: {severity: critical, namespace: terdut-system, kind: TerdutTeam, exported_namespace: pay, name: payments}
            exp_annotations:
              summary: TerdutTeam payments may page nobody
              description: >-
                No alert can arrive, or an incident would reach nobody who can answer. For the cause, run
                kubectl describe TerdutTeam payments -n pay

  - name: a joiner whom Terdut lacks gives an object one warning, which a missing topic then replaces
    interval: 1m
    input_series:
      - series: terdut_operator_not_ready{job="terdut-operator", kind="TerdutSchedule", namespace="pay", name="rota", reason="MissingUsers"}
        values: 1x40 stale
      - series: terdut_operator_not_active{job="terdut-operator", kind="TerdutSchedule", namespace="pay", name="rota"}
        values: 1x80
    alert_rule_test:
      - {eval_time: 35m, alertname: TerdutResourceNotActive}
      - eval_time: 35m
        alertname: TerdutResourceNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: terdut-system, kind: TerdutSchedule, exported_namespace: pay, name: rota}
            exp_annotations:
              summary: TerdutSchedule rota is not Ready
              description: >-
                Terdut may not hold what the manifest asks for. For the cause, run
                kubectl describe TerdutSchedule rota -n pay
      - eval_time: 75m
        alertname: TerdutResourceNotActive
        exp_alerts:
          - exp_labels: {severity: warning, namespace: terdut-system, kind: TerdutSchedule, exported_namespace: pay, name: rota}
            exp_annotations:
              summary: TerdutSchedule rota is not Active
              description: >-
                Someone cannot be paged, or a heartbeat does not arrive. For the cause, run
                kubectl describe TerdutSchedule rota -n pay

  - name: seven days are enough and six are not
    interval: 1m
    input_series:
      - series: terdut_operator_schedule_days_left{job="terdut-operator", pod="a", namespace="pay", name="week"}
        values: 7x70
      - series: terdut_operator_schedule_days_left{job="terdut-operator", pod="a", namespace="pay", name="short"}
        values: 6x70
      - series: terdut_operator_schedule_days_left{job="terdut-operator", pod="b", namespace="pay", name="short"}
        values: 6x70
    alert_rule_test:
      - {eval_time: 59m, alertname: TerdutScheduleRunningOut}
      - eval_time: 61m
        alertname: TerdutScheduleRunningOut
        exp_alerts:
          - exp_labels: {severity: warning, namespace: terdut-system, exported_namespace: pay, name: short}
            exp_annotations:
              summary: TerdutSchedule short has 6 days left
              description: >-
                After that, nobody is on call. For the cause, run
                kubectl describe TerdutSchedule short -n pay

  - name: three repairs apart alert, and five hundred at once do not
    interval: 1m
    input_series:
      - series: terdut_operator_drift_repairs_total{job="terdut-operator", kind="TerdutTeam"}
        values: 0x14 1x19 2x19 3x150
      - series: terdut_operator_drift_repairs_total{job="terdut-operator", kind="TerdutDeadmanSwitch"}
        values: 0x19 250 500x180
    alert_rule_test:
      - {eval_time: 50m, alertname: TerdutRepeatedDrift}
      - eval_time: 61m
        alertname: TerdutRepeatedDrift
        exp_alerts:
          - exp_labels: {severity: warning, namespace: terdut-system, kind: TerdutTeam}
            exp_annotations:
              summary: TerdutTeam objects keep drifting
              description: >-
                Someone, or another cluster, keeps changing in Terdut what the operator manages. To see which objects, run
                kubectl get events -A --field-selector reason=DriftRepaired
      - {eval_time: 180m, alertname: TerdutRepeatedDrift}
