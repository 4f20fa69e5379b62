package confine

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	access "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// HasLandlock says why files cannot be restricted here, or returns nil.
func HasLandlock() error {
	if _, err := access.LandlockGetABIVersion(); err != nil {
		return fmt.Errorf("%w (%w): it needs Linux 5.13 or later, with Landlock enabled", ErrUnavailable, err)
	}
	return nil
}

// restrict applies rules by Landlock's version 6. That covers files, TCP, signals and abstract sockets,
// and leaves the UDP between nodes alone.
func restrict(rules ...landlock.Rule) error {
	if err := HasLandlock(); err != nil {
		return err
	}
	return landlock.V6.BestEffort().Restrict(rules...)
}

func restrictRanksFiles(readable, writable []string) error {
	const read = access.AccessFSReadFile | access.AccessFSReadDir
	write := landlock.AccessFSSet(read | access.AccessFSWriteFile | access.AccessFSTruncate |
		access.AccessFSMakeReg | access.AccessFSMakeDir | access.AccessFSRemoveFile | access.AccessFSRemoveDir)
	if version, _ := access.LandlockGetABIVersion(); version >= 2 {
		// Moving files between folders. If version 1 is asked for that, the library confines nothing.
		write |= access.AccessFSRefer
	}
	return restrict(landlock.PathAccess(read, readable...), landlock.PathAccess(write, writable...))
}

// Compiler leaves this process and its children no other files, no TCP, and no signals to other processes.
// They may also run what is readable, and that need not exist.
func Compiler(readable, writable []string) error {
	rules := []landlock.Rule{landlock.RWFiles(os.DevNull), landlock.RWDirs(writable...)}
	for _, path := range readable {
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			rules = append(rules, landlock.RODirs(path))
		default:
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	return restrict(rules...)
}
