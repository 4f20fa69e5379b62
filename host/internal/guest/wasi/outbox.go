package wasi

// The outbox spares a rank a call to the host for each line that it prints. The rank appends its standard output
// to a buffer in its own memory, and the host collects that before it does anything else for the rank, and at
// each of its turns. So no other rank can tell the difference, and neither can a reader. docs/abi.md gives the layout.
const (
	outboxDescriptor = 0 // the descriptor whose writes may go to the outbox, or 0
	outboxStart      = 4 // of the bytes that the host has yet to collect
	outboxEnd        = 8
	outboxHeader     = 16
	outboxCapacity   = 16 << 10

	// OutboxSize is how many bytes a guest's outbox takes.
	OutboxSize = outboxHeader + outboxCapacity

	// outboxAfter is how many writes a rank makes before it is asked for an outbox, so most never pay for one.
	outboxAfter = 32
)

type outbox struct {
	bytes   []byte // in the rank's memory; nil if it has none
	writes  int    // to standard output, up to outboxAfter
	retired bool
}

// Collect passes on what the rank has left in its outbox, and returns how many bytes that was.
func (p *Process) Collect() int {
	box := p.outbox.bytes
	if box == nil {
		return 0
	}
	start := le.Uint32(box[outboxStart:])
	end := le.Uint32(box[outboxEnd:])
	if start >= end || end > outboxCapacity {
		return 0
	}
	le.PutUint32(box[outboxStart:], end)
	p.print(1, box[outboxHeader:][start:end])
	return int(end - start)
}

// RetireOutbox makes the rank call the host for every write from now on. It is for a rank that is about to get a way
// to signal other ranks without the host, which could then print ahead of what it had left in its outbox.
func (p *Process) RetireOutbox() {
	p.Collect()
	p.outbox.admit(0)
	p.outbox = outbox{retired: true}
}

// admit lets the rank use its outbox for one descriptor, or for none if that is 0.
func (o *outbox) admit(fd uint32) {
	if o.bytes != nil {
		le.PutUint32(o.bytes[outboxDescriptor:], fd)
	}
}

// printStdout prints a write that the rank made to standard output through fd, and admits later ones to the outbox.
func (p *Process) printStdout(fd uint32, buffers [][]byte) {
	o := &p.outbox
	if o.writes < outboxAfter && !o.retired {
		o.writes++
		if o.writes == outboxAfter {
			o.bytes = p.thread.Outbox()
		}
	}
	// If the rank is stopped half way, its library offers these bytes again. Only printAll knows which to skip.
	o.admit(0)
	p.printAll(1, buffers)
	o.admit(fd)
}
