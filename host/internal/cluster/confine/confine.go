// Package confine has the kernel confine the whole process, in case a rank ever breaks out of WebAssembly.
//
// Landlock leaves it the granted folders and no other file. A seccomp filter leaves it the system calls that
// running ranks takes: it keeps the descriptors it has, but can make no socket and start no program.
package confine

import (
	"errors"
	"sync"

	"wrun/host/internal/job"
)

// ErrUnavailable means that the system has no such wall.
var ErrUnavailable = errors.New("not available on this system")

// Wall is one of the walls, and why it is not up, or nil.
type Wall struct {
	Name string
	Err  error
}

var (
	once   sync.Once
	raised []Wall
)

// Raise puts up the walls that the system has. They never come down, so only the first call counts.
func Raise(grants []job.Grant) []Wall {
	once.Do(func() {
		raised = []Wall{{"Landlock", restrictFiles(grants)}, {"seccomp", restrictCalls()}}
	})
	return raised
}
