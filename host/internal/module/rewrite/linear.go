package rewrite

import "slices"

// linear is an integer as a sum of a constant and of multiples of the values that locals had when the
// iteration began, modulo 2^32 for an i32 and 2^64 for an i64. Its zero value means "not known".
type linear struct {
	known    bool
	terms    terms
	constant int64
}

// terms are in the order of their locals. Unused ones come last, and are zero.
type terms [4]term

type term struct {
	local  uint32
	factor int64
}

func constant(c int64) linear { return linear{known: true, constant: c} }

func variable(local uint32) linear { return linear{known: true, terms: terms{{local, 1}}} }

func (t *terms) used() []term {
	if n := slices.Index(t[:], term{}); n >= 0 {
		return t[:n]
	}
	return t[:]
}

func (a linear) isConstant() bool { return a.known && a.terms == terms{} }

// plus returns a + factor*b.
func (a linear) plus(factor int64, b linear) linear {
	if !a.known || !b.known {
		return linear{}
	}
	all := append(make([]term, 0, 2*len(terms{})), a.terms.used()...)
	for _, t := range b.terms.used() {
		i, found := slices.BinarySearchFunc(all, t.local, func(t term, local uint32) int { return int(t.local) - int(local) })
		if !found {
			all = slices.Insert(all, i, term{local: t.local})
		}
		all[i].factor += factor * t.factor
	}
	all = slices.DeleteFunc(all, func(t term) bool { return t.factor == 0 })
	sum := constant(a.constant + factor*b.constant)
	if copy(sum.terms[:], all) < len(all) {
		return linear{}
	}
	return sum
}

func (a linear) times(b linear) linear {
	switch {
	case b.isConstant():
		return constant(0).plus(b.constant, a)
	case a.isConstant():
		return constant(0).plus(a.constant, b)
	}
	return linear{}
}

// as32 takes the sum modulo 2^32, so that equal i32 values have equal forms.
func (a linear) as32() linear {
	for i, t := range a.terms.used() {
		a.terms[i].factor = int64(int32(t.factor))
	}
	a.constant = int64(int32(a.constant))
	return constant(0).plus(1, a) // which drops the terms that have become zero
}
