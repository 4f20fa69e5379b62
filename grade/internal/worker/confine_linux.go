package worker

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	access "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// CanConfine says why compilers cannot be confined here, or returns nil.
func CanConfine() error {
	if _, err := access.LandlockGetABIVersion(); err != nil {
		return fmt.Errorf("that needs Linux 5.13 or later, with Landlock enabled (%w)", err)
	}
	return nil
}

// confine leaves this process and its children no other files, no TCP, and no signals to other processes.
func confine(readable, writable []string) error {
	if err := CanConfine(); err != nil {
		return err
	}
	rules := []landlock.Rule{landlock.RWFiles(os.DevNull), landlock.RWDirs(writable...)}
	for _, path := range append(readable, SystemLibraries...) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RODirs(path))
		} else if err == nil {
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	return landlock.V6.BestEffort().Restrict(rules...)
}
