//go:build !linux

package memory

import (
	"math"
	"os"

	"golang.org/x/sys/unix"
)

func anonymousFile() (int, error) {
	f, err := os.CreateTemp("", "wrun-segment")
	if err != nil {
		return -1, err
	}
	defer f.Close()
	if err := os.Remove(f.Name()); err != nil {
		return -1, err
	}
	return unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

const mappingLimit = math.MaxInt64

func absent(b []byte) int { return len(b) }

func adviseSmallPages([]byte) {}

func adviseHugePages([]byte) {}
