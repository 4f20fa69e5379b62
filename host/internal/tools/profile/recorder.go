// Package profile adds up where ranks take their steps and where they wait, by stack, and tells that by line,
// as a flame graph, and in pprof's format.
package profile

import (
	"sync"

	"wrun/host/internal/job"
)

// Past these limits of a node, what has no entry yet goes to the empty stack.
const (
	maxStacks  = 100_000
	maxSamples = 2_000_000
)

// StackKey tells stacks apart.
type StackKey struct {
	Hash uint64 // of its return addresses
	Call string
}

// Table holds the profile of one node.
type Table struct {
	mu      sync.Mutex
	numbers map[StackKey]int32
	stacks  []stack
	samples []*job.Sample
}

// stack is named only when the run is over, as reading a module's debug data takes a while.
type stack struct {
	call   string
	frames func() []job.Frame
}

// NewTable returns an empty one.
func NewTable() *Table {
	return &Table{numbers: map[StackKey]int32{}, stacks: []stack{{frames: func() []job.Frame { return nil }}}}
}

// Recorder is one rank's way into a table. It takes the table's lock only for what is new to the rank.
type Recorder struct {
	table   *Table
	numbers map[StackKey]int32
	samples map[sampleKey]*job.Sample
}

type sampleKey struct {
	job.Activity
	stack int32
}

// NewRecorder returns a rank's recorder, or nil for a nil table.
func (t *Table) NewRecorder() *Recorder {
	if t == nil {
		return nil
	}
	return &Recorder{table: t, numbers: map[StackKey]int32{}, samples: map[sampleKey]*job.Sample{}}
}

// Stack returns the number of a stack. If that is new it calls capture, and later the function that this has returned.
func (r *Recorder) Stack(key StackKey, capture func() func() []job.Frame) int32 {
	number, isKnown := r.numbers[key]
	if isKnown {
		return number
	}
	t := r.table
	t.mu.Lock()
	defer t.mu.Unlock()
	number, isKnown = t.numbers[key]
	if !isKnown && len(t.stacks) < maxStacks {
		number = int32(len(t.stacks))
		t.numbers[key] = number
		t.stacks = append(t.stacks, stack{key.Call, capture()})
	}
	if number != 0 && len(t.samples) < maxSamples {
		r.numbers[key] = number
	}
	return number
}

// Sample returns the entry for what a thread does at a stack, for the caller to add to.
func (r *Recorder) Sample(activity job.Activity, stack int32) *job.Sample {
	key := sampleKey{activity, stack}
	if s := r.samples[key]; s != nil {
		return s
	}
	t := r.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.samples) >= maxSamples {
		key.Call = 0
		key.stack = 0
	}
	if r.samples[key] == nil {
		r.samples[key] = &job.Sample{Activity: key.Activity, Stack: key.stack}
		t.samples = append(t.samples, r.samples[key])
	}
	return r.samples[key]
}

// Profile returns what has been recorded, or nil for a nil table. The ranks must have ended.
func (t *Table) Profile() *job.Profile {
	if t == nil {
		return nil
	}
	p := new(job.Profile)
	for _, s := range t.stacks {
		// Within a call, the SDK's own frames say nothing that its name does not.
		p.Stacks = append(p.Stacks, job.ProfileStack{Frames: job.UserFrames(s.frames(), s.call == ""), Call: s.call})
	}
	for _, s := range t.samples {
		if s.Steps > 0 || s.Waiting > 0 {
			p.Samples = append(p.Samples, *s)
		}
	}
	return p
}

// Join makes one profile of the nodes'.
func Join(reports []job.Report) *job.Profile {
	all := &job.Profile{}
	for _, report := range reports {
		if report.Profile == nil {
			continue
		}
		first := int32(len(all.Stacks))
		all.Stacks = append(all.Stacks, report.Profile.Stacks...)
		for _, s := range report.Profile.Samples {
			s.Stack += first
			s.Call += first
			all.Samples = append(all.Samples, s)
		}
	}
	return all
}
