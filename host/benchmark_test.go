package host_test

import (
	"strings"
	"testing"

	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// BenchmarkCalls makes every family of MPI calls, to give the compiler a profile. docs/contributing.md says how.
func BenchmarkCalls(b *testing.B) {
	for source, rows := range map[string]string{
		"comm.c": `put8-create get8-create fetch-add-create ticket-create fence pingpong8 barrier allreduce8 pscw halo2k
			isend8x64 sendrecv8 bcast8 reduce8 iallreduce8 allgather1k alltoall1k iprobe wtime`,
		"families.c": "ssend/8 persistent/8 probe/8 waitany/8 gather/8 scatter/8 alltoallv/8 scan/8 lock-get/8 swap/8 pack/8 query/8",
	} {
		b.Run(source, func(b *testing.B) {
			module := guesttest.Build(b, "../examples/benchmarks/programs/"+source)
			job := host.Job{
				Programs: []host.Program{{Name: source, Module: module, Args: strings.Fields(rows), Ranks: 2}},
				Grants:   []host.Grant{{Host: "."}},
			}
			b.Chdir(b.TempDir())
			for b.Loop() {
				if result, err := host.Run(b.Context(), job); err != nil || result.Verdict != host.OK {
					b.Fatal(result, err)
				}
			}
		})
	}
}
