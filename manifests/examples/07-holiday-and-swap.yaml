# A rotation with a holiday and a swap. Put in your own days. An entry whose days are over does
# nothing, and you may keep it or remove it. To see who gets which day:
#
#   terdut-operator shifts -f 07-holiday-and-swap.yaml --from 2025-07-01

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: search, namespace: default}
spec:
  members: [{username: ada}, {username: grace}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: search, namespace: default}
spec:
  teamRef: {name: search}
  users: [ada, grace]
  startDate: "2025-01-06"
  away:
    # A holiday, including both dates. ada's days go to the next person in turn. If the team has an
    # escalation ladder, the ladder leaves her out on those days.
    - {username: ada, from: "2025-07-07", to: "2025-07-20"}
  overrides:
    # A swap: grace takes one of ada's days, and ada takes one of grace's.
    - {username: grace, from: "2025-08-05", to: "2025-08-05"}
    - {username: ada, from: "2025-08-12", to: "2025-08-12"}
  # With Keep, the default, a swap that people make in Terdut stays. With Revert, the operator undoes it.
  swapPolicy: Keep
---
# Without a webhook no alert could arrive, and the team would not be Active.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: search, namespace: default}
spec:
  teamRef: {name: search}
