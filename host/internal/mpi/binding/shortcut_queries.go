package binding

import "unsafe"

// The short cut also answers a predefined type's size, a communicator's rank and size, and a probe that finds nothing.

// queriesBeforeListing spares the ranks that ask only a few times the cost of entering the guest for its list.
const queriesBeforeListing = 32

// noteQuery counts a query that the host has answered, and reports whether the guest may answer its like from now on.
func (s *shortcut) noteQuery(r *Rank) bool {
	if s.queries < queriesBeforeListing {
		s.queries++
		return false
	}
	if r.is32Bit() || !s.available(r) {
		return false
	}
	s.noteMemorySize(r)
	return true
}

func (s *shortcut) commEntry(c *comm) *[commSize]byte {
	return (*[commSize]byte)(s.bytes[commsOffset+c.handle%shortcutComms*commSize:])
}

// listComm enters a communicator that the current call has asked about, and reports whether it did.
func (s *shortcut) listComm(r *Rank, c *comm) bool {
	if c.remote != nil || !s.noteQuery(r) {
		return false
	}
	entry := s.commEntry(c)
	le.PutUint32(entry[0:], uint32(c.handle))
	le.PutUint32(entry[4:], uint32(c.rank))
	le.PutUint32(entry[8:], uint32(c.group.Size()))
	return true
}

// forgetComms is for when any communicator stops being valid.
func (s *shortcut) forgetComms() {
	if len(s.bytes) > commsOffset {
		clear(s.bytes[commsOffset:])
	}
}

// listQuiet follows a probe on c that has found nothing. The guest need not ask again until a message comes.
func (s *shortcut) listQuiet(r *Rank, c *comm) {
	if s.listComm(r, c) {
		r.node.router.WatchQuiet(r.id, (*uint32)(unsafe.Pointer(&s.bytes[quietOffset])))
	}
}
