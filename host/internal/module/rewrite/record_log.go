package rewrite

import "wrun/host/internal/module/wasm"

// A recorder is a second instance beside each checked rank. Calling it costs a tenth of calling the host,
// and its memory is out of the rank's reach. That memory holds the length of the log in bytes as a u32,
// the log, and a bit for each Granule of the rank's memory, which the host sets if that is watched.
const (
	LogLengthAt = 0
	LogAt       = EntrySize
	WatchedAt   = 1 << 16
	// RecorderSize leaves room for a load at the last bit.
	RecorderSize = WatchedAt + 1<<32/Granule/8 + 1<<16

	Granule   = 1 << granuleBits
	EntrySize = 16

	// FullName is imported from YieldModule. It must empty the log.
	FullName = "full" // () -> ()
)

const (
	granuleBits = 2
	logSize     = 1024 * EntrySize // stays in the first-level cache

	accessName = "access" // logs an Entry of up to wasm.MaxAccess bytes, if one of them is watched
	spanName   = "span"   // logs any Entry
)

// Entry is one item of the log.
type Entry struct {
	Addr   uint32
	Size   uint32 // for a walk, the ticks so far
	Probe  Probe
	Caller uint32 // in a library, the value of CallerExport; else 0
}

var entryType = wasm.FuncType{Params: []wasm.ValueType{wasm.I32, wasm.I32, wasm.I32, wasm.I32}}

// Probe says what made an entry: an instruction of the original, or a Walk.
type Probe uint32

const walkProbe, writeProbe Probe = 1 << 30, 1 << 29

func probeAt(offset uint32, writes bool) Probe {
	if writes {
		return Probe(offset) | writeProbe
	}
	return Probe(offset)
}

// Walk returns an index of Module.Walks, if the probe is one.
func (p Probe) Walk() (int, bool) { return int(p &^ walkProbe), p&walkProbe != 0 }

// Offset returns the instruction's place in the original code section.
func (p Probe) Offset() uint32 { return uint32(p &^ writeProbe) }

// Writes reports whether the instruction changes the bytes.
func (p Probe) Writes() bool { return p&writeProbe != 0 }

// RecorderBinary returns the module of a recorder.
func RecorderBinary() []byte {
	const addr, size, fields, length = 0, 1, 4, 4 // the parameters, and one more local
	const full, whole, wordBits = 0, 0, 2         // the import, and a function's own label

	// The mask has a bit for each granule that the access touches, at most five.
	filter := []wasm.Instr{
		get(addr), i32(granuleBits + 3), op(wasm.I32ShrU), indexed(wasm.I32Load, WatchedAt),
		get(addr), i32(granuleBits), op(wasm.I32ShrU), i32(7), op(wasm.I32And), op(wasm.I32ShrU),
		i32(1), get(addr), i32(Granule - 1), op(wasm.I32And), get(size), op(wasm.I32Add),
		i32(Granule - 1), op(wasm.I32Add), i32(granuleBits), op(wasm.I32ShrU), op(wasm.I32Shl), i32(1), op(wasm.I32Sub),
		op(wasm.I32And), op(wasm.I32Eqz), labelled(wasm.BrIf, whole),
	}
	log := []wasm.Instr{i32(LogLengthAt), op(wasm.I32Load), indexed(wasm.LocalSet, length)}
	for field := uint32(fields); field > 0; field-- { // the last first, whose bounds check does for all
		log = append(log, get(length), get(field-1), indexed(wasm.I32Store, LogAt+(field-1)<<wordBits))
	}
	log = append(log,
		i32(LogLengthAt), get(length), i32(EntrySize), op(wasm.I32Add), op(wasm.I32Store),
		get(length), i32(logSize-EntrySize), op(wasm.I32Sub), labelled(wasm.BrIf, whole),
		indexed(wasm.Call, full), labelled(wasm.End, whole))

	const pages = RecorderSize >> 16
	m := wasm.Module{
		Types:    []wasm.FuncType{entryType, {}},
		Imports:  []wasm.Import{{Module: YieldModule, Name: FullName, Type: 1}},
		Memories: []wasm.Limits{{Min: pages, Max: pages, HasMax: true}},
		Exports:  []wasm.Export{{Name: accessName, Index: 1}, {Name: spanName, Index: 2}},
	}
	for _, code := range [][]wasm.Instr{append(filter, log...), log} {
		body := encode(&wasm.Body{Code: code, Labels: 1})
		m.Functions = append(m.Functions, wasm.Function{Locals: []wasm.Locals{{Count: 1, Type: wasm.I32}}, Code: body})
	}
	return m.Encode()
}
