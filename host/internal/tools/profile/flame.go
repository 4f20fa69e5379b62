package profile

import (
	"cmp"
	"slices"
	"time"

	"wrun/host/internal/job"
)

// Flame is a box of a flame graph: a line of a function, with all that was called from there, over all ranks.
type Flame struct {
	Function string        `json:"function"`
	Place    string        `json:"place"`
	Library  bool          `json:"library"`
	Steps    uint64        `json:"steps"`
	Waiting  time.Duration `json:"waiting"`
	Callees  []*Flame      `json:"callees,omitempty"`

	byFrame map[[2]string]*Flame
}

// Flames returns the root of a profile's graph, without the boxes that would be too narrow to see.
func Flames(p *job.Profile) *Flame {
	totals := make([]Flame, len(p.Stacks))
	for _, s := range p.Samples {
		totals[s.Stack].Steps += s.Steps
		totals[s.Stack].Waiting += s.Waiting
	}
	root := &Flame{Function: "all ranks", Library: true}
	for i, s := range p.Stacks {
		box := root
		box.add(&totals[i])
		for _, frame := range slices.Backward(framesOf(s)) {
			box = box.callee(frame)
			box.add(&totals[i])
		}
	}
	const narrowest = 5000
	root.prune(root.Steps/narrowest, root.Waiting/narrowest)
	return root
}

func (f *Flame) add(more *Flame) {
	f.Steps += more.Steps
	f.Waiting += more.Waiting
}

func (f *Flame) callee(frame job.Frame) *Flame {
	if frame.Library {
		frame.Place = "" // nobody will change those lines
	}
	key := [2]string{frame.Function, frame.Place}
	if f.byFrame == nil {
		f.byFrame = map[[2]string]*Flame{}
	}
	if f.byFrame[key] == nil {
		f.byFrame[key] = &Flame{Function: frame.Function, Place: frame.Place, Library: frame.Library}
		f.Callees = append(f.Callees, f.byFrame[key])
	}
	return f.byFrame[key]
}

func (f *Flame) prune(steps uint64, waiting time.Duration) {
	f.Callees = slices.DeleteFunc(f.Callees, func(c *Flame) bool { return c.Steps <= steps && c.Waiting <= waiting })
	// Shorter places first puts line 9 before line 10.
	slices.SortFunc(f.Callees, func(a, b *Flame) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), len(a.Place)-len(b.Place), cmp.Compare(a.Place, b.Place))
	})
	for _, c := range f.Callees {
		c.prune(steps, waiting)
	}
}
