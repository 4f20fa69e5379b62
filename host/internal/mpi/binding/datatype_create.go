package binding

import (
	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

// constructor makes a type from one other.
type constructor func(old *datatype.Type) (*datatype.Type, error)

func (r *Rank) createType(p *recipe) *dataType {
	t := r.cook(p, func(old *dataType) *datatype.Type { return old.Type })
	return r.addType(&dataType{Type: t, recipe: p})
}

func (p *recipe) from(old *dataType, construct constructor) *recipe {
	p.types = []*dataType{old}
	p.build = func(types []*datatype.Type) (*datatype.Type, error) { return construct(types[0]) }
	return p
}

func (r *Rank) deriveType(p *recipe, old handle, result out, construct constructor) {
	result.setHandle(r.createType(p.from(r.dataType(old), construct)).handle)
}

func (r *Rank) mpiTypeDup(h handle, result out) {
	old := r.dataType(h)
	dup := r.createType(r.newRecipe(abi.CombinerDup).from(old, datatype.Dup))
	dup.committed = old.committed
	if err := r.copyAttributes(&dup.attributes, old.attributes, dup.handle, h); err != nil {
		r.removeType(dup.handle)
		result.set(abi.DatatypeNull)
		r.must(err)
	}
	result.setHandle(dup.handle)
}

func (r *Rank) mpiTypeContiguous(count int, old handle, result out) {
	r.deriveType(r.newRecipe(abi.CombinerContiguous).counts(count), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.Contiguous(count, t) })
}

func (r *Rank) mpiTypeVector(count, length, stride int, old handle, result out) {
	r.deriveType(r.newRecipe(abi.CombinerVector).counts(count, length, stride), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.Vector(count, length, stride, t) })
}

func (r *Rank) mpiTypeCreateHvector(count, length, stride int, old handle, result out) {
	r.deriveType(r.newRecipe(abi.CombinerHvector).counts(count, length).offsets(stride), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.HVector(count, length, stride, t) })
}

func (r *Rank) mpiTypeIndexed(count int, lengthArray, dispArray array, old handle, result out) {
	lengths := r.ints(lengthArray, count)
	disps := r.ints(dispArray, count)
	r.deriveType(r.newRecipe(abi.CombinerIndexed).counts(count).counts(lengths...).counts(disps...), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.Indexed(lengths, disps, t) })
}

func (r *Rank) mpiTypeCreateHindexed(count int, lengthArray, dispArray array, old handle, result out) {
	lengths := r.ints(lengthArray, count)
	disps := r.ints(dispArray, count)
	r.deriveType(r.newRecipe(abi.CombinerHindexed).counts(count).counts(lengths...).offsets(disps...), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.HIndexed(lengths, disps, t) })
}

func (r *Rank) mpiTypeCreateIndexedBlock(count, length int, dispArray array, old handle, result out) {
	disps := r.ints(dispArray, count)
	r.deriveType(r.newRecipe(abi.CombinerIndexedBlock).counts(count, length).counts(disps...), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.IndexedBlock(length, disps, t) })
}

func (r *Rank) mpiTypeCreateHindexedBlock(count, length int, dispArray array, old handle, result out) {
	disps := r.ints(dispArray, count)
	r.deriveType(r.newRecipe(abi.CombinerHindexedBlock).counts(count, length).offsets(disps...), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.HIndexedBlock(length, disps, t) })
}

func (r *Rank) mpiTypeCreateStruct(count int, lengthArray, dispArray, typeArray array, result out) {
	lengths := r.ints(lengthArray, count)
	disps := r.ints(dispArray, count)
	p := r.newRecipe(abi.CombinerStruct).counts(count).counts(lengths...).offsets(disps...)
	for _, h := range r.ints(typeArray, count) {
		p.types = append(p.types, r.dataType(toHandle(h)))
	}
	p.build = func(types []*datatype.Type) (*datatype.Type, error) { return datatype.Struct(lengths, disps, types) }
	result.setHandle(r.createType(p).handle)
}

func (r *Rank) mpiTypeCreateResized(old handle, lb, extent int, result out) {
	r.deriveType(r.newRecipe(abi.CombinerResized).offsets(lb, extent), old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.Resized(t, lb, extent) })
}

func (r *Rank) mpiTypeCreateSubarray(n int, sizeArray, subsizeArray, startArray array, order int, old handle, result out) {
	sizes := r.ints(sizeArray, r.dimensions(n))
	subsizes := r.ints(subsizeArray, n)
	starts := r.ints(startArray, n)
	p := r.newRecipe(abi.CombinerSubarray).ints(n).counts(sizes...).counts(subsizes...).counts(starts...).ints(order)
	r.deriveType(p, old, result,
		func(t *datatype.Type) (*datatype.Type, error) {
			return datatype.Subarray(sizes, subsizes, starts, order, t)
		})
}

func (r *Rank) mpiTypeCreateDarray(size, rank, n int, sizeArray, kindArray, blockArray, gridArray array, order int, old handle, result out) {
	sizes := r.ints(sizeArray, r.dimensions(n))
	kinds := r.ints(kindArray, n)
	lengths := r.ints(blockArray, n)
	grid := r.ints(gridArray, n)
	dims := make([]datatype.Distribution, n)
	for i := range dims {
		dims[i] = datatype.Distribution{Cells: sizes[i], Kind: kinds[i], Block: lengths[i], Processes: grid[i]}
	}
	p := r.newRecipe(abi.CombinerDarray).ints(size, rank, n).counts(sizes...).ints(kinds...).ints(lengths...).ints(grid...).ints(order)
	r.deriveType(p, old, result,
		func(t *datatype.Type) (*datatype.Type, error) { return datatype.Darray(size, rank, dims, order, t) })
}
