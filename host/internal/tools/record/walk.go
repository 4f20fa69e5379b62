package record

import (
	"cmp"
	"slices"

	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/datatype"
)

// walking is a walk that a loop has begun.
type walking struct {
	*shape
	addr, ticks uint32
}

// shape is what one iteration of a walk touches, from the walk's address.
type shape struct {
	*rewrite.Walk
	origin origin
	bounds span
	// blocks[n] is what the first n+1 phases touch, with each line's neighbouring accesses joined.
	// Looking lines up is slow, so it is nil until the walk first meets watched bytes.
	blocks [][]piece
	// whole is the last of those, but blocks that are evenly spread over the stride, as unrolling leaves them, are one run.
	whole []piece
}

func (r *Recorder) shapeOf(o origin) *shape {
	recent := &r.recent[uint32(o.probe)%uint32(len(r.recent))]
	if *recent != nil && (*recent).origin == o {
		return *recent
	}
	s := r.shapes[o]
	if s == nil {
		i, _ := o.probe.Walk()
		s = &shape{Walk: &r.program.Walks[i], origin: o}
		for _, step := range s.Steps {
			s.bounds = span{min(s.bounds.lo, step.Offset), max(s.bounds.hi, step.Offset+step.Width)}
		}
		r.shapes[o] = s
	}
	*recent = s
	return s
}

func (r *Recorder) enter(o origin, addr, ticks uint32) {
	s := r.shapeOf(o)
	if s.First {
		r.settle(ticks)
		r.walks = r.walks[:0]
	}
	r.walks = append(r.walks, walking{s, addr, ticks})
}

// settle accounts for the latest loop. If that is still running, its first iterations will be counted again,
// which changes nothing: no MPI call can have come between.
func (r *Recorder) settle(ticks uint32) {
	if ticks == r.settled {
		return
	}
	r.settled = ticks
	for _, w := range r.walks {
		n := int(ticks - w.ticks)
		whole, rest := n/w.Phases, n%w.Phases
		if n == 0 || !r.mayRace(w.origin.probe) && !r.anyOf(w.run(w.bounds.lo, w.bounds.hi-w.bounds.lo, whole+min(rest, 1))) {
			continue
		}
		if w.blocks == nil {
			r.findBlocks(w.shape)
		}
		if whole > 0 {
			for _, b := range w.whole {
				run := w.run(b.Addr, b.Len, whole)
				run.Stride = run.Stride / b.Count
				run.Count = run.Count * b.Count
				r.touched.add(b.source, run)
			}
		}
		if rest > 0 {
			for _, b := range w.blocks[rest-1] {
				r.touched.add(b.source, w.run(b.Addr+whole*w.Stride, b.Len, 1))
			}
		}
	}
}

// run returns the bytes of count iterations, in rising order.
func (w walking) run(offset, width, count int) datatype.Run {
	run := datatype.Run{Addr: int(w.addr) + offset, Len: width, Count: count, Stride: w.Stride}
	if w.Stride < 0 {
		run.Addr = run.Addr + (count-1)*w.Stride
		run.Stride = -w.Stride
	}
	return run
}

func (r *Recorder) findBlocks(s *shape) {
	var blocks []piece
	for phase := range s.Phases {
		for _, step := range s.Steps {
			if step.Phase == phase {
				blocks = append(blocks, piece{r.sourceOf(origin{step.Probe, s.origin.caller}), solid(step.Offset, step.Width)})
			}
		}
		slices.SortFunc(blocks, func(a, b piece) int { return cmp.Or(int(a.source-b.source), a.Addr-b.Addr) })
		blocks = joinNeighbours(blocks)
		s.blocks = append(s.blocks, slices.Clone(blocks))
	}
	for len(blocks) > 0 {
		var runs []datatype.Run
		n := 0
		for ; n < len(blocks) && blocks[n].source == blocks[0].source; n++ {
			runs = appendStrided(runs, blocks[n].Run)
		}
		if len(runs) == 1 && runs[0].Count*runs[0].Stride == max(s.Stride, -s.Stride) {
			s.whole = append(s.whole, piece{blocks[0].source, runs[0]})
		} else {
			s.whole = append(s.whole, blocks[:n]...)
		}
		blocks = blocks[n:]
	}
}
