package host

import (
	"errors"
	"io"

	"wrun/host/internal/job"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/profile"
)

// PathLine is a line's part in the critical path: the chain of work and waits that decides when a job ends.
type PathLine struct {
	Place    string  `json:"place"`
	Function string  `json:"function"`
	Callers  string  `json:"callers,omitempty"` // the places of the calls that led there, the nearest first
	Call     string  `json:"call,omitempty"`    // that it waits in; empty if it computes
	Seconds  float64 `json:"seconds"`
}

// profiled is what a Result keeps of its profile.
type profiled struct {
	program string
	profile *job.Profile
	path    *job.Path       // nil unless the job is seeded
	lines   []*profile.Line // likewise
}

func (r *Result) addProfile(spec *job.Spec, reports []job.Report) {
	p := &profiled{program: spec.Programs[0].Name, profile: profile.Join(reports)}
	r.profiled = p
	if len(reports) == 0 || reports[0].Path == nil {
		return
	}
	speed := simulate.DefaultSpeed
	if spec.Machine != nil {
		speed = spec.Machine.Speed
	}
	p.path = reports[0].Path
	p.lines = profile.Lines(p.profile, p.path, speed)
	for _, l := range p.lines {
		if l.OnPath > 0 {
			r.CriticalPath = append(r.CriticalPath, PathLine{l.Place, l.Function, l.Callers, l.Call, l.OnPath.Seconds()})
		}
	}
}

// WriteProfile writes the steps and the waiting of a job that had Job.Profile set, as a file that `go tool pprof` opens.
func (r *Result) WriteProfile(w io.Writer) error {
	if r.profiled == nil {
		return errors.New("the job was run without Job.Profile")
	}
	return profile.WritePprof(w, r.profiled.profile, r.profiled.program)
}
