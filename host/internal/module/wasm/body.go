package wasm

import "fmt"

// Label names a block for the whole of a function, so that code can be wrapped in new blocks
// without renumbering its branches. Label 0 is the function's own block.
type Label uint32

// EmptyBlock is the type of a block that takes and leaves nothing.
// Other negative block types are one result; the rest are indices of types.
const EmptyBlock = -0x40

// BlockOf returns the type of a block that takes nothing and leaves one value.
func BlockOf(result ValueType) int64 { return int64(result) - 0x80 }

// Instr is one instruction.
type Instr struct {
	Op    Op
	Align uint8
	Lane  uint8
	At    uint32 // its offset in the original code section
	Label Label  // of the block that it opens, divides, ends or branches to
	Index uint32 // a function, local, global, type, table, tag or segment; or the offset of a memory access
	Value int64  // a constant's bits, a block type, a value type, or a second index
	High  int64  // the upper half of a 128-bit immediate; in any other instruction, the rewriter's to use

	Targets []Target // of br_table, the default last; or of try_table
}

// Target is one branch of a br_table, or one clause of a try_table.
type Target struct {
	Label Label
	catch byte
	tag   uint32
}

// Catch clauses below catchAll name a tag.
const catchAll, catchKinds = 2, 4

// Tag returns the tag that a clause catches, unless it catches all.
func (t Target) Tag() (tag uint32, one bool) { return t.tag, t.catch < catchAll }

// TakesRef reports whether a clause passes on the exception itself.
func (t Target) TakesRef() bool { return t.catch%2 == 1 }

// Body is the code of one function, closing End included.
type Body struct {
	Code   []Instr
	Labels int // every label is below this
}

// NewLabel returns a label that b does not use yet.
func (b *Body) NewLabel() Label {
	b.Labels++
	return Label(b.Labels - 1)
}

type bodyDecoder struct {
	decoder
	locals int
	open   []openBlock // the innermost last
	body   *Body
}

type openBlock struct {
	label Label
	op    Op
}

// Body decodes the instructions of the i'th defined function into body, whose storage it reuses.
func (m *Module) Body(i int, body *Body) error {
	f := &m.Functions[i]
	*body = Body{Code: body.Code[:0]}
	d := bodyDecoder{decoder{NewReader(f.Code), m}, m.LocalCount(f), []openBlock{{body.NewLabel(), Block}}, body}
	for len(d.open) > 0 && d.Err() == nil {
		body.Code = append(body.Code, Instr{At: f.At + uint32(d.pos)})
		in := &body.Code[len(body.Code)-1]
		in.Op = d.opcode()
		d.immediates(in)
		d.nest(in)
	}
	if d.More() {
		d.broken("code follows the function's end")
	}
	if body.Labels*d.locals > MaxLoopPressure && d.Err() == nil {
		d.limit(loopPressure(body.Code), MaxLoopPressure, "pairs of a loop and a live local in one function")
	}
	if d.Err() != nil {
		index := len(m.Imports) + i
		if name := m.FunctionNames()[index]; name != "" {
			return fmt.Errorf("%w (in function %.80q)", d.Err(), name)
		}
		return fmt.Errorf("%w (in function %d)", d.Err(), index)
	}
	return nil
}

// nest follows the block structure.
func (d *bodyDecoder) nest(in *Instr) {
	top := &d.open[len(d.open)-1]
	switch in.Op {
	case Block, Loop, If, TryTable:
		in.Label = d.body.NewLabel()
		d.limit(len(d.open), MaxNesting, "nested blocks")
		d.open = append(d.open, openBlock{in.Label, in.Op})
	case Else:
		if top.op != If {
			d.broken("else without if")
		}
		in.Label = top.label
		top.op = Else
	case End:
		in.Label = top.label
		d.open = d.open[:len(d.open)-1]
	}
}

func (d *bodyDecoder) immediates(in *Instr) {
	switch layouts[in.Op] {
	case unknown, plain:
	case blockType:
		in.Value = d.blockType()
	case tryTable:
		in.Value = d.blockType()
		in.Targets = vector(d.Reader, MaxValues, "catch clauses in one block", d.catch)
	case label:
		in.Label = d.target().Label
	case labelTable:
		in.Targets = append(vector(d.Reader, MaxFunctionSize, "branches in one table", d.target), d.target())
	case function:
		in.Index = d.functionIndex()
	case indirect:
		in.Index, in.Value = d.typeIndex(), int64(d.U32())
	case local:
		in.Index = d.index(d.locals, "local")
	case global:
		in.Index = d.index(len(d.m.Globals), "global")
	case tag:
		in.Index = d.index(len(d.m.Tags), "tag")
	case oneIndex:
		in.Index = d.U32()
	case twoIndices:
		in.Index, in.Value = d.U32(), int64(d.U32())
	case zeroByte:
		d.zero("memory")
	case twoZeroBytes:
		d.zero("memory")
		d.zero("memory")
	case indexAndZeroByte:
		in.Index = d.U32()
		d.zero("memory")
	case oneType:
		if t := ValueType(d.Byte()); t == exnRef {
			in.Op = I64Const
		} else {
			in.Value = int64(d.checkType(t))
		}
	case typeList:
		if d.U32() != 1 {
			d.broken("select needs one type")
		}
		in.Value = int64(d.valueType())
	case memoryAccess:
		d.access(in)
	case memoryLane:
		d.access(in)
		in.Lane = d.Byte()
	case lane:
		in.Lane = d.Byte()
	case signed32:
		in.Value = d.signed(32)
	case signed64:
		in.Value = d.signed(64)
	case fixed4:
		in.Value = int64(d.fixed(4))
	case fixed8:
		in.Value = int64(d.fixed(8))
	case fixed16:
		in.Value, in.High = int64(d.fixed(8)), int64(d.fixed(8))
	}
}

func (d *bodyDecoder) access(in *Instr) {
	const alignments = 5 // of 1 to 16 bytes
	in.Align = uint8(d.index(alignments, "alignment"))
	in.Index = d.size(d.m.Wide())
}

func (d *bodyDecoder) blockType() int64 {
	t := d.signed(33)
	switch {
	case t < EmptyBlock || t >= int64(len(d.m.Types)):
		d.broken("block type %d does not exist", t)
	case t < 0 && t != EmptyBlock:
		return BlockOf(d.checkType(ValueType(t & 0x7f)))
	}
	return t
}

func (d *bodyDecoder) target() Target {
	depth := d.index(len(d.open), "label")
	return Target{Label: d.open[len(d.open)-1-int(depth)].label}
}

func (d *bodyDecoder) catch() Target {
	t := Target{catch: byte(d.index(catchKinds, "catch kind"))}
	if t.catch < catchAll {
		t.tag = d.index(len(d.m.Tags), "tag")
	}
	t.Label = d.target().Label
	return t
}
