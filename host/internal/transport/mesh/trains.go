package mesh

import (
	"bytes"
	"net"
	"sync"
)

const (
	// fullTrain is about the most that quic-go writes at once. A train so long likely has another behind it.
	fullTrain = 19 << 10
	// longestTrain is what the kernel takes in one write.
	longestTrain = 63 << 10
)

// coalescer joins the trains of equal packets that quic-go writes with UDP GSO. That saves two of
// three system calls here, and as many reads and acknowledgements at the other end.
type coalescer struct {
	out writer

	mu       sync.Mutex
	proven   *net.UDPAddr // where a train last went without error; quic-go must see an error to give up on GSO
	held     []byte
	control  []byte // of the held trains: it has their packets' size
	flushing bool   // a goroutine is on its way to send them
}

func (c *coalescer) write(train, control []byte, to *net.UDPAddr) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.held) > 0 && to == c.proven && bytes.Equal(control, c.control) && len(c.held)+len(train) <= longestTrain {
		c.held = append(c.held, train...)
		if !endsEvenly(train, control) || len(c.held)+fullTrain > longestTrain {
			c.flush()
		}
		return nil
	}
	c.flush()
	if to == c.proven && endsEvenly(train, control) {
		c.held = append(c.held, train...)
		c.control = append(c.control[:0], control...)
		if !c.flushing {
			c.flushing = true
			go c.flushLater()
		}
		return nil
	}
	err := c.out.write(train, control, to)
	if err == nil && len(train) >= fullTrain {
		c.proven = to
	}
	return err
}

// endsEvenly reports whether a train is full and can take more: only the last packet of all may be short.
func endsEvenly(train, control []byte) bool {
	return len(train) >= fullTrain && len(train)%segmentSize(control, len(train)+1) == 0
}

// flushLater runs once the writing goroutine has nothing more, or sooner if a processor is free.
func (c *coalescer) flushLater() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flushing = false
	c.flush()
}

func (c *coalescer) flush() {
	if len(c.held) == 0 {
		return
	}
	if err := c.out.write(c.held, c.control, c.proven); err != nil {
		c.proven = nil // QUIC sends the packets again, and then sees the error itself
	}
	c.held = c.held[:0]
}
