package host

import "wrun/internal/confine"

// Wall is a confinement by the kernel that stands behind WebAssembly's own.
type Wall struct {
	Name string
	Err  error // why it is not up, or nil
}

// RaiseWalls confines the calling process for good, as [Job.Confine] would for a job with no grants,
// and says which walls went up. It is how `wrun doctor` finds out.
func RaiseWalls() []Wall {
	var raised []Wall
	for _, w := range confine.Ranks(nil, nil) {
		raised = append(raised, Wall(w))
	}
	return raised
}
