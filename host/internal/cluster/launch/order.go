package launch

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"wrun/host/internal/job"
	"wrun/internal/control"
)

// Output reaches the launcher by one channel a node, so what a rank prints after hearing from another node could
// overtake what was printed there before. A vector clock keeps the order, and no rank waits for it:
//
//   - each node counts its own messages of output, and knows how many of each other node's came before now;
//   - before it sends a record, it tells the receiver what it has learnt since last time, in a clock record;
//   - its own output says the same to the launcher, which holds that back until it has passed on what came before.

// clockRecord is the first byte of a record that is a clock. No record of package wire starts with it.
const clockRecord = 0xff

// count says that a node has sent so many messages of output.
type count struct {
	Node     job.NodeID
	Messages uint64
}

// outputClock is a node's vector clock, and the job.Link that spreads it.
type outputClock struct {
	job.Link
	self     job.NodeID
	launcher *control.Sender

	printing   sync.Mutex // keeps the counting in the order of the sending, which may block
	toLauncher uint64     // the version that the launcher has been told

	mu      sync.Mutex
	version atomic.Uint64   // goes up with each change
	counts  []uint64        // by node
	changed []uint64        // by node: the version at which its count last changed
	told    []atomic.Uint64 // by node: the version that it has been told
}

func newOutputClock(self job.NodeID, nodes int, launcher *control.Sender) *outputClock {
	return &outputClock{
		self: self, launcher: launcher,
		counts: make([]uint64, nodes), changed: make([]uint64, nodes), told: make([]atomic.Uint64, nodes),
	}
}

// advance needs mu.
func (c *outputClock) advance(to count) {
	if to.Messages > c.counts[to.Node] {
		c.counts[to.Node] = to.Messages
		c.changed[to.Node] = c.version.Add(1)
	}
}

// since returns the counts that have changed after a version. It needs mu.
func (c *outputClock) since(version uint64) (news []count) {
	for node, changed := range c.changed {
		if changed > version {
			news = append(news, count{job.NodeID(node), c.counts[node]})
		}
	}
	return news
}

// print sends a message of output, which has either text or a notice.
func (c *outputClock) print(message printed) {
	c.printing.Lock()
	defer c.printing.Unlock()
	c.mu.Lock()
	message.After = c.since(c.toLauncher)
	c.toLauncher = c.version.Load()
	c.mu.Unlock()

	c.launcher.Send(message)

	c.mu.Lock()
	c.advance(count{c.self, c.counts[c.self] + 1})
	c.mu.Unlock()
}

// Send implements job.Link.
func (c *outputClock) Send(to job.NodeID, head, body []byte) {
	if c.told[to].Load() != c.version.Load() {
		c.tell(to)
	}
	c.Link.Send(to, head, body)
}

func (c *outputClock) tell(to job.NodeID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	record := []byte{clockRecord}
	for _, news := range c.since(c.told[to].Load()) {
		if news.Node != to {
			record = binary.LittleEndian.AppendUint32(record, uint32(news.Node))
			record = binary.LittleEndian.AppendUint64(record, news.Messages)
		}
	}
	if len(record) > 1 {
		c.Link.Send(to, record, nil)
	}
	c.told[to].Store(c.version.Load())
}

// receiver returns a job.Receiver that takes the clock records, and passes on the rest.
func (c *outputClock) receiver(rest job.Receiver) job.Receiver {
	return func(from job.NodeID, record []byte) error {
		if len(record) == 0 || record[0] != clockRecord {
			return rest(from, record)
		}
		const entrySize = 12
		c.mu.Lock()
		defer c.mu.Unlock()
		for entries := record[1:]; len(entries) > 0; entries = entries[entrySize:] {
			if len(entries) < entrySize || binary.LittleEndian.Uint32(entries) >= uint32(len(c.counts)) {
				return errors.New("a clock of output names no node")
			}
			c.advance(count{job.NodeID(binary.LittleEndian.Uint32(entries)), binary.LittleEndian.Uint64(entries[4:])})
		}
		return nil
	}
}

// outputOrder is the launcher's side: how many messages of each node's it has passed on.
type outputOrder struct {
	mu      sync.Mutex
	changed sync.Cond
	passed  []uint64
	ended   []bool // nothing more will come from the node
}

func newOutputOrder(nodes int) *outputOrder {
	o := &outputOrder{passed: make([]uint64, nodes), ended: make([]bool, nodes)}
	o.changed.L = &o.mu
	return o
}

// inTurn calls pass once the messages that came before have been passed on.
func (o *outputOrder) inTurn(from job.NodeID, after []count, pass func()) {
	o.mu.Lock()
	for _, c := range after {
		for c.Node != from && int(c.Node) < len(o.passed) && o.passed[c.Node] < c.Messages && !o.ended[c.Node] {
			o.changed.Wait()
		}
	}
	o.mu.Unlock()
	pass()
	o.mu.Lock()
	o.passed[from]++
	o.changed.Broadcast()
	o.mu.Unlock()
}

func (o *outputOrder) end(node job.NodeID) {
	o.mu.Lock()
	o.ended[node] = true
	o.changed.Broadcast()
	o.mu.Unlock()
}
