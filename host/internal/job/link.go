package job

// MaxRecord is the most bytes that one record on a Link may hold.
const MaxRecord = 128 << 10

// Link carries records to the other nodes of a job, reliably and in order for each pair of nodes.
// Its methods are safe for concurrent use, and none of them blocks.
type Link interface {
	// Send queues one record, the bytes of head followed by those of body. It copies both.
	Send(to NodeID, head, body []byte)
	// Room reports whether the queue to a node is below its bound. If not, wake, unless nil, is called once when it is.
	Room(to NodeID, wake func()) bool
	// Poll says that a rank spins for an answer from the network, on a core that nothing else wants.
	Poll()
}

// Receiver takes the records of a Link. Calls for one sender come one at a time, and never block.
// The record is valid only during the call. An error means a malformed record and ends the job.
type Receiver func(from NodeID, record []byte) error
