---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: terdutdeadmanswitches.terdut.ryuvia.com
spec:
  group: terdut.ryuvia.com
  names:
    categories:
    - terdut
    kind: TerdutDeadmanSwitch
    listKind: TerdutDeadmanSwitchList
    plural: terdutdeadmanswitches
    shortNames:
    - tddms
    singular: terdutdeadmanswitch
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Active")].status
      name: Active
      type: string
    - jsonPath: .spec.teamRef.name
      name: Team
      type: string
    - jsonPath: .status.switchID
      name: ID
      type: integer
    - jsonPath: .spec.timeout
      name: Timeout
      type: string
    - jsonPath: .status.lastApplied.pause.until
      name: Paused-Until
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Active")].message
      name: Activity
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TerdutDeadmanSwitch opens an incident in Terdut when a heartbeat
          alert stops arriving.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: TerdutDeadmanSwitchSpec is the heartbeat to watch for, and
              how long it may be silent.
            properties:
              deletionPolicy:
                default: Delete
                description: |-
                  What deleting this object does in Terdut. Delete deletes the switch. Orphan leaves it, and it fires
                  if its heartbeat stops.
                enum:
                - Delete
                - Orphan
                type: string
              matcher:
                description: The labels of the heartbeat alert, such as alertname=Watchdog,cluster=prod-eu.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must not be blank; give labels such as alertname=Watchdog,cluster=prod-eu
                  rule: self.matches('[^[:space:]]')
              name:
                description: |-
                  The switch's name in Terdut; by default <namespace>/<metadata.name>, after <clusterName>/ if the
                  server has one. If the team already has a switch of this name, that switch is adopted.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: must not be blank; give a name such as payments or ada
                  rule: size(self) == 0 || self.matches('[^[:space:]]')
              pauseFrom:
                description: |-
                  When the pause starts, such as 2027-03-01T01:45:00Z; by default at once. The operator has to be
                  running to start the pause. If the outage takes the operator down too, give a time 15 minutes before
                  it.
                maxLength: 40
                type: string
                x-kubernetes-validations:
                - message: must be a time with its zone, such as 2027-01-10T06:00:00Z
                  rule: self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})$')
                    && timestamp(self) > timestamp(0)
              pauseUntil:
                description: |-
                  When the pause for a planned outage ends, at most 30 days after its start. During the pause, the
                  timeout in Terdut is longer by the length of the pause. So the switch still fires if the cluster
                  never comes back.
                maxLength: 40
                type: string
                x-kubernetes-validations:
                - message: must be a time with its zone, such as 2027-01-10T06:00:00Z
                  rule: self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})$')
                    && timestamp(self) > timestamp(0)
              severity:
                default: critical
                description: The severity of the incident, such as critical, error,
                  warning or info. It is sent in lower case.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: must not be blank; give a severity such as critical
                  rule: self == '' || self.matches('[^[:space:]]')
              suspend:
                description: |-
                  Stops all writes to Terdut for this object. The Ready condition still says what would change.
                  Deleting a suspended object leaves Terdut as it is. A suspended switch still fires: to silence it,
                  set pauseUntil.
                type: boolean
              teamRef:
                description: The team that gets the incident. It may be changed to
                  another team of the same server.
                properties:
                  name:
                    description: The metadata.name of the TerdutTeam.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: must be the metadata.name of a TerdutTeam, such as
                        payments
                      rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                  namespace:
                    description: |-
                      The namespace of the TerdutTeam; by default that of this object. A TerdutTeam in another namespace
                      must have this object's namespace in its allowedNamespaces.
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
              timeout:
                description: How long the heartbeat may be silent before an incident
                  opens, such as 15m.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration with a unit, in whole seconds and above
                    zero, such as 90s, 15m, 1h30m, 1.5h, 1d or 1w
                  rule: self.matches('[1-9]') && (self.matches('^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$')
                    || (self.matches('^([0-9]{1,5}([.][0-9]+)?[hms]|[0-9]{1,12}ms|[0-9]{1,15}[nuµ]s)+$')
                    && timestamp(0) + duration(self) == timestamp(duration(self).getSeconds())))
            required:
            - matcher
            - teamRef
            - timeout
            type: object
            x-kubernetes-validations:
            - message: pauseFrom needs a pauseUntil that is after it, by at most 30
                days
              rule: '!has(self.pauseFrom) || has(self.pauseUntil) && timestamp(self.pauseFrom)
                < timestamp(self.pauseUntil) && timestamp(self.pauseUntil) - timestamp(self.pauseFrom)
                <= duration(''720h'')'
          status:
            default:
              observedGeneration: -1
            description: TerdutDeadmanSwitchStatus is what the operator knows of a
              switch.
            properties:
              conditions:
                description: |-
                  Ready is true when Terdut was read back and agrees with the spec. Otherwise its message says what to
                  do, and either Reconciling is true (the object may become Ready by itself) or Stalled is (a person
                  has to act). Active, on the kinds that have it, says whether a page or a heartbeat would get
                  through.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              duplicates:
                description: How many other resources in Terdut have the same name.
                  The operator leaves them alone.
                format: int64
                type: integer
              goneUsers:
                description: |-
                  Users whom the spec names, and who have been deleted from Terdut since. They are remembered so that
                  a user Ada never takes the place of a deleted ada.
                items:
                  maxLength: 4096
                  type: string
                maxItems: 10000
                type: array
              lastApplied:
                description: What the operator last applied.
                properties:
                  matcher:
                    description: The matcher that was sent.
                    maxLength: 2048
                    type: string
                  pause:
                    description: The pause in force.
                    properties:
                      seconds:
                        description: The seconds that the pause adds to the timeout.
                        format: int64
                        type: integer
                      until:
                        description: The pauseUntil of this pause.
                        maxLength: 64
                        type: string
                    required:
                    - seconds
                    - until
                    type: object
                  severity:
                    description: The severity that was sent.
                    maxLength: 253
                    type: string
                  storedMatcher:
                    description: The server's spelling of that matcher, where it differs.
                    maxLength: 8192
                    type: string
                  timeoutSeconds:
                    description: The timeout that was sent, with any pause.
                    format: int64
                    type: integer
                type: object
              mismatch:
                description: A write that Terdut accepted and then did not show. The
                  operator waits before it tries again.
                properties:
                  digest:
                    description: A digest of the write, and of the generation that
                      asked for it.
                    maxLength: 64
                    type: string
                  retryAt:
                    description: When the write is tried again.
                    format: date-time
                    type: string
                required:
                - digest
                - retryAt
                type: object
              observedGeneration:
                default: -1
                description: |-
                  The metadata.generation that the conditions describe. It is -1 until the operator has seen the
                  object.
                format: int64
                type: integer
              previous:
                description: |-
                  Resources that this object is replacing: those in the team that teamRef named before, and those that
                  a deleted object passed on. Once the new resource is in place, deletionPolicy decides whether they
                  are deleted.
                items:
                  description: Record is all that a deletion needs to know of what
                    an object made in one place.
                  properties:
                    controllerName:
                      description: The controller name of that server.
                      maxLength: 253
                      type: string
                    createdAt:
                      description: Terdut's creation time, where the server gives
                        one.
                      maxLength: 64
                      type: string
                    days:
                      description: The days that a schedule wrote in that team.
                      items:
                        description: Shift is a run of days that one person holds.
                        properties:
                          from:
                            description: The first day.
                            maxLength: 10
                            type: string
                          to:
                            description: The last day, inclusive.
                            maxLength: 10
                            type: string
                          username:
                            description: The username as Terdut spells it.
                            maxLength: 4096
                            type: string
                        required:
                        - from
                        - to
                        - username
                        type: object
                      maxItems: 4400
                      type: array
                    deleteAt:
                      description: When the resource is to be deleted. Absent until
                        its replacement is in place.
                      format: date-time
                      type: string
                    found:
                      description: |-
                        True if teamRef was edited, and the new team already had a resource that agrees with the spec. The
                        edit may have been a mistake, so another edit of teamRef does not delete that resource.
                      type: boolean
                    id:
                      description: Terdut's id. Absent for a ladder and a schedule,
                        and while a create is unconfirmed.
                      format: int64
                      type: integer
                    inherited:
                      description: |-
                        True for an integration that a deleted alert source passed on. The integration is deleted once this
                        source works, whatever this source's deletionPolicy is.
                      type: boolean
                    madeAt:
                      description: When the operator created the resource. Absent
                        if the resource was adopted.
                      maxLength: 64
                      type: string
                    name:
                      description: The name under which the resource was adopted or
                        last written.
                      maxLength: 4096
                      type: string
                    others:
                      description: |-
                        Further resources that the object created in that team, such as integrations that have been
                        replaced.
                      items:
                        description: |-
                          Identity tells one resource in Terdut from another that was given the same id after a database
                          reset.
                        properties:
                          createdAt:
                            description: Terdut's creation time, where the server
                              gives one.
                            maxLength: 64
                            type: string
                          id:
                            description: Terdut's id. Absent for a ladder and a schedule,
                              and while a create is unconfirmed.
                            format: int64
                            type: integer
                          name:
                            description: The name under which the resource was adopted
                              or last written.
                            maxLength: 4096
                            type: string
                        type: object
                      maxItems: 1010
                      type: array
                    pending:
                      description: |-
                        A digest of a write whose reply has not come. If Terdut shows what was sent, the record is
                        confirmed.
                      maxLength: 64
                      type: string
                    server:
                      description: The name of the TerdutServer.
                      maxLength: 253
                      type: string
                    team:
                      description: The team that the resource is in. Absent for a
                        team, a user and the server-wide schedule.
                      properties:
                        createdAt:
                          description: Terdut's creation time, where the server gives
                            one.
                          maxLength: 64
                          type: string
                        id:
                          description: Terdut's id. Absent for a ladder and a schedule,
                            and while a create is unconfirmed.
                          format: int64
                          type: integer
                        name:
                          description: The name under which the resource was adopted
                            or last written.
                          maxLength: 4096
                          type: string
                      type: object
                    unconfirmed:
                      description: |-
                        True until Terdut shows that a write has landed, or already agrees with the spec. While this is
                        true, deleting the object does not delete a resource that was there before.
                      type: boolean
                  required:
                  - controllerName
                  - server
                  type: object
                maxItems: 64
                type: array
              remote:
                description: |-
                  Where this object's resource is in Terdut. The operator stores this record before its first write.
                  Deleting the object deletes only what is recorded here and in previous.
                properties:
                  controllerName:
                    description: The controller name of that server.
                    maxLength: 253
                    type: string
                  createdAt:
                    description: Terdut's creation time, where the server gives one.
                    maxLength: 64
                    type: string
                  found:
                    description: |-
                      True if teamRef was edited, and the new team already had a resource that agrees with the spec. The
                      edit may have been a mistake, so another edit of teamRef does not delete that resource.
                    type: boolean
                  id:
                    description: Terdut's id. Absent for a ladder and a schedule,
                      and while a create is unconfirmed.
                    format: int64
                    type: integer
                  madeAt:
                    description: When the operator created the resource. Absent if
                      the resource was adopted.
                    maxLength: 64
                    type: string
                  name:
                    description: The name under which the resource was adopted or
                      last written.
                    maxLength: 4096
                    type: string
                  pending:
                    description: |-
                      A digest of a write whose reply has not come. If Terdut shows what was sent, the record is
                      confirmed.
                    maxLength: 64
                    type: string
                  server:
                    description: The name of the TerdutServer.
                    maxLength: 253
                    type: string
                  team:
                    description: The team that the resource is in. Absent for a team,
                      a user and the server-wide schedule.
                    properties:
                      createdAt:
                        description: Terdut's creation time, where the server gives
                          one.
                        maxLength: 64
                        type: string
                      id:
                        description: Terdut's id. Absent for a ladder and a schedule,
                          and while a create is unconfirmed.
                        format: int64
                        type: integer
                      name:
                        description: The name under which the resource was adopted
                          or last written.
                        maxLength: 4096
                        type: string
                    type: object
                  unconfirmed:
                    description: |-
                      True until Terdut shows that a write has landed, or already agrees with the spec. While this is
                      true, deleting the object does not delete a resource that was there before.
                    type: boolean
                required:
                - controllerName
                - server
                type: object
              severalSenders:
                description: |-
                  True if several different alerts matched the switch when a heartbeat last arrived. One sender that
                  lives can then hide another that has died.
                type: boolean
              switchID:
                description: The switch's id in Terdut.
                format: int64
                type: integer
              unlisted:
                description: |-
                  Resources that Terdut created for this object and then left out of its list. While the resource in
                  remote is one of them, no other is created. Deleting the object deletes them all.
                items:
                  description: |-
                    Identity tells one resource in Terdut from another that was given the same id after a database
                    reset.
                  properties:
                    createdAt:
                      description: Terdut's creation time, where the server gives
                        one.
                      maxLength: 64
                      type: string
                    id:
                      description: Terdut's id. Absent for a ladder and a schedule,
                        and while a create is unconfirmed.
                      format: int64
                      type: integer
                    name:
                      description: The name under which the resource was adopted or
                        last written.
                      maxLength: 4096
                      type: string
                  type: object
                maxItems: 10
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
