package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sort"
	"time"

	"wrun/host/internal/job"
)

// perfetto writes the Trace Event Format. A node is a process there and a rank a thread, which more threads follow:
// the rank's own others, one for what other ranks do to its windows, and some for its epochs, since a thread's slices must nest.
type perfetto struct {
	*Timeline
	out     *bufio.Writer
	comma   string
	threads map[lane]string // the pid and tid of each
}

type lane struct {
	rank job.Rank
	row  int
}

const (
	windowRow = job.MaxThreads + iota // each thread's calls have the row of its number
	firstEpochRow
	// maxRows leaves out the epochs of a rank that has very many open at once.
	maxRows = firstEpochRow + 62
)

// micros prints as the format's microseconds, with no rounding.
type micros time.Duration

func (m micros) String() string { return fmt.Sprintf("%d.%03d", m/1000, m%1000) }

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // any string has a JSON form
	return quoted
}

// WritePerfetto writes the timeline as JSON that Perfetto opens.
func (t *Timeline) WritePerfetto(w io.Writer) error {
	p := &perfetto{Timeline: t, out: bufio.NewWriterSize(w, 1<<16), threads: map[lane]string{}}
	fmt.Fprint(p.out, `{"displayTimeUnit":"ns","traceEvents":[`)
	for node, host := range t.Hosts {
		p.event(`"ph":"M","pid":%d,"name":"process_name","args":{"name":%s}`, node+1, quote(host))
	}
	for rank := range t.Ranks {
		p.calls(job.Rank(rank), &t.Ranks[rank])
		for i := range t.Threads[rank] {
			p.calls(job.Rank(rank), &t.Threads[rank][i])
		}
		p.epochs(job.Rank(rank))
	}
	for id, a := range t.Arrows {
		p.arrow(id+1, a)
	}
	if t.FullAt != 0 {
		p.event(`"ph":"i","s":"g",%s,"ts":%v,"name":"the trace is full"`, p.thread(0, 0), micros(t.FullAt))
	}
	fmt.Fprint(p.out, "\n]}\n")
	return p.out.Flush()
}

func (p *perfetto) event(format string, args ...any) {
	fmt.Fprint(p.out, p.comma, "\n{")
	fmt.Fprintf(p.out, format, args...)
	p.comma = ","
	_ = p.out.WriteByte('}') // the writer keeps an error for Flush
}

// thread returns the fields that put an event on a row of a rank, which it names the first time.
func (p *perfetto) thread(rank job.Rank, row int) string {
	ids, known := p.threads[lane{rank, row}]
	if known {
		return ids
	}
	ids = fmt.Sprintf(`"pid":%d,"tid":%d`, p.Placement[rank]+1, len(p.Hosts)+1+int(rank)*maxRows+row)
	p.threads[lane{rank, row}] = ids
	suffix := " epochs"
	if row < windowRow {
		suffix = job.Thread(row).Suffix()
	} else if row == windowRow {
		suffix = " as target"
	}
	p.event(`"ph":"M",%s,"name":"thread_name","args":{"name":"rank %d%s"}`, ids, rank, suffix)
	p.event(`"ph":"M",%s,"name":"thread_sort_index","args":{"sort_index":%d}`, ids, int(rank)*maxRows+row)
	return ids
}

func (p *perfetto) calls(rank job.Rank, r *job.RankTrace) {
	ids := p.thread(rank, int(r.Thread))
	described := make([]string, len(r.Lines))
	for i, l := range r.Lines {
		described[i] = fmt.Sprintf(`"name":%s,"cat":"%s","args":{"place":%s`, quote(l.Name), CategoryNames[CategoryOf(l.Name)], quote(l.Place))
	}
	for i, c := range r.Calls {
		more := ""
		if r.Stuck && i == len(r.Calls)-1 {
			more = `,"returned":false`
		} else if c.Count > 1 {
			more = fmt.Sprintf(`,"calls":%d`, c.Count)
		}
		p.event(`"ph":"X",%s,"ts":%v,"dur":%v,%s%s}`, ids, micros(c.Start), micros(c.End-c.Start), described[c.Line], more)
	}
}

func (p *perfetto) epochs(rank job.Rank) {
	var busyUntil []time.Duration // by row
	for _, e := range p.Ranks[rank].Epochs {
		row := slices.IndexFunc(busyUntil, func(end time.Duration) bool { return end <= e.Start })
		if row < 0 {
			row = len(busyUntil)
			if firstEpochRow+row == maxRows {
				continue
			}
			busyUntil = append(busyUntil, 0)
		}
		busyUntil[row] = e.End
		p.event(`"ph":"X",%s,"ts":%v,"dur":%v,"name":"%s","cat":"epoch","args":{"window":%d}`,
			p.thread(rank, firstEpochRow+row), micros(e.Start), micros(e.End-e.Start), epochName(e), e.Window)
	}
}

// arrow writes a flow, each end of which binds to the innermost slice around it. Perfetto draws it from whichever
// of the two slices began first, and a receive often begins before its send. So the flow ends on a mark of its own,
// at the moment of completion. That lies within the receiver's call or, as a target makes none, on the next row.
func (p *perfetto) arrow(id int, a Arrow) {
	name := ArrowNames[a.Kind]
	row := int(a.ToThread)
	category := "arrival"
	if a.Kind != job.Sent || !isInCall(p.Row(a.To, a.ToThread).Calls, a.End) {
		row = windowRow
		category = "target"
	}
	to := p.thread(a.To, row)
	p.event(`"ph":"X",%s,"ts":%v,"dur":0.001,"name":"%s","cat":"%s","args":{"origin":%d,"bytes":%d}`, to, micros(a.End), name, category, a.From, a.Bytes)
	p.event(`"ph":"s",%s,"ts":%v,"id":%d,"name":"%s","cat":"flow","args":{"bytes":%d}`, p.thread(a.From, int(a.FromThread)), micros(a.Start), id, name, a.Bytes)
	p.event(`"ph":"f","bp":"e",%s,"ts":%v,"id":%d,"name":"%s","cat":"flow"`, to, micros(a.End), id, name)
}

func isInCall(calls []job.Call, at time.Duration) bool {
	i := sort.Search(len(calls), func(i int) bool { return calls[i].End > at })
	return i < len(calls) && calls[i].Start <= at
}
