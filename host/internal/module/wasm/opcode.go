package wasm

import "fmt"

// Op is an opcode. One with a prefix has the prefix in its high byte.
type Op uint16

// The opcodes that wrun treats specially or emits.
const (
	Unreachable        Op = 0x00
	Nop                Op = 0x01
	Block              Op = 0x02
	Loop               Op = 0x03
	If                 Op = 0x04
	Else               Op = 0x05
	Throw              Op = 0x08
	ThrowRef           Op = 0x0a
	End                Op = 0x0b
	Br                 Op = 0x0c
	BrIf               Op = 0x0d
	BrTable            Op = 0x0e
	Return             Op = 0x0f
	Call               Op = 0x10
	CallIndirect       Op = 0x11
	ReturnCall         Op = 0x12
	ReturnCallIndirect Op = 0x13
	Drop               Op = 0x1a
	Select             Op = 0x1b
	SelectTyped        Op = 0x1c
	TryTable           Op = 0x1f
	LocalGet           Op = 0x20
	LocalSet           Op = 0x21
	LocalTee           Op = 0x22
	GlobalGet          Op = 0x23
	GlobalSet          Op = 0x24
	TableGet           Op = 0x25
	TableSet           Op = 0x26
	I32Load            Op = 0x28
	I64Load            Op = 0x29
	I32Load8U          Op = 0x2d
	I32Load16U         Op = 0x2f
	I64Load8U          Op = 0x31
	I64Load16U         Op = 0x33
	I64Load32U         Op = 0x35
	I32Store           Op = 0x36
	I64Store           Op = 0x37
	F32Store           Op = 0x38
	F64Store           Op = 0x39
	I64Store8          Op = 0x3c
	I64Store16         Op = 0x3d
	I64Store32         Op = 0x3e
	MemorySize         Op = 0x3f
	MemoryGrow         Op = 0x40
	I32Const           Op = 0x41
	I64Const           Op = 0x42
	F32Const           Op = 0x43
	F64Const           Op = 0x44
	I32Eqz             Op = 0x45
	I32Eq              Op = 0x46
	I32Ne              Op = 0x47
	I32LtU             Op = 0x49
	I32GtU             Op = 0x4b
	I32GeU             Op = 0x4f
	I64Eqz             Op = 0x50
	I64Eq              Op = 0x51
	I64Ne              Op = 0x52
	I64LtS             Op = 0x53
	I64LtU             Op = 0x54
	I64GtU             Op = 0x56
	I64LeS             Op = 0x57
	I64GeS             Op = 0x59
	I64GeU             Op = 0x5a
	I32Add             Op = 0x6a
	I32Sub             Op = 0x6b
	I32Mul             Op = 0x6c
	I32And             Op = 0x71
	I32Or              Op = 0x72
	I32Shl             Op = 0x74
	I32ShrU            Op = 0x76
	I64Add             Op = 0x7c
	I64Sub             Op = 0x7d
	I64Mul             Op = 0x7e
	I64And             Op = 0x83
	I64Or              Op = 0x84
	I64Shl             Op = 0x86
	I64ShrU            Op = 0x88
	I32WrapI64         Op = 0xa7
	I64ExtendI32S      Op = 0xac
	I64ExtendI32U      Op = 0xad
	I32ReinterpretF32  Op = 0xbc
	I64ReinterpretF64  Op = 0xbd
	F32ReinterpretI32  Op = 0xbe
	F64ReinterpretI64  Op = 0xbf
	RefNull            Op = 0xd0
	RefFunc            Op = 0xd2
	MemoryInit         Op = 0xfc08
	MemoryCopy         Op = 0xfc0a
	MemoryFill         Op = 0xfc0b
	TableInit          Op = 0xfc0c
	TableCopy          Op = 0xfc0e
	TableGrow          Op = 0xfc0f
	TableSize          Op = 0xfc10
	TableFill          Op = 0xfc11
	V128Load           Op = 0xfd00
	V128Load8Splat     Op = 0xfd07
	V128Load16Splat    Op = 0xfd08
	V128Store          Op = 0xfd0b
	V128Const          Op = 0xfd0c
	V128And            Op = 0xfd4e
	V128Or             Op = 0xfd50
	V128AnyTrue        Op = 0xfd53
	V128Load32Zero     Op = 0xfd5c
	V128Load64Zero     Op = 0xfd5d
	AtomicNotify       Op = 0xfe00
)

const firstPrefix, lastPrefix, vectorPrefix = 0xfc, 0xfe, 0xfd

// IsVector reports whether an instruction works on 128-bit vectors.
func (op Op) IsVector() bool { return op>>8 == vectorPrefix }

func (op Op) String() string {
	if op > 0xff {
		return fmt.Sprintf("%#x %#02x", byte(op>>8), byte(op))
	}
	return fmt.Sprintf("%#02x", byte(op))
}

