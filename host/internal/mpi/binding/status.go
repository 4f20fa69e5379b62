package binding

import "wrun/abi"

func (r *Rank) mpiGetCount(s status, t handle, count out) {
	switch size, each := s.field(abi.StatusBytes).get(), r.typeMap(t).Size(); {
	case size == 0:
		count.set(0)
	case each == 0 || size%each != 0:
		count.set(abi.Undefined)
	default:
		count.setCount(size / each)
	}
}

func (r *Rank) mpiGetElements(s status, t handle, count out) {
	n, whole := r.typeMap(t).Elements(s.field(abi.StatusBytes).get())
	if !whole {
		n = abi.Undefined
	}
	count.setCount(n)
}

func (r *Rank) mpiStatusSetElements(s status, h handle, count int) {
	t := r.typeMap(h)
	size, ok := t.ElementBytes(count)
	if !ok {
		r.fail(abi.ErrCount, "no message has %d elements of %s", count, t)
	}
	s.field(abi.StatusBytes).set(size)
}

func (r *Rank) mpiTestCancelled(s status, flag out) {
	flag.setBool(s.field(abi.StatusCancelled).get() != 0)
}

func (r *Rank) mpiStatusSetCancelled(s status, flag bool) { s.field(abi.StatusCancelled).setBool(flag) }

func (r *Rank) mpiStatusGetSource(s status, source out) { source.set(s.field(abi.StatusSource).get()) }

func (r *Rank) mpiStatusSetSource(s status, source int) { s.field(abi.StatusSource).set(source) }

func (r *Rank) mpiStatusGetTag(s status, tag out) { tag.set(s.field(abi.StatusTag).get()) }

func (r *Rank) mpiStatusSetTag(s status, tag int) { s.field(abi.StatusTag).set(tag) }

func (r *Rank) mpiStatusGetError(s status, code out) { code.set(s.field(abi.StatusError).get()) }

func (r *Rank) mpiStatusSetError(s status, code int) { s.setError(code) }
