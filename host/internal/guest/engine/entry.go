package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero/api"

	"wrun/host/internal/guest/memory"
	"wrun/host/internal/guest/wasi"
)

// maxDepth bounds how deeply callbacks may nest, as each level takes Go stack.
const maxDepth = 200

var errTooDeep = errors.New("stack overflow: callbacks nest too deeply")

// entry is an exported function with a native stack of its own, so it serves one call at a time.
type entry struct {
	name     string
	function api.Function
	busy     bool
	values   [8]uint64
}

// enter calls an export, and returns its result if it has one.
func (g *Guest) enter(name string, args ...uint64) (uint64, error) {
	if g.depth == maxDepth {
		return 0, errTooDeep
	}
	e := g.entry(name)
	if e.function == nil {
		return 0, fmt.Errorf("this call needs the module to export %s, as wrun's SDK does", name)
	}
	copy(e.values[:], args)
	e.busy = true
	g.depth++
	in := g.instance
	if g.module.hasThreads {
		in.enterGuest()
	}
	err := e.function.CallWithStack(in, e.values[:])
	if g.module.hasThreads {
		in.leaveGuest()
	}
	g.depth--
	e.busy = false
	if g.thrown.Get() != 0 {
		err = cmp.Or(err, g.escaped())
	}
	return e.values[0], err
}

func (g *Guest) entry(name string) *entry {
	for _, e := range g.entries {
		if e.name == name && !e.busy {
			return e
		}
	}
	e := &entry{name: name, function: g.wasm.ExportedFunction(name)}
	g.entries = append(g.entries, e)
	return e
}

// reenter calls an export from inside a host call. Whatever ends the inner call ends the rank.
func (g *Guest) reenter(name string, args ...uint64) uint64 {
	site := g.site.Get()
	result, err := g.enter(name, args...)
	if err != nil {
		panic(err)
	}
	g.site.Set(site)
	return result
}

// Alloc takes a block from the guest's own allocator, and reports false if that has no room.
// The guest is not trusted: a block outside its memory, or a misaligned one, counts as none.
func (g *Guest) Alloc(size, align int) (memory.Ptr, bool) {
	if size < 0 || size > memory.MaxSize {
		return 0, false
	}
	at := g.pointer(g.reenter(allocExport, uint64(size), uint64(align)))
	if at == 0 || !g.memory.Holds(at, size) || int(at)%max(align, 1) != 0 {
		return 0, false
	}
	if g.checked != nil {
		g.checked.memory.Set(int(at), size)
	}
	return at, true
}

// pointer decodes an export's result. wazero leaves any value in the upper half of an i32.
func (g *Guest) pointer(result uint64) memory.Ptr {
	if g.module.layout.PointerSize == 4 {
		return memory.Ptr(uint32(result))
	}
	return memory.Ptr(result)
}

// Free returns a block to the guest's allocator.
func (g *Guest) Free(at memory.Ptr) { g.reenter(freeExport, uint64(at)) }

// Callback calls one of the user's functions.
func (g *Guest) Callback(kind int32, fn memory.Ptr, a [6]uint64) int32 {
	code := g.reenter(callbackExport, uint64(kind), uint64(fn), a[0], a[1], a[2], a[3], a[4], a[5])
	// The call may go on to wait, or to tell another rank that this one has come so far.
	g.collectOutput()
	g.process.ShareLines()
	return int32(code)
}

// Shortcut returns the address of the SDK's table of mapped targets, or 0 if it has none.
func (g *Guest) Shortcut() memory.Ptr {
	if !g.module.exports(shortcutExport) {
		return 0
	}
	return g.pointer(g.reenter(shortcutExport))
}

// RetireOutbox makes the rank call the host for each write from now on.
func (g *Guest) RetireOutbox() { g.process.RetireOutbox() }

// Outbox asks the guest for a buffer in which to leave its output. A checked rank has none, as the buffers of its
// writes must be recorded.
func (t sandboxed) Outbox() []byte {
	if t.flushing || t.checked != nil || !t.module.exports(outboxExport) {
		return nil
	}
	at := t.pointer(t.reenter(outboxExport))
	if at == 0 || !t.memory.Holds(at, wasi.OutboxSize) {
		return nil
	}
	return t.memory.Bytes()[at:][:wasi.OutboxSize]
}
