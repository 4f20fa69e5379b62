package wasm

import (
	"errors"
	"fmt"
	"slices"
)

type sectionID byte

const (
	sectionCustom sectionID = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag
)

var sectionOrder = []sectionID{
	sectionType, sectionImport, sectionFunction, sectionTable, sectionMemory, sectionTag, sectionGlobal,
	sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
}

// decoder reads one part of a module, given what came before it.
type decoder struct {
	*Reader
	m *Module
}

// Decode reads a module, all but the instructions of its functions: Module.Body reads those.
func Decode(data []byte) (*Module, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	r, m := NewReader(data), &Module{}
	r.limit(len(data), MaxModuleSize, "bytes")
	r.bytes(len(header))
	for last := -1; r.More(); {
		start, id := r.pos, sectionID(r.Byte())
		if id != sectionCustom {
			place := slices.Index(sectionOrder, id)
			if place <= last {
				r.broken("section %d is unknown or out of order", id)
				break
			}
			last = place
		}
		part := r.Part()
		if r.Err() != nil {
			return nil, fmt.Errorf("truncated WebAssembly module: the file ends inside the section at byte %d", start)
		}
		decoder{part, m}.section(id)
		if part.More() {
			part.broken("section %d is longer than its contents", id)
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if len(m.Functions) > 0 && m.Functions[0].Code == nil {
		return nil, errors.New("truncated WebAssembly module: it has no code section")
	}
	return m, nil
}

func (d decoder) section(id sectionID) {
	r, m := d.Reader, d.m
	switch id {
	case sectionCustom:
		m.Customs = append(m.Customs, Custom{r.Name(), r.rest()})
		r.limit(len(m.Customs), MaxEntries, "custom sections")
	case sectionType:
		m.Types = vector(r, MaxTypes, "types", d.funcType)
	case sectionImport:
		m.Imports = vector(r, MaxEntries, "imports", d.importEntry)
	case sectionFunction:
		m.Functions = vector(r, MaxFunctions, "functions", func() Function { return Function{Type: d.typeIndex()} })
	case sectionTable:
		d.tables()
	case sectionMemory:
		m.Memories = vector(r, 1, "memories", func() Limits { return d.limits("memory") })
	case sectionTag:
		m.Tags = vector(r, MaxEntries, "tags", func() uint32 { d.zero("tag attribute"); return d.typeIndex() })
	case sectionGlobal:
		m.Globals = vector(r, MaxGlobals, "globals", d.global)
	case sectionExport:
		m.Exports = vector(r, MaxEntries, "exports", d.export)
	case sectionStart:
		m.Start = new(d.functionIndex())
	case sectionElement:
		m.Elements = vector(r, MaxEntries, "element segments", d.element)
	case sectionDataCount:
		m.DataCount = new(r.U32())
	case sectionCode:
		d.code()
	case sectionData:
		m.Data = vector(r, MaxEntries, "data segments", d.dataSegment)
	}
}

func (d decoder) typeIndex() uint32     { return d.index(len(d.m.Types), "type") }
func (d decoder) functionIndex() uint32 { return d.index(d.m.FunctionCount(), "function") }
func (d decoder) zero(what string)      { d.index(1, what) }

func (d decoder) valueType() ValueType { return d.checkType(ValueType(d.Byte())) }

func (d decoder) checkType(t ValueType) ValueType {
	const ref, refNull = 0x64, 0x63
	switch t {
	case I32, I64, F32, F64, V128, FuncRef, ExternRef:
	case exnRef:
		return I64
	case ref, refNull:
		d.unsupported("typed references")
	default:
		d.broken("unknown value type %#x", byte(t))
	}
	return t
}

const funcTypeForm = 0x60

func (d decoder) funcType() FuncType {
	if d.Byte() != funcTypeForm {
		d.unsupported("garbage-collected types")
	}
	return FuncType{
		Params:  vector(d.Reader, MaxValues, "parameters in one type", d.valueType),
		Results: vector(d.Reader, MaxValues, "results in one type", d.valueType),
	}
}

func (d decoder) importEntry() Import {
	imp := Import{Module: d.Name(), Name: d.Name()}
	kinds := []string{KindTable: "table", KindMemory: "memory", KindGlobal: "global", KindTag: "tag"}
	switch kind := Kind(d.index(len(kinds), "import kind")); {
	case kind == KindMemory && imp.Name == "__linear_memory":
		d.fail("an object file, not a program; link it with wrun cc")
	case kind != KindFunction:
		d.unsupported(fmt.Sprintf("an imported %s (%.80q)", kinds[kind], imp.Module+"."+imp.Name))
	}
	imp.Type = d.typeIndex()
	return imp
}

func (d decoder) limits(what string) Limits {
	const hasMax, shared, wide = 1, 2, 4
	flags := d.Byte()
	switch {
	case flags&shared != 0:
		d.unsupported("a shared " + what + " (threads)")
	case flags&^wide > hasMax:
		d.broken("unknown kind of %s", what)
	}
	l := Limits{HasMax: flags&hasMax != 0, Wide: flags&wide != 0}
	l.Min = d.size(l.Wide)
	if l.HasMax {
		l.Max = d.size(l.Wide)
	}
	return l
}

func (d decoder) tables() {
	entries := 0
	d.m.Tables = vector(d.Reader, MaxTables, "tables", func() Table {
		t := Table{d.valueType(), d.limits("table")}
		entries += int(t.Min)
		return t
	})
	d.limit(entries, MaxTableSize, "table entries")
}

func (d decoder) global() Global {
	return Global{Type: d.valueType(), Mutable: d.index(2, "mutability") == 1, Init: d.expr()}
}

func (d decoder) export() Export {
	m := d.m
	sizes := []int{m.FunctionCount(), len(m.Tables), len(m.Memories), len(m.Globals), len(m.Tags)}
	e := Export{Name: d.Name(), Kind: Kind(d.index(len(sizes), "export kind"))}
	e.Index = d.index(sizes[e.Kind], "exported item")
	return e
}

func (d decoder) expr() Expr {
	const longest = 100
	var e Expr
	for b := (bodyDecoder{decoder: d}); d.Err() == nil; {
		switch op := d.opcode(); op {
		case End:
			return e
		case I32Const, I64Const, F32Const, F64Const, V128Const, RefNull, RefFunc, GlobalGet,
			I32Add, I32Sub, I32Mul, I64Add, I64Sub, I64Mul:
			e = append(e, Instr{Op: op})
			b.immediates(&e[len(e)-1])
			d.limit(len(e), longest, "instructions in one constant")
		default:
			d.broken("opcode %v in a constant", op)
		}
	}
	return nil
}

func (d decoder) element() Element {
	e := Element{flags: d.index(2*segmentHasExprs, "element segment kind")}
	if e.flags&segmentPassive == 0 {
		if e.flags&segmentHasIndex != 0 {
			e.table = d.U32()
		}
		e.Offset = d.expr()
	}
	if e.flags&(segmentPassive|segmentHasIndex) != 0 {
		if e.flags&segmentHasExprs != 0 {
			e.kind = byte(d.valueType())
		} else {
			d.zero("element kind")
		}
	}
	if e.flags&segmentHasExprs != 0 {
		e.Exprs = vector(d.Reader, MaxTableSize, "elements in one segment", d.expr)
	} else {
		e.Functions = vector(d.Reader, MaxTableSize, "elements in one segment", d.functionIndex)
	}
	return e
}

func (d decoder) dataSegment() Data {
	var s Data
	flags := d.index(segmentHasIndex+1, "data segment kind")
	if flags == segmentHasIndex {
		d.zero("memory")
	}
	if flags != segmentPassive {
		s.Offset = d.expr()
		if s.Offset == nil {
			d.broken("a data segment has an empty offset")
		}
	}
	s.Bytes = d.Part().rest()
	return s
}

func (d decoder) code() {
	start, total := d.pos, 0
	d.limit(len(d.data)-start, MaxCodeSize, "bytes of code")
	if n := d.U32(); int(n) != len(d.m.Functions) {
		d.broken("%d functions have %d bodies", len(d.m.Functions), n)
	}
	for i := 0; i < len(d.m.Functions) && d.Err() == nil; i++ {
		f, body := &d.m.Functions[i], decoder{d.Part(), d.m}
		d.limit(len(body.data)-body.pos, MaxFunctionSize, "bytes in one function")
		f.Locals = vector(body.Reader, MaxLocals, "locals in one function", func() Locals {
			return Locals{body.U32(), body.valueType()}
		})
		f.At = uint32(body.pos - start)
		f.Code = body.rest()
		locals := d.m.LocalCount(f)
		total += locals
		d.limit(locals, MaxLocals, "locals in one function")
		d.limit(total, MaxTotalLocals, "locals")
	}
}
