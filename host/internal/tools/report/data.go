package report

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/profile"
	"wrun/host/internal/tools/trace"
)

// data is what the page's scripts read, as JSON. Times are in nanoseconds.
type data struct {
	End        time.Duration     `json:"end"`
	FullAt     time.Duration     `json:"fullAt"`
	Hosts      []string          `json:"hosts"`
	Placement  []job.NodeID      `json:"placement"`
	Categories []string          `json:"categories"`
	ArrowNames []string          `json:"arrowNames"`
	EpochNames []string          `json:"epochNames"`
	Lines      []*line           `json:"lines"`
	Spent      [][]time.Duration `json:"spent"`
	BlockSize  int               `json:"blockSize"`
	Flames     *profile.Flame    `json:"flames"` // nil without a profile
	// Events holds the long lists, which as JSON would be ten times the size: see unpack in common.js.
	Events []byte `json:"events"`
}

func newData(p *Page, sums *totals) *data {
	t := p.Timeline
	d := &data{
		End: t.End, FullAt: t.FullAt, Hosts: t.Hosts, Placement: t.Placement,
		Categories: trace.CategoryNames[:], ArrowNames: trace.ArrowNames[:], EpochNames: trace.EpochNames[:],
		Lines: append([]*line{}, sums.lines...), Spent: sums.spent, BlockSize: trace.BlockSize(len(t.Ranks)),
		Events: pack(t, sums.lineOf, joinLegs(p.Path)),
	}
	if p.Profile != nil {
		d.Flames = profile.Flames(p.Profile)
	}
	return d
}

// pack writes lists of signed varints, each after its length, and compresses them.
// A start is given from the one before, and an end from its start.
func pack(t *trace.Timeline, lineOf [][]int, path []job.Leg) []byte {
	var plain []byte
	put := func(values ...int64) {
		for _, v := range values {
			plain = binary.AppendVarint(plain, v)
		}
	}
	var before time.Duration
	span := func(start, end time.Duration) {
		put(int64(start-before), int64(end-start))
		before = start
	}
	type name struct {
		job.Rank
		job.Thread
	}
	rows, rowOf := t.Rows(), map[name]int64{}
	put(int64(len(rows)))
	for row, r := range rows {
		rowOf[name{r.Rank, r.Thread}] = int64(row)
		put(int64(r.Rank), int64(r.Thread))
		stuck := int64(0)
		if r.Stuck {
			stuck = 1
		}
		span(r.Start, r.End)
		put(stuck, int64(len(r.Calls)))
		for _, c := range r.Calls {
			span(c.Start, c.End)
			put(int64(lineOf[row][c.Line]), int64(c.Count))
		}
		put(int64(len(r.Epochs)))
		for _, e := range r.Epochs {
			span(e.Start, e.End)
			put(int64(e.Kind), int64(e.Target), int64(e.Window))
		}
	}
	put(int64(len(t.Arrows)))
	for _, a := range t.Arrows {
		span(a.Start, a.End)
		put(int64(a.Kind), rowOf[name{a.From, a.FromThread}], rowOf[name{a.To, a.ToThread}])
	}
	put(int64(len(path)))
	for _, leg := range path {
		span(leg.Start, leg.End)
		put(rowOf[name{leg.Rank, leg.Thread}])
	}
	put(int64(len(t.Traffic)))
	for _, c := range t.Traffic {
		put(int64(c.From), int64(c.To), int64(c.Way), c.Count, c.Bytes)
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid, and a Buffer takes any amount
	_, _ = w.Write(plain)
	_ = w.Close()
	return packed.Bytes()
}
