package wire

// Clock asks node 0 for its time, so that the nodes' traces can be aligned. It comes back with Answer set.
// Times are in nanoseconds.
type Clock struct {
	Asked  uint64 // by the asking node's clock
	Answer uint64 // since node 0's clock started
	Zero   uint64 // the date on node 0 when it did
}

func (*Clock) kind() kind { return kindClock }

func (r *Clock) fields(c *codec) {
	number(c, &r.Asked)
	number(c, &r.Answer)
	number(c, &r.Zero)
}
