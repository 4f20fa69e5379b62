package host

import (
	"bytes"
	"hash/crc64"

	"wrun/host/internal/job"
)

// transcript keeps the start of a job's output, and a checksum of all of it.
type transcript struct {
	room    int // bytes that may still be kept
	writes  []job.Printed
	notices []job.Notice
	cut     bool
	sums    map[rankStream]uint64
	inOrder uint64 // of all ranks' output as it came
}

// rankStream is a rank's stdout or stderr.
type rankStream struct {
	rank job.Rank
	fd   int
}

func newTranscript(room int) *transcript {
	return &transcript{room: room, sums: map[rankStream]uint64{}}
}

func (t *transcript) add(p job.Printed) {
	rank := p.Rank
	fd := p.FD
	text := p.Text
	const overhead = 48 // of a write that is kept
	table := crc64.MakeTable(crc64.ISO)
	s := rankStream{rank, fd}
	t.sums[s] = crc64.Update(t.sums[s], table, text)
	t.inOrder = crc64.Update(t.inOrder, table, text)
	kept := text[:min(len(text), t.room)]
	t.cut = t.cut || len(kept) < len(text)
	if len(kept) > 0 {
		t.writes = append(t.writes, job.Printed{Rank: rank, FD: fd, Text: bytes.Clone(kept), Shared: p.Shared})
		t.room = max(t.room-len(kept)-overhead, 0)
	}
}

// lines returns what has been kept of one stream.
func (t *transcript) lines(s rankStream) [][]byte {
	var text []byte
	for _, w := range t.writes {
		if w.Rank == s.rank && w.FD == s.fd {
			text = append(text, w.Text...)
		}
	}
	return bytes.Split(text, []byte{'\n'})
}
