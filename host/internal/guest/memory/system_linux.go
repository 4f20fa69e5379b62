package memory

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// anonymousFile keeps off /dev/shm, which is tiny in a container.
func anonymousFile() (int, error) { return unix.MemfdCreate("wrun-segment", unix.MFD_CLOEXEC) }

// mappingLimit is read at the start, as a confined process cannot.
var mappingLimit = func() int64 {
	const kernelDefault = 65530
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		return kernelDefault
	}
	return limit
}()

// Advice fails on a kernel without huge pages, where it is not needed.

func adviseSmallPages(b []byte) { _ = unix.Madvise(b, unix.MADV_NOHUGEPAGE) }

func adviseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }

// absent returns the size of the pages of b that are not in memory.
func absent(b []byte) int {
	pages := make([]byte, len(b)/os.Getpagesize())
	// If this fails, every page counts as absent.
	_, _, _ = unix.Syscall(unix.SYS_MINCORE,
		uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)), uintptr(unsafe.Pointer(unsafe.SliceData(pages))))
	return bytes.Count(pages, []byte{0}) * os.Getpagesize()
}
