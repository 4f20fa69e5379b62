package job

// Verdict says in one word how a job or a rank ended.
type Verdict string

// The verdicts are fixed names: summaries store them.
const (
	OK          Verdict = "ok"
	Exit        Verdict = "exit"
	Abort       Verdict = "abort"
	Trap        Verdict = "trap"
	MPIError    Verdict = "mpi-error"
	Deadlock    Verdict = "deadlock"
	Check       Verdict = "check"
	Denied      Verdict = "denied"
	Timeout     Verdict = "timeout"
	Steps       Verdict = "steps"
	Memory      Verdict = "memory"
	Output      Verdict = "output"
	NodeLost    Verdict = "node-lost"
	Interrupted Verdict = "interrupted"
)

// Failure ends a job. A host call raises it with panic, which unwinds the rank's wasm stack.
type Failure struct {
	Verdict Verdict
	Code    int    // the rank's own code, for Exit and Abort
	Message string // whole, with rank and place, but without the "wrun: " prefix
	Machine bool   // the machine ran short, which need not be the job's doing
	Waits   []Wait // of a deadlock, whose message is made from them once the ranks' stacks are known
}

func (f *Failure) Error() string { return f.Message }

// Wait describes a thread that is parked in an MPI call, or waits for another thread.
type Wait struct {
	Rank   Rank
	Thread Thread
	Ended  bool   // the rank waits for nothing: it has exited
	Place  string // ring.c:31
	Call   string // MPI_Barrier(MPI_COMM_WORLD)
	For    string // "waits for rank 1, which took the lock at ring.c:28"; empty if Group is set
	Note   string // said once below the table, however many ranks have it
	// Receiver is set if the Note is advice on a send, which would not help if that rank will never receive again.
	Receiver  *Rank
	IsRemote  bool // it comes from another node than the rank's, and has only For
	Earlier   bool // it waits for the end of a call that it has left, at Place
	Finishing bool // the rank is in MPI_Finalize

	// For a collective, Group names the operation and Members are its ranks: it waits for those
	// of them that are not waiting in the same Group. Only one Wait of a node carries Members.
	Group   string
	Members []Rank
}

// Explainer is a condition that can say what a rank waits for. It sets For or Group, and puts in Call
// the arguments that matter, such as "exclusive, target 2".
type Explainer interface{ Explain(*Wait) }
