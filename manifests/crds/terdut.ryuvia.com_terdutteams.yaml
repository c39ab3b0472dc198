---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: terdutteams.terdut.ryuvia.com
spec:
  group: terdut.ryuvia.com
  names:
    categories:
    - terdut
    kind: TerdutTeam
    listKind: TerdutTeamList
    plural: terdutteams
    shortNames:
    - tdt
    singular: terdutteam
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
    - jsonPath: .status.onCall
      name: On-Call
      type: string
    - jsonPath: .status.switches
      name: Switches
      type: string
    - jsonPath: .status.teamID
      name: ID
      type: integer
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
        description: |-
          TerdutTeam is a team in Terdut. The operator adopts the team of that name, or creates it. With
          teamID, the object only refers to a team, and does not manage it.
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
            default: {}
            description: TerdutTeamSpec is a team's name and members, and who may
              refer to it.
            properties:
              allowedNamespaces:
                description: |-
                  Other namespaces whose objects may name this team in their teamRef. `*` stands for any text, as in
                  pay-*.
                items:
                  maxLength: 63
                  type: string
                  x-kubernetes-validations:
                  - message: must be a namespace or a pattern, such as payments or
                      pay-*
                    rule: self.matches('^[-a-z0-9*]+$')
                maxItems: 256
                type: array
              deletionPolicy:
                default: Orphan
                description: |-
                  What deleting this object does in Terdut. Orphan leaves the team, and does not wait for the objects
                  that use it. Delete deletes the team and all that it holds. While other objects are in the team,
                  Delete waits with the reason InUse, and the team goes on working.
                enum:
                - Delete
                - Orphan
                type: string
              members:
                description: |-
                  The people in the team. Someone who is taken off this list is removed from the team. Members who
                  were added by hand, and never listed, are left alone.
                items:
                  description: Member is a user's place in a team.
                  properties:
                    role:
                      default: Member
                      description: The user's role in the team.
                      enum:
                      - Owner
                      - Member
                      type: string
                    username:
                      description: A username in Terdut. The user may have been made
                        by a TerdutUser, or by hand.
                      maxLength: 512
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: must not be blank; give a name such as payments or
                          ada
                        rule: size(self) == 0 || self.matches('[^[:space:]]')
                  required:
                  - username
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-map-keys:
                - username
                x-kubernetes-list-type: map
              name:
                description: The team's name in Terdut; by default metadata.name.
                  Changing it renames the team.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: must not be blank; give a name such as payments or ada
                  rule: size(self) == 0 || self.matches('[^[:space:]]')
              serverRef:
                default:
                  name: default
                description: The server of the team. The namespace needs a TerdutServerBinding
                  for it. Immutable once applied.
                properties:
                  name:
                    default: default
                    description: The name of the TerdutServer.
                    maxLength: 253
                    minLength: 1
                    type: string
                type: object
              suspend:
                description: |-
                  Stops all writes to Terdut for this object. The Ready condition still says what would change.
                  Deleting a suspended object leaves Terdut as it is.
                type: boolean
              teamID:
                description: |-
                  The id of an existing team, to give instead of name and members. The operator never changes or
                  deletes that team. Immutable.
                format: int64
                minimum: 1
                type: integer
            type: object
            x-kubernetes-validations:
            - fieldPath: .teamID
              message: teamID is immutable, and can be neither added nor removed;
                create a new object instead
              rule: has(self.teamID) == has(oldSelf.teamID) && (!has(self.teamID)
                || self.teamID == oldSelf.teamID)
            - message: 'teamID only refers to a team: give either teamID, or name
                and members'
              optionalOldSelf: true
              rule: '!has(self.teamID) || !(has(self.name) || has(self.members)) ||
                (oldSelf.hasValue() && (has(oldSelf.value().name) || has(oldSelf.value().members))
                && has(oldSelf.value().teamID))'
          status:
            default:
              observedGeneration: -1
            description: TerdutTeamStatus is what the operator knows of a team.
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
                  members:
                    description: The members whom this object has listed. The operator
                      removes no others.
                    items:
                      description: AppliedMember is a member that a TerdutTeam has
                        listed.
                      properties:
                        role:
                          description: The role that was read back; absent until then.
                          enum:
                          - Owner
                          - Member
                          type: string
                        username:
                          description: The username as Terdut spells it.
                          maxLength: 4096
                          type: string
                      required:
                      - username
                      type: object
                    maxItems: 2000
                    type: array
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
              onCall:
                description: Who is on call today in the team's schedule in Terdut.
                maxLength: 4096
                type: string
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
              switches:
                description: |-
                  Counts the TerdutDeadmanSwitches that name this object in their teamRef. "2/3, 1 paused" means that
                  there are three, that two get their heartbeat, and that one is paused.
                maxLength: 64
                type: string
              teamID:
                description: |-
                  The team's id in Terdut. It is absent if no team has spec.teamID, or if that id now belongs to
                  another team.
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
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.serverRef
          message: serverRef is immutable once the object is applied; create a new
            object instead
          rule: '!has(oldSelf.status) || !has(oldSelf.status.remote) || self.spec.serverRef
            == oldSelf.spec.serverRef'
    served: true
    storage: true
    subresources:
      status: {}
