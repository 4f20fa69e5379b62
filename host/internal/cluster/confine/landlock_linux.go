package confine

import (
	"fmt"

	"github.com/landlock-lsm/go-landlock/landlock"
	access "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"wrun/host/internal/job"
)

func restrictFiles(grants []job.Grant) error {
	version, err := access.LandlockGetABIVersion()
	if err != nil {
		return fmt.Errorf("%w (%w): it needs Linux 5.13 or later, with Landlock enabled", ErrUnavailable, err)
	}
	const read = access.AccessFSReadFile | access.AccessFSReadDir
	write := landlock.AccessFSSet(read | access.AccessFSWriteFile | access.AccessFSTruncate |
		access.AccessFSMakeReg | access.AccessFSMakeDir | access.AccessFSRemoveFile | access.AccessFSRemoveDir)
	if version >= 2 {
		// Moving files between folders. If version 1 is asked for that, the library confines nothing.
		write |= access.AccessFSRefer
	}
	var rules []landlock.Rule
	for _, g := range grants {
		allowed := write
		if g.ReadOnly {
			allowed = read
		}
		rules = append(rules, landlock.PathAccess(allowed, g.Host))
	}
	// Version 6 covers files, TCP, signals and abstract sockets, and leaves the UDP between nodes alone.
	return landlock.V6.BestEffort().Restrict(rules...)
}
