package sched

// pause leaves the core to its other hardware thread for a moment, which may be the one that is waited for.
func pause()

// readTicks reads the processor's time-stamp counter.
func readTicks() ticks
