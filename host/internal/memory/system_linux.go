package memory

import (
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// anonymousFile keeps off /dev/shm, which is tiny in a container.
func anonymousFile() (int, error) { return unix.MemfdCreate("wrun-segment", unix.MFD_CLOEXEC) }

var mappingLimit = sync.OnceValue(func() int64 {
	const kernelDefault = 65530
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		return kernelDefault
	}
	return limit
})

// Advice fails on a kernel without huge pages, where it is not needed.

func adviseSmallPages(b []byte) { _ = unix.Madvise(b, unix.MADV_NOHUGEPAGE) }

func adviseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
