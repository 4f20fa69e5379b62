package memcheck

import (
	"fmt"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
	"wrun/host/internal/mpi/datatype"
)

// view is what the program takes some memory for: a row of values of one type.
type view struct {
	start int
	kind  *debuginfo.Type
	row   job.Row // says so
}

// checkType compares a buffer's datatype with the type of its object. A block has no type of its own,
// so it goes by the pointers to it, and any of them may be the right one.
func (c *Checker) checkType(b *datatype.Buffer, u Use, o *object) {
	if element := b.Type.Element(); element != nil && (element.Handle() == abi.TypeByte || element.Handle() == abi.TypePacked) {
		return
	}
	views := []view{{o.lo, o.kind, o.history[0]}}
	if o.block != nil {
		views = c.viewsOf(o.block, FirstByte(b), u.Site)
	}
	var best mismatch
	var bestView view
	for i, v := range views {
		m := compare(b, v, o.span)
		if m.text == "" {
			return
		}
		if i == 0 || m.kind == job.SignKind {
			best, bestView = m, v
		}
	}
	if best.text == "" {
		return
	}
	rows := []job.Row{c.row(u.Site, u.does(b)+": "+best.text), bestView.row}
	switch best.kind {
	case job.SignKind:
		c.report(best.kind, "note: the datatype of "+u.Call+" and its buffer differ in sign", "", u.Site, rows...)
	default:
		c.report(best.kind, "the datatype of "+u.Call+" is not that of its buffer", best.fix, u.Site, rows...)
	}
}

// mismatch says how a datatype differs from a buffer. Its text is empty if it does not.
type mismatch struct{ kind, text, fix string }

const sameTypes = "give the datatype that matches the buffer's type"

// comparedElements bounds the work for one call. A type's pattern shows long before.
const comparedElements = 256

func compare(b *datatype.Buffer, v view, object span) (worst mismatch) {
	if m := compareExtent(b, v); m.text != "" {
		return m
	}
	offset, left := 0, comparedElements
	for element, n := range b.Type.Signature(b.Count) {
		for i := range min(n, comparedElements/4) {
			var addr int
			eachBlock(b, offset+i*element.Size(), 1, func(bytes span, _ int) { addr = bytes.lo })
			if !object.holds(addr) || addr < v.start {
				continue
			}
			m := compareElement(element, n, v.kind, (addr-v.start)%v.kind.Size)
			if m.kind == job.TypesKind {
				return m
			} else if m.text != "" {
				worst = m
			}
			left--
		}
		offset += n * element.Size()
		left--
		if left < 0 {
			break
		}
	}
	return worst
}

// compareExtent finds a datatype for a struct that does not step from one struct to the next.
func compareExtent(b *datatype.Buffer, v view) mismatch {
	s := v.kind
	if s.Kind == debuginfo.Array {
		s = s.Element
	}
	extent := b.Type.Extent()
	if s.Kind != debuginfo.Struct || s.Size == 0 || b.Count < 2 || b.Type.Handle() != 0 || extent <= 0 || extent%s.Size == 0 || s.Size%extent == 0 {
		return mismatch{}
	}
	if element := b.Type.Element(); element != nil && isUniform(s, element.Size(), 0) {
		return mismatch{}
	}
	return mismatch{
		job.TypesKind, fmt.Sprintf("its extent is %d, and each %s takes %s", extent, s, byteCount(s.Size)),
		"give the datatype the struct's size as its extent, with MPI_Type_create_resized",
	}
}

// maxNesting stops the descent into a type that holds itself, as damaged debug data may have it.
const maxNesting = 32

// isUniform reports whether a type is nothing but numbers of one size, so that any row of those is a view of it.
func isUniform(t *debuginfo.Type, size, depth int) bool {
	switch {
	case depth == maxNesting/4:
		return false
	case t.Kind == debuginfo.Array:
		return isUniform(t.Element, size, depth+1)
	case t.Kind != debuginfo.Struct:
		return t.Size == size
	}
	for _, f := range t.Fields {
		if !isUniform(f.Type, size, depth+1) {
			return false
		}
	}
	return true
}

// scalarAt returns the number or the pointer that holds a byte of a value, and the byte's offset in that.
// It returns nil for padding.
func scalarAt(t *debuginfo.Type, offset int) (*debuginfo.Type, int) {
	for range maxNesting {
		switch {
		case t.Kind == debuginfo.Complex && t.Size > 1:
			return &debuginfo.Type{Kind: debuginfo.Real, Name: t.Name, Size: t.Size / 2}, offset % (t.Size / 2)
		case t.Kind == debuginfo.Array && t.Element.Size > 0 && t.Size > 0:
			t = t.Element
			offset %= t.Size
		case t.Kind == debuginfo.Array: // it has a descriptor, or no fixed size
			return &debuginfo.Type{}, 0
		case t.Kind == debuginfo.Struct:
			f := fieldAt(t, offset)
			if f == nil {
				return nil, 0
			}
			t = f.Type
			offset -= f.Offset
		default:
			return t, offset
		}
	}
	return &debuginfo.Type{}, 0
}

func fieldAt(s *debuginfo.Type, offset int) (found *debuginfo.Field) {
	for i := range s.Fields {
		f := &s.Fields[i]
		isEmpty := f.Type.Kind == debuginfo.Struct && len(f.Type.Fields) == 0
		if !isEmpty && offset >= f.Offset && (offset < f.Offset+f.Type.Size || f.Type.Size == 0) {
			found = f
		}
	}
	return found
}

// compareElement takes one of n elements in a row of a datatype, which lies at an offset in a value.
func compareElement(element *datatype.Type, n int, t *debuginfo.Type, offset int) mismatch {
	class, size := element.Class(), element.Size()
	if class == datatype.Complex {
		class = datatype.Real
		size /= 2
	}
	scalar, inner := scalarAt(t, offset)
	switch {
	case class == datatype.Opaque || element.Handle() == abi.TypeByte:
	case size == 1 && (scalar == nil || scalar.Size > 1 && n%scalar.Size == 0): // characters that stand for bytes
	case scalar == nil:
		return mismatch{job.TypesKind, fmt.Sprintf("an %s lies in the padding at byte %d of a %s", element, offset, t), "take each member's displacement with offsetof"}
	case scalar.Kind == debuginfo.Opaque || scalar.Kind == debuginfo.Character: // room for anything
	case scalar.Kind == debuginfo.Pointer || scalar.Kind == debuginfo.Handle:
		if element.Handle() != abi.TypeAint && (class != datatype.Unsigned || size != scalar.Size) {
			return mismatch{
				job.TypesKind, fmt.Sprintf("the buffer holds pointers (%s), which mean nothing to another rank", scalar),
				"pass the memory that they point to: keep a matrix in one block, and give its first element's address",
			}
		}
	case inner != 0:
		return mismatch{job.TypesKind, fmt.Sprintf("an %s starts in the middle of a value of type %s", element, scalar), sameTypes}
	case size != scalar.Size || (class == datatype.Real) != (scalar.Kind == debuginfo.Real):
		return mismatch{job.TypesKind, fmt.Sprintf("a value of type %s is described as %s", scalar, element), sameTypes}
	case class == datatype.Signed && scalar.Kind == debuginfo.Unsigned || class == datatype.Unsigned && scalar.Kind == debuginfo.Signed:
		return mismatch{kind: job.SignKind, text: fmt.Sprintf("a value of type %s is described as %s", scalar, element)}
	}
	return mismatch{}
}
