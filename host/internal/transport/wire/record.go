// Package wire is the format of the records that carry MPI between nodes. docs/wire.md describes it.
//
// A record is a kind byte, that kind's fields as varints, and a body that runs to its end.
// Parsing checks the syntax alone: whoever applies a record checks what it refers to.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Version changes with every change to a record or its meaning. Nodes of different versions refuse each other.
const Version = 4

// MaxBody is the most data in one record. Longer data travels in several.
const MaxBody = 64 << 10

// Context names a communicator or a window, with the same number on every node.
type Context uint64

// Ticket names a request that awaits an answer, on the node that made it.
type Ticket uint64

// Record is one of this package's record types.
type Record interface {
	kind() kind
	// fields passes each field to c, which either writes or reads it.
	fields(c *codec)
}

type kind byte

const (
	kindMessage kind = iota + 1
	kindAccept
	kindData
	kindCancel
	kindCredit
	kindPiece
	kindAccess
	kindReply
	kindFlush
	kindLock
	kindSignal
	kindFault
	kindUpdate
	kindObservation
	kindClock
	kindGaps
)

var blank = [...]func() Record{
	kindMessage:     func() Record { return new(Message) },
	kindAccept:      func() Record { return new(Accept) },
	kindData:        func() Record { return new(Data) },
	kindCancel:      func() Record { return new(Cancel) },
	kindCredit:      func() Record { return new(Credit) },
	kindPiece:       func() Record { return new(Piece) },
	kindAccess:      func() Record { return new(Access) },
	kindReply:       func() Record { return new(Reply) },
	kindFlush:       func() Record { return new(Flush) },
	kindLock:        func() Record { return new(Lock) },
	kindSignal:      func() Record { return new(Signal) },
	kindFault:       func() Record { return new(Fault) },
	kindUpdate:      func() Record { return new(Update) },
	kindObservation: func() Record { return new(Observation) },
	kindClock:       func() Record { return new(Clock) },
	kindGaps:        func() Record { return new(Gaps) },
}

// Append appends r's kind and fields to head.
func Append(head []byte, r Record) []byte {
	c := codec{bytes: head}
	c.write(r)
	return c.bytes
}

func (c *codec) write(r Record) {
	c.bytes = append(c.bytes, byte(r.kind()))
	r.fields(c)
}

// Parser reads the records of one sender. It allocates nothing for an Access, of which there are the most.
type Parser struct {
	codec  codec
	access Access
}

// Parse splits a record into its fields and its body, which is part of the input.
// An Access is valid until the next call.
func (p *Parser) Parse(record []byte) (Record, []byte, error) {
	if len(record) == 0 || record[0] == 0 || int(record[0]) >= len(blank) {
		return nil, nil, errors.New("a record of an unknown kind")
	}
	var r Record = &p.access
	if kind(record[0]) != kindAccess {
		r = blank[record[0]]()
	}
	c := &p.codec
	*c = codec{bytes: record[1:], reading: true}
	r.fields(c)
	if c.broken {
		return nil, nil, fmt.Errorf("a %T record with a field that is cut short or out of range", r)
	}
	return r, c.bytes, nil
}

type codec struct {
	bytes           []byte
	reading, broken bool
}

// maxSize bounds every size and offset, so that sums and small products of them cannot overflow.
const maxSize = 1 << 40

func number[T ~int | ~int32 | ~uint8 | ~uint32 | ~uint64](c *codec, field *T) {
	if !c.reading {
		c.bytes = binary.AppendVarint(c.bytes, int64(*field))
		return
	}
	value, n := binary.Varint(c.bytes)
	*field = T(value)
	if n <= 0 || int64(*field) != value {
		c.broken = true
		return
	}
	c.bytes = c.bytes[n:]
}

func (c *codec) size(field *int) {
	number(c, field)
	if *field < 0 || *field > maxSize {
		c.broken = true
	}
}

func (c *codec) flag(field *bool) {
	var bit uint8
	if *field {
		bit = 1
	}
	number(c, &bit)
	*field = bit != 0
}
