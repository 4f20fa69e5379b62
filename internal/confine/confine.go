// Package confine has the kernel restrict the whole process, for good. It stands behind WebAssembly for ranks,
// and is all that holds a compiler that reads a student's source.
package confine

import (
	"errors"
	"sync"
)

// ErrUnavailable means that the system has no such mechanism.
var ErrUnavailable = errors.New("not available on this system")

// Mechanism is one of the kernel's ways to confine a process, and why it is not in force, or nil.
type Mechanism struct {
	Name string
	Err  error
}

var (
	once    sync.Once
	applied []Mechanism
)

// Ranks confines a process that runs ranks, as far as the system can. Only the first call counts.
//
// Landlock leaves it the given folders and no other file. A seccomp filter leaves it the system calls that
// running ranks takes: it keeps the descriptors it has, but can make no socket and start no program.
func Ranks(readable, writable []string) []Mechanism {
	once.Do(func() {
		applied = []Mechanism{{"Landlock", restrictRanksFiles(readable, writable)}, {"seccomp", restrictCalls()}}
	})
	return applied
}
