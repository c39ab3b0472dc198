# A rotation with a holiday and a swap. Put in your own days: an entry that is over does nothing,
# and may stay or go. `terdut-operator shifts -f` with this file shows the result.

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
    # A holiday: ada's days go to the next in turn. Both dates are included.
    - {username: ada, from: "2025-07-07", to: "2025-07-20"}
  overrides:
    # A swap: each takes a day of the other's.
    - {username: grace, from: "2025-08-05", to: "2025-08-05"}
    - {username: ada, from: "2025-08-12", to: "2025-08-12"}
  # Swaps made in Terdut stay too. Revert would undo them.
  swapPolicy: Keep
---
# Without a webhook no alert could arrive, and the team would not be Active.
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: search, namespace: default}
spec:
  teamRef: {name: search}
