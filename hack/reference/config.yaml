processor:
  # What the operator keeps for itself in a status is no interface.
  ignoreTypes: ["List$", "^.*\\.Applied[A-Za-z]+$", "RetiringIntegration$"]
  ignoreFields: ["TypeMeta$", "ObjectMeta$", "^metadata$", "^lastApplied$"]
render:
  kubernetesVersion: "1.34"
