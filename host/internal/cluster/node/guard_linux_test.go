package node

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"wrun/host/internal/cluster/headroom"
	"wrun/host/internal/guest/guesttest"
	"wrun/host/internal/job"
)

const smallMachine = 256 << 20

// shrinkMachine leaves the process only smallMachine more bytes, and returns the size that it must stay below.
func shrinkMachine(t *testing.T) int64 {
	gauge, usual := headroom.OpenGauge("/"), openGauge
	most := gauge.Read().Own + smallMachine
	openGauge = func() (func() headroom.Reading, func()) {
		return func() headroom.Reading {
			own := gauge.Read().Own
			return headroom.Reading{Free: most - own, Own: own}
		}, func() {}
	}
	t.Cleanup(func() { openGauge = usual; gauge.Close() })
	return most
}

func oneNode(module []byte, ranks int) *job.Spec {
	return &job.Spec{
		Programs: []job.Program{{Module: module, Ranks: ranks}}, Placement: make([]job.NodeID, ranks), Hosts: []string{"laptop"},
	}
}

func TestRunawayEndsBeforeTheMachineIsFull(t *testing.T) {
	most := shrinkMachine(t)
	for _, c := range []struct{ ranks, pages int }{{1, 16}, {1, 30000}, {4, 1500}, {40, 300}, {200, 1}} {
		module := guesttest.Wat(t, fmt.Sprintf(`(module (memory 1) (func (export "_start") (loop $more
			(memory.fill (i32.shl (memory.grow (i32.const %d)) (i32.const 16)) (i32.const 1) (i32.const %d))
			(br $more))))`, c.pages, c.pages<<16))
		var announced *job.Failure
		n, err := New(oneNode(module, c.ranks), 0, Config{Cores: 2, Failed: func(f *job.Failure) { announced = f }})
		if err != nil {
			t.Fatal(err)
		}
		f := n.Run().Failure
		n.Close()
		if f == nil || f != announced || f.Verdict != job.Memory || !strings.Contains(f.Message, "out of memory on laptop") {
			t.Errorf("%+v: ended with %+v", c, f)
		}
		var usage unix.Rusage
		if err := unix.Getrusage(unix.RUSAGE_SELF, &usage); err != nil || usage.Maxrss<<10 > most {
			t.Fatalf("%+v: the process reached %d MiB on a machine of %d (%v)", c, usage.Maxrss>>10, most>>20, err)
		}
	}
}

func TestTooManyRanksAreRefused(t *testing.T) {
	shrinkMachine(t)
	if _, err := New(oneNode(nil, 20000), 0, Config{}); err == nil || !strings.Contains(err.Error(), "20000 ranks need") {
		t.Errorf("got %v", err)
	}
}
