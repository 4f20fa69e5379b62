package job

import "time"

// Profile says where the ranks of a node took their steps, and where they waited.
type Profile struct {
	Stacks  []ProfileStack // the first is empty, and stands for whatever has no other
	Samples []Sample
}

// ProfileStack is a place in a program, with the calls that led there.
type ProfileStack struct {
	Frames []Frame // the innermost first
	Call   string  // the call that may wait, if the place is in one: MPI_Recv, sleep or ThreadWait
}

// The calls that may wait and are not MPI's.
const (
	SleepCall  = "sleep"
	ThreadWait = "wait for a thread"
)

// Sample adds up what one thread did at one stack.
type Sample struct {
	Activity
	Stack   int32
	Steps   uint64
	Waiting time.Duration
}

// Activity is one thread's time in a call that may wait, or from there to its next.
type Activity struct {
	Rank   Rank
	Thread Thread
	Call   int32 // the call's stack in the profile; 0 before the first
	IsOver bool  // the thread computes
}

// Path is the critical path of a seeded run: the chain of work and waits that ends last.
type Path struct {
	Legs  []Leg // in order, as far as the run's trace has room
	Times []PathTime
}

// Leg is a time for which the path stays with a thread.
type Leg struct {
	Rank       Rank
	Thread     Thread
	Start, End time.Duration
}

// PathTime is how much of the path an activity takes.
type PathTime struct {
	Activity
	Time time.Duration
}
