version: "2"

run:
  build-tags: [integration, cluster, e2e, conformance, fidelity, bench, setups]
  allow-serial-runners: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling] # Close, Flush and printing.
    rules:
      - path: _test\.go
        linters: [gocognit]

  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming

    # Imports point one way. In a lax list, a package is allowed unless it is denied, and the longer prefix wins.
    depguard:
      rules:
        loadgen:
          list-mode: lax
          files: ["${base-path}/loadgen/**"]
          allow: [github.com/lagrig/lagrig/internal, github.com/lagrig/lagrig/loadgen]
          deny: &leaf
            - {pkg: github.com/lagrig/lagrig, desc: this folder may import only itself and internal/}
        autoscaler:
          list-mode: lax
          files: ["${base-path}/autoscaler/**", "!$test"]
          allow: [github.com/lagrig/lagrig/internal, github.com/lagrig/lagrig/autoscaler]
          deny: *leaf
        reports:
          list-mode: lax
          files: ["${base-path}/reports/**", "!$test"]
          allow: [github.com/lagrig/lagrig/internal, github.com/lagrig/lagrig/reports]
          deny: *leaf
        kind:
          list-mode: lax
          files: ["${base-path}/kind/**", "!$test"]
          allow: [github.com/lagrig/lagrig/internal, github.com/lagrig/lagrig/kind]
          deny: *leaf
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test"]
          allow: [github.com/lagrig/lagrig/internal]
          deny: *leaf
        tests-of-leaves:
          list-mode: lax
          files:
            - "${base-path}/{autoscaler,reports,kind,internal}/**_test.go"
          deny:
            - {pkg: github.com/lagrig/lagrig/cmd, desc: only e2e/ and cmd/ may import cmd/}
            - {pkg: github.com/lagrig/lagrig/e2e, desc: only e2e/ and cmd/ may import e2e/}
            - {pkg: github.com/lagrig/lagrig/scenarios, desc: "scenarios/ imports this folder, never the reverse"}
        scenarios:
          list-mode: lax
          files: ["${base-path}/scenarios/**"]
          deny:
            - {pkg: github.com/lagrig/lagrig/cmd, desc: only e2e/ and cmd/ may import cmd/}
            - {pkg: github.com/lagrig/lagrig/e2e, desc: only e2e/ and cmd/ may import e2e/}
        record:
          list-mode: lax
          files: ["${base-path}/reports/record/**", "!$test"]
          deny:
            - {pkg: github.com/lagrig/lagrig/reports, desc: the record is a leaf of plain types}
        no-kubernetes:
          list-mode: lax
          files:
            - "${base-path}/{loadgen,internal,reports,cmd/loadgen,cmd/worker,autoscaler/api,autoscaler/decide}/**"
          deny:
            - {pkg: k8s.io, desc: importing this must not compile Kubernetes}
            - {pkg: sigs.k8s.io/controller-runtime, desc: importing this must not compile Kubernetes}
            - {pkg: sigs.k8s.io/kind, desc: importing this must not compile Kubernetes}
        test-helpers:
          list-mode: lax
          files: ["!$test"]
          deny:
            - {pkg: github.com/lagrig/lagrig/internal/kafkatest, desc: it is for tests}
