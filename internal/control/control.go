// Package control is how wrun talks to a process of its own, such as a node or a grader's worker: gob values, over the
// process's stdin and stdout. Any command that can carry those can therefore start one.
package control

import (
	"bufio"
	"encoding/gob"
	"io"
	"sync"
)

// Register makes the types of some messages known. Both sides must call it before they send any.
func Register(messages ...any) {
	for _, message := range messages {
		gob.Register(message)
	}
}

// Sender writes messages, from any goroutine.
type Sender struct {
	mu      sync.Mutex
	out     *bufio.Writer
	encoder *gob.Encoder
}

// NewSender returns a sender that writes to w.
func NewSender(w io.Writer) *Sender {
	out := bufio.NewWriter(w)
	return &Sender{out: out, encoder: gob.NewEncoder(out)}
}

// Send reports no error: if the other side has gone, the reader of its messages finds out.
func (s *Sender) Send(message any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.encoder.Encode(&message)
	_ = s.out.Flush()
}

// Receive hands each message to handle until r ends or holds something else, and says which.
func Receive(r io.Reader, handle func(message any)) error {
	decoder := gob.NewDecoder(r)
	for {
		var message any
		if err := decoder.Decode(&message); err != nil {
			return err
		}
		handle(message)
	}
}

// Only returns the one message of a process that sends no other.
func Only[T any](r io.Reader) (message T, err error) {
	var found bool
	err = Receive(r, func(got any) { message, found = got.(T) })
	if found {
		err = nil
	}
	return message, err
}
