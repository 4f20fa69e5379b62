package wasm

// ValueType is the type of a value, as its byte in the binary format.
type ValueType byte

// The value types.
const (
	I32       ValueType = 0x7f
	I64       ValueType = 0x7e
	F32       ValueType = 0x7d
	F64       ValueType = 0x7c
	V128      ValueType = 0x7b
	FuncRef   ValueType = 0x70
	ExternRef ValueType = 0x6f
	exnRef    ValueType = 0x69 // decoded as I64, which is what the rewriter keeps an exception in
)

// Kind says what an import or export refers to.
type Kind byte

// The kinds of import and export.
const (
	KindFunction Kind = iota
	KindTable
	KindMemory
	KindGlobal
	KindTag
)

// Module is a decoded module. Its byte slices point into the bytes it was decoded from.
type Module struct {
	Types     []FuncType
	Imports   []Import // they come first in the function index space
	Functions []Function
	Tables    []Table
	Memories  []Limits // none or one
	Tags      []uint32 // the type of each
	Globals   []Global
	Exports   []Export
	Start     *uint32
	Elements  []Element
	DataCount *uint32
	Data      []Data
	Customs   []Custom
}

// FuncType is the signature of a function or block.
type FuncType struct{ Params, Results []ValueType }

// Import is an imported function. Nothing else can be imported.
type Import struct {
	Module, Name string
	Type         uint32
}

// Function is a function that the module defines.
type Function struct {
	Type   uint32
	Locals []Locals
	Code   []byte
	At     uint32 // the offset of Code in the code section, which is what DWARF calls an address
}

// Locals declares Count locals of one type.
type Locals struct {
	Count uint32
	Type  ValueType
}

// Limits bounds the size of a memory or table.
type Limits struct {
	Min, Max uint32
	HasMax   bool
	Wide     bool // it is indexed by i64. Encode leaves this out, as wazero knows only i32
}

// Table is a table of references.
type Table struct {
	Type ValueType
	Limits
}

// Expr is a constant expression, without its closing End.
type Expr []Instr

// Global is a global variable.
type Global struct {
	Type    ValueType
	Mutable bool
	Init    Expr
}

// Export gives a name to something in the module.
type Export struct {
	Name  string
	Kind  Kind
	Index uint32
}

// Element is a segment of references for a table.
type Element struct {
	flags     uint32
	table     uint32
	Offset    Expr // nil unless the segment is copied to its table at the start
	kind      byte
	Functions []uint32 // a segment has either these or Exprs
	Exprs     []Expr
}

// The bits of a segment's flags.
const (
	segmentPassive  = 1 << iota // the segment has no offset
	segmentHasIndex             // if it has an offset, a table or memory index comes first
	segmentHasExprs
)

// Data is a segment of bytes for the memory.
type Data struct {
	Offset Expr // nil if the segment is passive
	Bytes  []byte
}

// Custom is a custom section.
type Custom struct {
	Name string
	Data []byte
}

// Custom returns the contents of the first custom section of that name, or nil.
func (m *Module) Custom(name string) []byte {
	for _, c := range m.Customs {
		if c.Name == name {
			return c.Data
		}
	}
	return nil
}

// Wide reports whether the module's addresses have 64 bits.
func (m *Module) Wide() bool { return len(m.Memories) > 0 && m.Memories[0].Wide }

// FunctionCount is the size of the function index space.
func (m *Module) FunctionCount() int { return len(m.Imports) + len(m.Functions) }

// FunctionType gives the type index of an imported or defined function.
func (m *Module) FunctionType(function uint32) uint32 {
	if int(function) < len(m.Imports) {
		return m.Imports[function].Type
	}
	return m.Functions[int(function)-len(m.Imports)].Type
}

// LocalCount is the number of f's parameters and locals.
func (m *Module) LocalCount(f *Function) int {
	n := len(m.Types[f.Type].Params)
	for _, l := range f.Locals {
		n += int(l.Count)
	}
	return n
}

// FunctionNames returns the name section's name for each function index, or "".
// Names are only a help, so a damaged section gives those before the damage.
func (m *Module) FunctionNames() []string {
	const functionSubsection = 1
	names := make([]string, m.FunctionCount())
	for r := NewReader(m.Custom("name")); r.More(); {
		if id, part := r.Byte(), r.Part(); id == functionSubsection {
			for part.U32(); part.More(); {
				if i, name := part.index(len(names), "function"), part.Name(); part.Err() == nil {
					names[i] = name
				}
			}
		}
	}
	return names
}
