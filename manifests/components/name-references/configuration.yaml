# Each path ends in the name. Given a whole teamRef, kustomize would add a namespace to it, and a teamRef is immutable.
nameReference:
  - kind: Secret
    version: v1
    fieldSpecs:
      - {group: terdut.ryuvia.com, kind: TerdutServer, path: spec/apiKeySecretRef/name}
      - {group: terdut.ryuvia.com, kind: TerdutServer, path: spec/certSecretRef/name}
      - {group: terdut.ryuvia.com, kind: TerdutServer, path: spec/headersSecretRef/name}
      - {group: terdut.ryuvia.com, kind: TerdutUser, path: spec/ntfyTopicSecretRef/name}
      - {group: terdut.ryuvia.com, kind: TerdutAlertSource, path: spec/existingURLSecretRef/name}
  - kind: TerdutServer
    group: terdut.ryuvia.com
    fieldSpecs:
      - {group: terdut.ryuvia.com, path: spec/serverRef/name}
  - kind: TerdutTeam
    group: terdut.ryuvia.com
    fieldSpecs:
      - {group: terdut.ryuvia.com, path: spec/teamRef/name}
  # The value of --alert-sources-role.
  - kind: ClusterRole
    group: rbac.authorization.k8s.io
    fieldSpecs:
      - {group: apps, kind: Deployment, path: spec/template/spec/containers/args}
  # Older releases of kustomize lack this one, and a binding to a missing policy enforces nothing.
  - kind: ValidatingAdmissionPolicy
    group: admissionregistration.k8s.io
    fieldSpecs:
      - {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicyBinding, path: spec/policyName}
