package wasi

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wrun/host/internal/job"
)

// printer is a rank that uses its outbox as the SDK does. Its memory holds the outbox, and then a write's arguments.
type printer struct {
	plainThread
	process *Process
	calls   int
	printed [3]strings.Builder // what the host has passed on, by stream
}

func newPrinter() *printer {
	r := &printer{plainThread: make(plainThread, 2*OutboxSize)}
	r.process = NewProcess(Config{Output: func(p job.Printed) { r.printed[p.FD].Write(p.Text) }}, r)
	return r
}

func (r *printer) Outbox() []byte { return r.plainThread[:OutboxSize] }

func (r *printer) call(name string, stack ...uint64) errno {
	r.calls++
	imports[name].Call(r.process, stack)
	return errno(stack[0])
}

func (r *printer) write(fd uint32, text string) errno {
	box := r.plainThread
	if le.Uint32(box[outboxStart:]) == le.Uint32(box[outboxEnd:]) {
		le.PutUint64(box[outboxStart:], 0)
	}
	end := le.Uint32(box[outboxEnd:])
	if le.Uint32(box[outboxDescriptor:]) == fd && int(end)+len(text) <= outboxCapacity {
		le.PutUint32(box[outboxEnd:], end+uint32(copy(box[outboxHeader+end:], text)))
		return success
	}
	const vector, result, bytes = OutboxSize, OutboxSize + 8, OutboxSize + 12
	le.PutUint32(box[vector:], bytes)
	le.PutUint32(box[vector+4:], uint32(copy(box[bytes:], text)))
	return r.call("fd_write", uint64(fd), vector, 1, result)
}

func newBusyPrinter() *printer {
	r := newPrinter()
	for range outboxAfter {
		r.write(1, "")
	}
	return r
}

func TestOutboxIsEmptyAfterEveryCallAndAtTheEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, want := newBusyPrinter(), ""
		for i, length := range rapid.SliceOf(rapid.IntRange(-500, 9000)).Draw(t, "lengths") {
			if length >= 0 {
				text := strings.Repeat(string(rune('a'+i%26)), length)
				r.write(1, text)
				want += text
				continue
			}
			r.write(2, "!")
			if r.printed[1].String() != want {
				t.Fatal("standard error overtook standard output")
			}
		}
		r.process.Close()
		if r.printed[1].String() != want {
			t.Fatal("output was lost or repeated")
		}
	})
}

func TestOutboxSparesCallsUntilItIsRetired(t *testing.T) {
	r := newBusyPrinter()
	r.write(1, "left\n")
	if r.calls != outboxAfter {
		t.Errorf("%d calls, want %d", r.calls, outboxAfter)
	}
	r.process.RetireOutbox()
	for range 2 * outboxAfter {
		r.write(1, ".")
	}
	if want := "left\n" + strings.Repeat(".", 2*outboxAfter); r.printed[1].String() != want {
		t.Errorf("printed %q, want %q", r.printed[1].String(), want)
	}
}

func TestOutboxFollowsItsDescriptor(t *testing.T) {
	r := newBusyPrinter()
	r.call("fd_renumber", 2, 1)
	r.write(1, "moved")
	if got := r.printed[2].String(); got != "moved" {
		t.Errorf("standard error has %q", got)
	}
	r = newBusyPrinter()
	r.call("fd_close", 1)
	if got := r.write(1, "closed"); got != errBadF {
		t.Errorf("a write to a closed descriptor gives %v", got)
	}
}

func TestOutboxWithAnyHeaderIsSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newBusyPrinter()
		le.PutUint32(r.plainThread[outboxStart:], rapid.Uint32().Draw(t, "start"))
		le.PutUint32(r.plainThread[outboxEnd:], rapid.Uint32().Draw(t, "end"))
		if got := r.process.Collect(); got != r.printed[1].Len() || got > outboxCapacity {
			t.Fatalf("collected %d bytes, and printed %d", got, r.printed[1].Len())
		}
	})
}
