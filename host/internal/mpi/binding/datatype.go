package binding

import (
	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

// dataType is the object of an MPI_Datatype.
type dataType struct {
	*datatype.Type
	committed  bool
	permanent  bool // predefined, or from MPI_Type_create_f90_real and its kin
	handle     handle
	name       string
	recipe     *recipe // nil if it is predefined
	attributes attributes
}

// dataType looks up a datatype, committed or not. A rank gets its own object for a
// predefined one when it first asks, since that too may have a name and attributes.
func (r *Rank) dataType(h handle) *dataType {
	t := r.predefined(h)
	if t == nil {
		return r.types.get(r, h)
	}
	return r.permanentType(permanentKey{abi.CombinerNamed, int(h), 0}, func() *dataType {
		return &dataType{Type: t, permanent: true, handle: h, name: t.String()}
	})
}

// permanentKey is a combiner and its arguments.
type permanentKey [3]int

func (r *Rank) permanentType(key permanentKey, create func() *dataType) *dataType {
	t := r.permanentTypes[key]
	if t == nil {
		if r.permanentTypes == nil {
			r.permanentTypes = map[permanentKey]*dataType{}
		}
		t = create()
		t.committed = true
		r.permanentTypes[key] = t
	}
	return t
}

// typeMap is dataType for a call that needs only the layout.
func (r *Rank) typeMap(h handle) *datatype.Type {
	if t := r.predefined(h); t != nil {
		return t
	}
	return r.types.get(r, h).Type
}

func (r *Rank) addType(t *dataType) *dataType {
	t.handle = r.types.add(r, t)
	r.retain(t)
	return t
}

// removeType looks its type up again, since an attribute's function may have freed it.
func (r *Rank) removeType(h handle) {
	r.release(r.types.get(r, h))
	r.types.remove(h)
}

// handOut returns a handle for a type that some other object holds. The user frees it, unless it is permanent.
func (r *Rank) handOut(t *dataType) handle {
	if t.permanent {
		return t.handle
	}
	return r.addType(&dataType{Type: t.Type, committed: t.committed, recipe: t.recipe}).handle
}

func (r *Rank) mpiTypeCommit(variable out) { r.dataType(variable.handle()).committed = true }

func (r *Rank) mpiTypeFree(variable out) {
	t := r.dataType(variable.handle())
	if t.permanent {
		r.fail(abi.ErrType, "%s is predefined, so it cannot be freed", t.Type)
	}
	r.deleteAttributes(&t.attributes, t.handle)
	r.removeType(t.handle)
	variable.set(abi.DatatypeNull)
}

func (r *Rank) mpiTypeSize(h handle, size out) {
	size.setCount(r.typeMap(h).Size())
	r.shortcut.noteQuery(r)
}

func (r *Rank) mpiTypeGetExtent(h handle, lb, extent out) {
	r.mpiTypeLb(h, lb)
	r.mpiTypeExtent(h, extent)
}

func (r *Rank) mpiTypeGetTrueExtent(h handle, lb, extent out) {
	t := r.typeMap(h)
	lb.setCount(t.TrueLB())
	extent.setCount(t.TrueExtent())
}

func (r *Rank) mpiTypeExtent(h handle, extent out) { extent.setCount(r.typeMap(h).Extent()) }

func (r *Rank) mpiTypeLb(h handle, lb out) { lb.setCount(r.typeMap(h).LB()) }

func (r *Rank) mpiTypeUb(h handle, ub out) {
	t := r.typeMap(h)
	ub.setCount(t.LB() + t.Extent())
}

func (r *Rank) mpiTypeMatchSize(class, size int, result out) {
	t, err := datatype.MatchSize(class, size)
	r.must(err)
	result.set(int(t.Handle()))
}

func (r *Rank) mpiTypeGetValueIndex(value, index handle, result out) {
	pair := abi.DatatypeNull
	if t := datatype.ValueIndex(r.typeMap(value), r.typeMap(index)); t != nil {
		pair = int(t.Handle())
	}
	result.set(pair)
}

// fortranType returns the same handle for the same arguments, as the standard asks.
func (r *Rank) fortranType(combiner int, class datatype.Class, precision, exponentRange int, result out, arguments ...int) {
	result.setHandle(r.permanentType(permanentKey{combiner, precision, exponentRange}, func() *dataType {
		t, err := datatype.F90(class, precision, exponentRange)
		r.must(err)
		return r.addType(&dataType{Type: t, permanent: true, recipe: r.newRecipe(combiner).ints(arguments...)})
	}).handle)
}

func (r *Rank) mpiTypeCreateF90Integer(exponentRange int, result out) {
	r.fortranType(abi.CombinerF90Integer, datatype.Signed, abi.Undefined, exponentRange, result, exponentRange)
}

func (r *Rank) mpiTypeCreateF90Real(precision, exponentRange int, result out) {
	r.fortranType(abi.CombinerF90Real, datatype.Real, precision, exponentRange, result, precision, exponentRange)
}

func (r *Rank) mpiTypeCreateF90Complex(precision, exponentRange int, result out) {
	r.fortranType(abi.CombinerF90Complex, datatype.Complex, precision, exponentRange, result, precision, exponentRange)
}
