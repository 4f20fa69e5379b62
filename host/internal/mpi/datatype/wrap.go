package datatype

// addressSpace is where a guest's addresses wrap around.
const addressSpace = 1 << 32

// maxWrappedRuns bounds the plan that Wrapped makes.
const maxWrappedRuns = 1 << 16

// Wrapped returns a buffer of one instance with its blocks where 32-bit arithmetic puts them. A guest's
// addresses from 2 GiB on are negative, and so are its differences of 2 GiB or more.
func (b Buffer) Wrapped() (Buffer, bool) {
	blocks, runs := newBuilder(""), 0
	b.Runs(0, b.Size(), func(r Run) {
		for r.Count > 0 && runs <= maxWrappedRuns {
			addr, count := r.Addr&(addressSpace-1), r.Count
			if r.Stride > 0 {
				count = min(count, (addressSpace-1-addr)/r.Stride+1)
			} else if r.Stride < 0 {
				count = min(count, addr/-r.Stride+1)
			}
			blocks.place(byteType, addr, count, r.Stride, r.Len)
			r.Addr = r.Addr + count*r.Stride
			r.Count = r.Count - count
			runs = runs + 1
		}
	})
	placed, err := blocks.finish()
	if err != nil || runs > maxWrappedRuns {
		return b, false
	}
	t := *b.Type
	t.plan = placed.plan
	t.trueLB = placed.trueLB
	t.trueUB = placed.trueUB
	t.order = placed.order
	return Buffer{Mem: b.Mem, Count: 1, Type: &t}, true
}
