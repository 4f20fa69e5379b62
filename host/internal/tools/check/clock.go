package check

// clock holds, for each thread of the job, the last of its timestamps that is known to have happened.
// The ranks' main threads come first. It knows of none past its end.
type clock []uint64

// timestamp is a stretch of a thread's life between two of its releases. Its time is 0 while it lies ahead,
// as the completion of an operation does when that starts.
type timestamp struct {
	thread int // its place in a clock
	time   uint64
}

func (m *timestamp) past() bool { return m.time != 0 }

func (c clock) knows(m *timestamp) bool {
	if uint(m.thread) >= uint(len(c)) {
		return m == always
	}
	return m.past() && m.time <= c[m.thread]
}

func (c *clock) join(other clock) {
	known := *c
	for i, time := range other[:min(len(other), len(known))] {
		known[i] = max(known[i], time)
	}
	if len(other) > len(known) {
		*c = append(known, other[len(known):]...)
	}
}

// meet leaves only what another clock knows too.
func (c *clock) meet(other clock) {
	*c = (*c)[:min(len(*c), len(other))]
	for i, time := range *c {
		(*c)[i] = min(time, other[i])
	}
}

func (t *thread) tick() {
	t.clock[t.index]++
	t.now = &timestamp{t.index, t.clock[t.index]}
}

// release adds all that the thread has done so far to some clocks, from which others will learn of it.
func (t *thread) release(into ...*clock) {
	for _, c := range into {
		c.join(t.clock)
	}
	t.tick()
}
