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
          TerdutTeam is a team in Terdut: one that it creates or adopts by name, or one that it only
          refers to by id.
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
                description: Other namespaces whose objects may refer to this one;
                  `*` stands for any text, as in pay-*.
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
                description: Whether deleting this object deletes the team, and with
                  it all that the team holds.
                enum:
                - Delete
                - Orphan
                type: string
              members:
                description: |-
                  The people in the team. One dropped from this list is removed; members that were never
                  listed are left alone.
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
                      description: A user on the server, whether or not a TerdutUser
                        made it.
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
                  Stops all writes to Terdut for this object. It is still compared with the server, and
                  deleting it then leaves Terdut as it is.
                type: boolean
              teamID:
                description: |-
                  The id of an existing team, instead of name and members. That team is never changed or
                  deleted. Immutable.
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
                description: Ready is true when the server was read back and agrees.
                  Otherwise its message says what to do.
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
                description: How many others of the same name Terdut has. They are
                  left alone.
                format: int64
                type: integer
              goneUsers:
                description: |-
                  Users of the spec who were found once and have since been removed from Terdut. Nobody whose
                  name differs only in letter case takes their place.
                items:
                  maxLength: 4096
                  type: string
                maxItems: 10000
                type: array
              lastApplied:
                description: What the operator last applied.
                properties:
                  members:
                    description: The members that this object has listed, and so may
                      remove.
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
                description: A write that did not hold, and is not repeated for a
                  while.
                properties:
                  digest:
                    description: A digest of the write, and of the generation that
                      asked for it.
                    maxLength: 64
                    type: string
                  retryAt:
                    description: When it is tried again.
                    format: date-time
                    type: string
                required:
                - digest
                - retryAt
                type: object
              observedGeneration:
                default: -1
                description: The metadata.generation that the conditions describe;
                  -1 until the operator has seen the object.
                format: int64
                type: integer
              onCall:
                description: Who holds today in the team's schedule in Terdut.
                maxLength: 4096
                type: string
              previous:
                description: |-
                  What is left in a team that teamRef led to before, or was taken over from a deleted object. It
                  goes, as deletionPolicy says, once this object is in place.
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
                      description: The days that a schedule filled there.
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
                      description: When the deletion is due; absent until it has been
                        decided.
                      format: date-time
                      type: string
                    found:
                      description: |-
                        True if an edit of teamRef led the object to a resource that it has not had to change. The edit
                        may have been a mistake, so another edit of teamRef leaves that resource as it is.
                      type: boolean
                    id:
                      description: Terdut's id. Absent for a ladder and a schedule,
                        and while a create is unconfirmed.
                      format: int64
                      type: integer
                    inherited:
                      description: True for a key that a deleted alert source handed
                        over. It goes whatever this object's deletionPolicy is.
                      type: boolean
                    madeAt:
                      description: When the operator made it; absent if it was adopted.
                      maxLength: 64
                      type: string
                    name:
                      description: The name under which it was adopted or last written.
                      maxLength: 4096
                      type: string
                    others:
                      description: Further resources that were made there, such as
                        integrations that have been replaced.
                      items:
                        description: Identity tells one thing in Terdut from another
                          that was given the same id after a database reset.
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
                            description: The name under which it was adopted or last
                              written.
                            maxLength: 4096
                            type: string
                        type: object
                      maxItems: 1010
                      type: array
                    pending:
                      description: While unconfirmed, a digest of what was sent in
                        a write whose outcome is unknown.
                      maxLength: 64
                      type: string
                    server:
                      description: The name of the TerdutServer.
                      maxLength: 253
                      type: string
                    team:
                      description: The team that holds it. Absent for a team, a user
                        and the server-wide schedule.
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
                          description: The name under which it was adopted or last
                            written.
                          maxLength: 4096
                          type: string
                      type: object
                    unconfirmed:
                      description: |-
                        True until Terdut shows that a write has landed, or agrees with the spec. Until then this is
                        only an intent, and deleting the object leaves what was there before.
                      type: boolean
                  required:
                  - controllerName
                  - server
                  type: object
                maxItems: 64
                type: array
              remote:
                description: Where in Terdut this object is applied. It is stored
                  before the first write, and deletion acts on it.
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
                      True if an edit of teamRef led the object to a resource that it has not had to change. The edit
                      may have been a mistake, so another edit of teamRef leaves that resource as it is.
                    type: boolean
                  id:
                    description: Terdut's id. Absent for a ladder and a schedule,
                      and while a create is unconfirmed.
                    format: int64
                    type: integer
                  madeAt:
                    description: When the operator made it; absent if it was adopted.
                    maxLength: 64
                    type: string
                  name:
                    description: The name under which it was adopted or last written.
                    maxLength: 4096
                    type: string
                  pending:
                    description: While unconfirmed, a digest of what was sent in a
                      write whose outcome is unknown.
                    maxLength: 64
                    type: string
                  server:
                    description: The name of the TerdutServer.
                    maxLength: 253
                    type: string
                  team:
                    description: The team that holds it. Absent for a team, a user
                      and the server-wide schedule.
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
                        description: The name under which it was adopted or last written.
                        maxLength: 4096
                        type: string
                    type: object
                  unconfirmed:
                    description: |-
                      True until Terdut shows that a write has landed, or agrees with the spec. Until then this is
                      only an intent, and deleting the object leaves what was there before.
                    type: boolean
                required:
                - controllerName
                - server
                type: object
              switches:
                description: |-
                  How many of the TerdutDeadmanSwitches that refer to this object are fed, and how many
                  paused, as in "2/3, 1 paused".
                maxLength: 64
                type: string
              teamID:
                description: The team's id in Terdut. It is absent while spec.teamID
                  leads to no team, or to another than at first.
                format: int64
                type: integer
              unlisted:
                description: |-
                  What Terdut made for this object and then left out of its list. Nothing is created again while
                  remote is among these, and deleting the object deletes them all.
                items:
                  description: Identity tells one thing in Terdut from another that
                    was given the same id after a database reset.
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
                      description: The name under which it was adopted or last written.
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
