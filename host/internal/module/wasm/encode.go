package wasm

// Encode returns the module in the binary format, and sets each function's At to its new place.
func (m *Module) Encode() []byte {
	b := []byte(header)
	for _, id := range sectionOrder {
		// A lone zero is an empty vector, but for the two sections that hold a number.
		s := m.encodeSection(id)
		if len(s) > 1 || len(s) == 1 && (id == sectionStart || id == sectionDataCount) {
			b = appendBytes(append(b, byte(id)), s)
		}
	}
	for _, c := range m.Customs {
		b = appendBytes(append(b, byte(sectionCustom)), append(appendBytes(nil, c.Name), c.Data...))
	}
	return b
}

func (m *Module) encodeSection(id sectionID) []byte {
	switch id {
	case sectionType:
		return appendVector(nil, m.Types, appendFuncType)
	case sectionImport:
		return appendVector(nil, m.Imports, func(b []byte, i Import) []byte {
			return appendU32(append(appendBytes(appendBytes(b, i.Module), i.Name), byte(KindFunction)), i.Type)
		})
	case sectionFunction:
		return appendVector(nil, m.Functions, func(b []byte, f Function) []byte { return appendU32(b, f.Type) })
	case sectionTable:
		return appendVector(nil, m.Tables, func(b []byte, t Table) []byte {
			return appendLimits(appendType(b, t.Type), t.Limits)
		})
	case sectionMemory:
		return appendVector(nil, m.Memories, appendLimits)
	case sectionTag:
		return appendVector(nil, m.Tags, func(b []byte, t uint32) []byte { return appendU32(append(b, 0), t) })
	case sectionGlobal:
		return appendVector(nil, m.Globals, func(b []byte, g Global) []byte {
			return appendExpr(appendBool(appendType(b, g.Type), g.Mutable), g.Init)
		})
	case sectionExport:
		return appendVector(nil, m.Exports, func(b []byte, e Export) []byte {
			return appendU32(append(appendBytes(b, e.Name), byte(e.Kind)), e.Index)
		})
	case sectionStart:
		return encodeOptional(m.Start)
	case sectionElement:
		return appendVector(nil, m.Elements, appendElement)
	case sectionDataCount:
		return encodeOptional(m.DataCount)
	case sectionCode:
		return m.encodeCode()
	case sectionData:
		return appendVector(nil, m.Data, appendData)
	default:
		return nil
	}
}

func (m *Module) encodeCode() []byte {
	b := appendU32(nil, uint32(len(m.Functions)))
	for i := range m.Functions {
		f := &m.Functions[i]
		locals := appendVector(nil, f.Locals, func(b []byte, l Locals) []byte {
			return appendType(appendU32(b, l.Count), l.Type)
		})
		b = append(appendU32(b, uint32(len(locals)+len(f.Code))), locals...)
		f.At = uint32(len(b))
		b = append(b, f.Code...)
	}
	return b
}

func encodeOptional(v *uint32) []byte {
	if v == nil {
		return nil
	}
	return appendU32(nil, *v)
}

func appendType(b []byte, t ValueType) []byte { return append(b, byte(t)) }

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

func appendFuncType(b []byte, t FuncType) []byte {
	return appendVector(appendVector(append(b, funcTypeForm), t.Params, appendType), t.Results, appendType)
}

func appendLimits(b []byte, l Limits) []byte {
	b = appendU32(appendBool(b, l.HasMax), l.Min)
	if l.HasMax {
		b = appendU32(b, l.Max)
	}
	return b
}

func appendExpr(b []byte, e Expr) []byte {
	a := Assembler{Bytes: b}
	for i := range e {
		a.Add(&e[i])
	}
	return append(a.Bytes, byte(End))
}

func appendElement(b []byte, e Element) []byte {
	b = appendU32(b, e.flags)
	if e.flags&segmentPassive == 0 {
		if e.flags&segmentHasIndex != 0 {
			b = appendU32(b, e.table)
		}
		b = appendExpr(b, e.Offset)
	}
	if e.flags&(segmentPassive|segmentHasIndex) != 0 {
		b = append(b, e.kind)
	}
	if e.flags&segmentHasExprs != 0 {
		return appendVector(b, e.Exprs, appendExpr)
	}
	return appendVector(b, e.Functions, appendU32)
}

func appendData(b []byte, d Data) []byte {
	b = appendBool(b, d.Offset == nil)
	if d.Offset != nil {
		b = appendExpr(b, d.Offset)
	}
	return appendBytes(b, d.Bytes)
}
