version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        abi-stands-alone:
          files: ["**/abi/**"]
          deny:
            - { pkg: wrun/host, desc: the ABI table imports nothing of ours }
            - { pkg: wrun/toolchain, desc: the ABI table imports nothing of ours }
            - { pkg: wrun/guest-sdk, desc: the ABI table imports nothing of ours }
        guest-sdk-is-self-contained:
          files: ["**/guest-sdk/go/**", "!$test"]
          list-mode: strict
          allow: [$gostd, wrun/guest-sdk/go]
        toolchain-knows-no-host:
          files: ["**/toolchain/**", "!$test"]
          deny:
            - { pkg: wrun/host, desc: building a program needs nothing of the runtime }
        host-builds-nothing:
          files: ["**/host/**", "!$test", "!**/host/internal/*test/**"]
          deny:
            - { pkg: wrun/toolchain, desc: the host runs modules; cmd/wrun builds them }
        semantics-know-no-engine:
          files:
            - "**/host/internal/collective/**"
            - "**/host/internal/datatype/**"
            - "**/host/internal/group/**"
            - "**/host/internal/job/**"
            - "**/host/internal/message/**"
            - "**/host/internal/mpi/**"
            - "**/host/internal/reduce/**"
            - "**/host/internal/sched/**"
            - "**/host/internal/window/**"
            - "**/host/internal/wire/**"
            - "!$test"
          deny:
            - { pkg: github.com/tetratelabs/wazero, desc: MPI semantics see only a rank's memory }
            - { pkg: github.com/quic-go/quic-go, desc: MPI semantics see only a link to other nodes }
  exclusions:
    generated: disable
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
