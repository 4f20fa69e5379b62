// Package scaling turns the simulated runs of one program into speed-ups, and finds what holds the largest back.
package scaling

import (
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/profile"
)

// Study is a series of runs.
type Study struct {
	Command, Machine string
	// IsWeak says that the problem grows with the ranks. A perfect program then keeps its time.
	IsWeak bool
	Runs   []Run // by their ranks
	// Bottlenecks are those of the largest run that ended well, the worst first.
	Bottlenecks []Bottleneck
}

// Run is the program on one number of ranks. Its figures compare it with the study's base, and are 0 if it has failed.
type Run struct {
	Ranks, Nodes     int
	Verdict, Message string
	Output           string // its start, stdout and stderr together
	Seconds          float64
	Speedup          float64 // in a weak study, scaled by the problem's growth
	Efficiency       float64
	// SerialFraction is the part of the work that would have to be serial to explain the speed-up: by Karp and Flatt's
	// formula, or in a weak study by Gustafson's law. The base has none.
	SerialFraction float64
	Lines          []*profile.Line `json:"-"`
}

// IsGood reports whether the run ended well.
func (r Run) IsGood() bool { return r.Verdict == string(job.OK) }

// Good returns the runs that ended well. The first is the base, with which the others are compared.
func (s *Study) Good() []Run {
	return slices.DeleteFunc(slices.Clone(s.Runs), func(r Run) bool { return !r.IsGood() })
}

// Conclude fills in what follows from the runs' times and lines.
func (s *Study) Conclude() {
	good := s.Good()
	if len(good) == 0 {
		return
	}
	base := good[0]
	for i := range s.Runs {
		if r := &s.Runs[i]; r.IsGood() {
			s.compare(r, base)
		}
	}
	if largest := good[len(good)-1]; largest.Ranks > 1 {
		s.Bottlenecks = s.findBottlenecks(base, largest)
	}
}

func (s *Study) compare(r *Run, base Run) {
	growth := float64(r.Ranks) / float64(base.Ranks)
	r.Speedup = base.Seconds / r.Seconds
	if s.IsWeak {
		r.Speedup *= growth
	}
	r.Efficiency = r.Speedup / growth
	switch {
	case r.Ranks == base.Ranks:
	case s.IsWeak:
		r.SerialFraction = (growth - r.Speedup) / (growth - 1)
	default:
		r.SerialFraction = (1/r.Speedup - 1/growth) / (1 - 1/growth)
	}
}
