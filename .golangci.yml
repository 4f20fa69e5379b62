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
          files: ["**/host/**", "!$test", "!**/host/internal/*/*test/**"]
          deny:
            - { pkg: wrun/toolchain, desc: the host runs modules; cmd/wrun builds them }
        the-base-stands-alone:
          files: ["**/host/internal/job/**", "**/host/internal/sched/**", "!$test"]
          deny:
            - { pkg: wrun/host/internal/, desc: every layer builds on these }
        time-knows-no-mpi:
          files: ["**/host/internal/simulate/**", "!$test"]
          list-mode: strict
          allow: [$gostd, wrun/host/internal/job, wrun/host/internal/sched]
        modules-are-only-bytes:
          files: ["**/host/internal/module/**", "!$test"]
          deny:
            - { pkg: wrun/host/internal/guest, desc: reading and rewriting a module runs nothing }
            - { pkg: wrun/host/internal/mpi, desc: reading and rewriting a module runs nothing }
            - { pkg: wrun/host/internal/transport, desc: reading and rewriting a module runs nothing }
            - { pkg: wrun/host/internal/tools, desc: reading and rewriting a module runs nothing }
            - { pkg: wrun/host/internal/cluster, desc: reading and rewriting a module runs nothing }
        transport-only-carries:
          files: ["**/host/internal/transport/**", "!$test"]
          deny:
            - { pkg: wrun/host/internal/module, desc: records mean nothing here }
            - { pkg: wrun/host/internal/guest, desc: records mean nothing here }
            - { pkg: wrun/host/internal/tools, desc: records mean nothing here }
            - { pkg: wrun/host/internal/cluster, desc: records mean nothing here }
            - { pkg: wrun/host/internal/mpi/binding, desc: records mean nothing here }
        tools-only-watch:
          files: ["**/host/internal/tools/**", "!$test"]
          deny:
            - { pkg: wrun/host/internal/guest, desc: tools learn of MPI through events }
            - { pkg: wrun/host/internal/cluster, desc: tools learn of MPI through events }
            - { pkg: wrun/host/internal/mpi/binding, desc: tools learn of MPI through events }
            - { pkg: wrun/host/internal/mpi/p2p, desc: tools learn of MPI through events }
            - { pkg: wrun/host/internal/mpi/coll, desc: tools learn of MPI through events }
            - { pkg: wrun/host/internal/mpi/rma, desc: tools learn of MPI through events }
        mpi-knows-no-engine:
          files: ["**/host/internal/mpi/**", "!$test"]
          deny:
            - { pkg: wrun/host/internal/module, desc: MPI sees only a rank's memory and a link }
            - { pkg: wrun/host/internal/guest/engine, desc: MPI sees only a rank's memory and a link }
            - { pkg: wrun/host/internal/guest/wasi, desc: MPI sees only a rank's memory and a link }
            - { pkg: wrun/host/internal/transport/mesh, desc: MPI sees only a rank's memory and a link }
            - { pkg: wrun/host/internal/cluster, desc: MPI sees only a rank's memory and a link }
        guests-know-no-cluster:
          files: ["**/host/internal/guest/**", "!$test"]
          deny:
            - { pkg: wrun/host/internal/transport, desc: a rank does not know where it runs }
            - { pkg: wrun/host/internal/cluster, desc: a rank does not know where it runs }
        one-user-of-wazero:
          files: ["**/host/**", "!**/host/internal/guest/engine/**", "!**/wasmtest/**", "!**/module/wasm/doc.go", "!$test"]
          deny:
            - { pkg: github.com/tetratelabs/wazero, desc: package engine has every use }
        one-user-of-quic:
          files: ["**/host/**", "!**/host/internal/transport/mesh/**", "!$test"]
          deny:
            - { pkg: github.com/quic-go/quic-go, desc: package mesh has every use }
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
