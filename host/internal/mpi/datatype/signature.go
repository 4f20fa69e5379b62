package datatype

import "iter"

// member is count instances of a type, next to each other in a signature.
type member struct {
	t     *Type
	count int
}

// appendMember adds count instances of t, leaving out levels that only repeat.
func appendMember(members []member, t *Type, count int) []member {
	if len(t.members) == 1 {
		count = count * t.members[0].count
		t = t.members[0].t
	}
	if last := len(members) - 1; last >= 0 && members[last].t == t {
		members[last].count += count
		return members
	}
	return append(members, member{t, count})
}

// Signature yields the basic types of count instances in order, each with the
// number of times it repeats there. A pair gives its value and its index.
func (t *Type) Signature(count int) iter.Seq2[*Type, int] {
	return func(yield func(*Type, int) bool) {
		if count > 0 && t.size > 0 {
			t.signature(count, yield)
		}
	}
}

func (t *Type) signature(count int, yield func(*Type, int) bool) bool {
	switch len(t.members) {
	case 0:
		return yield(t, count)
	case 1:
		return t.members[0].t.signature(count*t.members[0].count, yield)
	}
	for range count {
		for _, m := range t.members {
			if !m.t.signature(m.count, yield) {
				return false
			}
		}
	}
	return true
}

// Elements returns how many basic elements the first size bytes of a packed
// stream hold. ok is false if they end within an element.
func (t *Type) Elements(size int) (n int, ok bool) {
	return t.convert(size, (*Type).Size, (*Type).elementCount)
}

// ElementBytes is the inverse of Elements. ok is false if there is no such size.
func (t *Type) ElementBytes(n int) (size int, ok bool) {
	return t.convert(n, (*Type).elementCount, (*Type).Size)
}

func (t *Type) elementCount() int { return t.elements }

// convert restates the length of a prefix of the stream in another measure.
func (t *Type) convert(length int, from, to func(*Type) int) (int, bool) {
	if t.size == 0 || length < 0 {
		return 0, length == 0
	}
	var c checked
	result := 0
	for {
		result = c.add(result, c.mul(length/from(t), to(t)))
		length %= from(t)
		if length == 0 || t.members == nil {
			return result, length == 0 && !c.overflow
		}
		for _, m := range t.members {
			if length < m.count*from(m.t) {
				t = m.t
				break
			}
			length -= m.count * from(m.t)
			result = c.add(result, m.count*to(m.t))
		}
	}
}
