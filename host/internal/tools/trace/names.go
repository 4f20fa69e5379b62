package trace

import (
	"fmt"
	"regexp"
	"sync"

	"wrun/host/internal/job"
)

// Category is what a call is for.
type Category uint8

// The categories.
const (
	Messages Category = iota
	Collectives
	OneSided
	Synchronisation
	Requests
	Files
	Other
	Paused // not a call: see Track.Pause
)

// The reasons for a pause.
const (
	ForCore   = "waiting for a core"
	ForWorld  = "sleep or input"
	ForThread = "waiting for a thread"
)

// CategoryNames has the name of each category.
var CategoryNames = [...]string{"messages", "collectives", "one-sided", "window sync", "wait and test", "files", "other MPI", "not running"}

// categoryPatterns is a function so that a run without a trace does not compile them.
var categoryPatterns = sync.OnceValue(func() (patterns [Other]*regexp.Regexp) {
	for category, text := range [Other]string{
		Messages:        `i?[bsr]?send|i?m?recv|i?m?probe|p(send|recv|ready)|start`,
		Collectives:     `i?(barrier|bcast|(all)?gather|scatter|alltoall|(all)?reduce(_scatter|_init|_c|$)|(ex)?scan|neighbor)`,
		OneSided:        `r?(put|get|accumulate|get_accumulate)(_c)?$|fetch_and_op|compare_and_swap`,
		Synchronisation: `win_(fence|post|start|complete|wait|test|lock|unlock|flush|sync)`,
		Requests:        `(wait|test)(all|any|some)?$|request_get_status|parrived`,
		Files:           `file_`,
	} {
		patterns[category] = regexp.MustCompile(`(?i)^MPI_(` + text + `)`)
	}
	return patterns
})

// CategoryOf returns the category of a call such as MPI_Put.
func CategoryOf(name string) Category {
	if name == ForCore || name == ForWorld || name == ForThread {
		return Paused
	}
	for category, pattern := range categoryPatterns() {
		if pattern.MatchString(name) {
			return Category(category)
		}
	}
	return Other
}

// polls reports whether programs call a function in a loop until something happens.
func polls(name string) bool {
	switch name {
	case "MPI_Test", "MPI_Testall", "MPI_Testany", "MPI_Testsome", "MPI_Iprobe", "MPI_Improbe", "MPI_Win_test",
		"MPI_Win_sync", "MPI_Request_get_status", "MPI_Parrived", "MPI_Wtime":
		return true
	}
	return false
}

// ArrowNames has the name of each kind of arrow.
var ArrowNames = [...]string{job.Sent: "message", job.Put: "put", job.Get: "get", job.Atomic: "atomic"}

// EpochNames has the name of each kind of epoch.
var EpochNames = [...]string{
	job.FenceEpoch: "fence epoch", job.AccessEpoch: "access epoch", job.ExposureEpoch: "exposure epoch",
	job.SharedLock: "shared lock", job.ExclusiveLock: "exclusive lock",
}

func epochName(e job.Epoch) string {
	switch {
	case e.Target >= 0:
		return fmt.Sprintf("%s on rank %d", EpochNames[e.Kind], e.Target)
	case e.Kind == job.SharedLock:
		return EpochNames[e.Kind] + " on all"
	}
	return EpochNames[e.Kind]
}
