version: "2"

run:
  timeout: 15m
  build-tags: [sandbox, promtool, pod, stack, argocd, flux, renderers]
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errchkjson
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gocognit
    - gocritic
    - godox
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # Imports run one way: cmd, operator, its packages, service, then client and apis.
      rules:
        operator-without-tools:
          files:
            - ${base-path}/apis/**
            - ${base-path}/client/**
            - ${base-path}/operator/**
            - ${base-path}/service/**
            - "!$test"
          deny:
            - pkg: github.com/terdut-operator/terdut-operator/internal
              desc: the operator knows nothing of its tools, simulators and fakes
            - pkg: github.com/terdut-operator/terdut-operator/cmd
              desc: the operator knows nothing of its commands
        below-operator:
          files:
            - ${base-path}/service/**
            - ${base-path}/client/**
            - ${base-path}/apis/**
            - ${base-path}/internal/tools/**
            - "!${base-path}/internal/tools/plan/**"
            - "!$test"
          deny:
            - pkg: github.com/terdut-operator/terdut-operator/operator
              desc: only the commands, and plan, import operator/
            - pkg: github.com/spotahome/kooper
              desc: kooper stays in operator/controller
        controller:
          list-mode: lax
          files: ["${base-path}/operator/controller/**", "!$test"]
          allow:
            - github.com/terdut-operator/terdut-operator/operator/refs
            - github.com/terdut-operator/terdut-operator/operator/controller
            - github.com/terdut-operator/terdut-operator/service/converge
            - github.com/terdut-operator/terdut-operator/apis
          deny: [{pkg: github.com/terdut-operator/terdut-operator/, desc: "controller may import refs, service/converge and apis"}]
        refs:
          list-mode: lax
          files: ["${base-path}/operator/refs/**", "!$test"]
          allow:
            - github.com/terdut-operator/terdut-operator/operator/refs
            - github.com/terdut-operator/terdut-operator/service/converge
            - github.com/terdut-operator/terdut-operator/client/terdut$
            - github.com/terdut-operator/terdut-operator/apis
          deny: [{pkg: github.com/terdut-operator/terdut-operator/, desc: "refs may import service/converge, client/terdut and apis"}]
        connection:
          list-mode: lax
          files: ["${base-path}/operator/connection/**", "!$test"]
          allow:
            - github.com/terdut-operator/terdut-operator/operator/connection
            - github.com/terdut-operator/terdut-operator/service/converge
            - github.com/terdut-operator/terdut-operator/service/inventory
            - github.com/terdut-operator/terdut-operator/client/terdut
            - github.com/terdut-operator/terdut-operator/apis
          deny: [{pkg: github.com/terdut-operator/terdut-operator/, desc: "connection may import service/converge, service/inventory, client/terdut and apis"}]
        election:
          list-mode: lax
          files: ["${base-path}/operator/election/**"]
          allow:
            - github.com/terdut-operator/terdut-operator/operator/election
          deny: [{pkg: github.com/terdut-operator/terdut-operator/, desc: election imports nothing of ours}]
        # Within service: the kinds, then people and child, then converge, then inventory.
        inventory:
          list-mode: lax
          files: ["${base-path}/service/inventory/**"]
          allow:
            - github.com/terdut-operator/terdut-operator/service/inventory
          deny: [{pkg: github.com/terdut-operator/terdut-operator/service, desc: "inventory is the lowest"}]
        converge:
          list-mode: lax
          files: ["${base-path}/service/converge/**"]
          allow:
            - github.com/terdut-operator/terdut-operator/service/converge
            - github.com/terdut-operator/terdut-operator/service/inventory
          deny: [{pkg: github.com/terdut-operator/terdut-operator/service, desc: "the engine knows no kind"}]
        shared-by-kinds:
          list-mode: lax
          files: ["${base-path}/service/people/**", "${base-path}/service/child/**", "!$test"]
          allow:
            - github.com/terdut-operator/terdut-operator/service/converge
            - github.com/terdut-operator/terdut-operator/service/inventory
          deny: [{pkg: github.com/terdut-operator/terdut-operator/service, desc: "people and child know no kind"}]
        kinds:
          list-mode: lax
          files: ["${base-path}/service/deadman/**", "${base-path}/service/escalation/**", "${base-path}/service/team/**", "${base-path}/service/user/**", "${base-path}/service/schedule/**", "!$test"]
          allow:
            - github.com/terdut-operator/terdut-operator/service/converge
            - github.com/terdut-operator/terdut-operator/service/inventory
            - github.com/terdut-operator/terdut-operator/service/people
            - github.com/terdut-operator/terdut-operator/service/child
          deny: [{pkg: github.com/terdut-operator/terdut-operator/service, desc: "only alertsource builds on another kind"}]
        below-service:
          files: ["${base-path}/client/**", "${base-path}/apis/**"]
          deny:
            - pkg: github.com/terdut-operator/terdut-operator/service
              desc: clients and types know nothing of the services
    errchkjson:
      check-error-free-encoding: false
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^testing\.(T|B|F|TB)\.Skip
          msg: a test that cannot run must fail
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [comments, std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/terdut-operator/terdut-operator]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