// layout says which immediates follow an opcode.
type layout byte

const (
	unknown layout = iota
	plain
	blockType
	tryTable
	label
	labelTable
	function
	indirect // a type and a table
	local
	global
	tag
	oneIndex // into a space that the rewriter leaves alone
	twoIndices
	zeroByte // memory 0, or a fence's flags
	twoZeroBytes
	indexAndZeroByte
	oneType
	typeList
	memoryAccess
	memoryLane
	lane
	signed32
	signed64
	fixed4
	fixed8
	fixed16
)

// layouts holds every opcode that wrun accepts. A later range overrides an earlier one.
var layouts = func() (table [1 << 16]layout) {
	for _, r := range []struct {
		first, last Op
		layout      layout
	}{
		{Unreachable, Nop, plain}, {Block, If, blockType}, {Else, Else, plain}, {Throw, Throw, tag},
		{ThrowRef, End, plain}, {Br, BrIf, label}, {BrTable, BrTable, labelTable}, {Return, Return, plain},
		{Call, ReturnCall, function}, {CallIndirect, CallIndirect, indirect},
		{ReturnCallIndirect, ReturnCallIndirect, indirect},
		{Drop, Select, plain}, {SelectTyped, SelectTyped, typeList}, {TryTable, TryTable, tryTable},
		{LocalGet, LocalTee, local}, {GlobalGet, GlobalSet, global},
		{TableGet, TableSet, oneIndex},
		{0x28, 0x3e, memoryAccess}, {MemorySize, MemoryGrow, zeroByte},
		{I32Const, I32Const, signed32}, {I64Const, I64Const, signed64},
		{F32Const, F32Const, fixed4}, {F64Const, F64Const, fixed8},
		{0x45, 0xc4, plain}, // comparisons, arithmetic, conversions
		{RefNull, RefNull, oneType}, {0xd1, 0xd1, plain}, {RefFunc, RefFunc, function},

		{0xfc00, 0xfc07, plain},       // conversions that do not trap
		{0xfc09, TableFill, oneIndex}, // segments and tables
		{MemoryInit, MemoryInit, indexAndZeroByte}, {MemoryCopy, MemoryCopy, twoZeroBytes},
		{MemoryFill, MemoryFill, zeroByte}, {TableInit, TableInit, twoIndices}, {TableCopy, TableCopy, twoIndices},

		{0xfd00, 0xfdff, plain}, // vectors
		{0xfd00, 0xfd0b, memoryAccess}, {V128Const, 0xfd0d, fixed16}, {0xfd15, 0xfd22, lane},
		{0xfd54, 0xfd5b, memoryLane}, {0xfd5c, 0xfd5d, memoryAccess},

		{AtomicNotify, AtomicNotify, memoryAccess},
		{0xfe03, 0xfe03, zeroByte},     // atomic.fence
		{0xfe10, 0xfe4e, memoryAccess}, // atomic loads, stores and updates
	} {
		for op := r.first; op <= r.last; op++ {
			table[op] = r.layout
		}
	}
	for _, unassigned := range []Op{
		0x9a, 0xa2, 0xa5, 0xa6, 0xaf, 0xb0, 0xb2, 0xb3, 0xb4, 0xbb,
		0xc2, 0xc5, 0xc6, 0xcf, 0xd0, 0xd2, 0xd3, 0xd4, 0xe2, 0xee,
	} {
		table[vectorPrefix<<8|unassigned] = unknown
	}
	return table
}()

// refusedName names an opcode that is not in layouts.
func refusedName(op Op) string {
	switch op {
	case 0xfe01, 0xfe02:
		return "memory.atomic.wait (threads)"
	case 0x06, 0x07, 0x09, 0x18, 0x19:
		return fmt.Sprintf("legacy exception handling (opcode %v)", op)
	case 0x14, 0x15, 0xd4, 0xd5, 0xd6:
		return fmt.Sprintf("typed references (opcode %v)", op)
	case 0xd3, 0xfb:
		return fmt.Sprintf("garbage collection (opcode %v)", op)
	default:
		return fmt.Sprintf("the unknown opcode %v", op)
	}
}

func (d decoder) opcode() Op {
	op := Op(d.Byte())
	if op >= firstPrefix && op <= lastPrefix {
		sub := d.U32()
		switch {
		case sub > 0xff && op == vectorPrefix:
			d.unsupported(fmt.Sprintf("relaxed SIMD (opcode %v %#x)", op, sub))
		case sub > 0xff:
			d.unsupported(fmt.Sprintf("%s %#x", refusedName(op), sub))
		}
		op = op<<8 | Op(byte(sub))
	}
	if layouts[op] == unknown {
		d.unsupported(refusedName(op))
	}
	return op
}
