package binding

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

// recipe is the call that made a datatype: its arguments as MPI_Type_get_contents
// reports them, and a way to make it again from other types.
type recipe struct {
	combiner int
	large    bool // a _c form, all of whose counts and addresses are large counts

	integers, addresses, largeCounts arguments
	types                            []*dataType
	build                            func(types []*datatype.Type) (*datatype.Type, error)

	users int // handles, views and other recipes
	bytes int // charged to the rank while it has any
}

// retain counts a user of a type. A type keeps its ingredients in the host's memory after their handles are freed.
func (r *Rank) retain(t *dataType) {
	if t.permanent {
		return
	}
	p := t.recipe
	p.users++
	if p.users == 1 {
		p.bytes = objectBytes + t.Type.Footprint() + 8*(p.integers.len()+p.addresses.len()+p.largeCounts.len()+len(p.types))
		r.hold(p.bytes)
		for _, old := range p.types {
			r.retain(old)
		}
	}
}

func (r *Rank) release(t *dataType) {
	if t.permanent {
		return
	}
	p := t.recipe
	p.users--
	if p.users == 0 {
		r.hold(-p.bytes)
		for _, old := range p.types {
			r.release(old)
		}
	}
}

// arguments keeps a call's arrays as they are, and joins them only when asked.
type arguments [][]int

func (a arguments) len() (n int) {
	for _, values := range a {
		n += len(values)
	}
	return n
}

func (r *Rank) newRecipe(combiner int) *recipe {
	return &recipe{combiner: combiner, large: r.call.large}
}

func (p *recipe) add(small *arguments, values []int) *recipe {
	if p.large {
		small = &p.largeCounts
	}
	*small = append(*small, values)
	return p
}

// ints, counts and offsets record arguments that are an int, an int or an MPI_Count, and an MPI_Aint or an MPI_Count.

func (p *recipe) ints(values ...int) *recipe {
	p.integers = append(p.integers, values)
	return p
}

func (p *recipe) counts(values ...int) *recipe { return p.add(&p.integers, values) }

func (p *recipe) offsets(values ...int) *recipe { return p.add(&p.addresses, values) }

// cook builds the type, with each of its ingredients replaced as convert says.
func (r *Rank) cook(p *recipe, convert func(*dataType) *datatype.Type) *datatype.Type {
	types := make([]*datatype.Type, len(p.types))
	for i, t := range p.types {
		types[i] = convert(t)
	}
	t, err := p.build(types)
	r.must(err)
	return t
}

// external returns the layout of t in a file of external32: its elements have their
// external sizes and no alignment. done holds the types that have been converted.
func (r *Rank) external(t *dataType, done map[*dataType]*datatype.Type) *datatype.Type {
	switch {
	case done[t] != nil:
	case !t.permanent:
		done[t] = r.cook(t.recipe, func(old *dataType) *datatype.Type { return r.external(old, done) })
	case t.Size() == 0: // MPI_LB or MPI_UB
		done[t] = t.Type
	default:
		bytes, err := datatype.Contiguous(t.ExternalSize(), datatype.Predefined(abi.TypeByte))
		r.must(err)
		done[t] = bytes
	}
	return done[t]
}

// recipeOf returns how a type was made. The small forms of the calls cannot report a large one.
func (r *Rank) recipeOf(h handle) *recipe {
	p := r.dataType(h).recipe
	if p == nil {
		return &recipe{combiner: abi.CombinerNamed}
	} else if p.large && !r.call.large {
		r.fail(abi.ErrType, "the datatype was made by a call that ends in _c: use %s_c", r.call.Name)
	}
	return p
}

func (r *Rank) mpiTypeGetEnvelope(h handle, integers, addresses, types, combiner out) {
	p := r.recipeOf(h)
	integers.set(p.integers.len())
	addresses.set(p.addresses.len())
	types.set(len(p.types))
	combiner.set(p.combiner)
}

func (r *Rank) mpiTypeGetEnvelopeC(h handle, integers, addresses, largeCounts, types, combiner out) {
	r.mpiTypeGetEnvelope(h, integers, addresses, types, combiner)
	largeCounts.set(r.recipeOf(h).largeCounts.len())
}

func (r *Rank) mpiTypeGetContents(h handle, maxIntegers, maxAddresses, maxTypes int, integers, addresses, types array) {
	r.mpiTypeGetContentsC(h, maxIntegers, maxAddresses, 0, maxTypes, integers, addresses, array{}, types)
}

func (r *Rank) mpiTypeGetContentsC(h handle, maxIntegers, maxAddresses, maxCounts, maxTypes int, integers, addresses, largeCounts, types array) {
	p := r.recipeOf(h)
	if p.combiner == abi.CombinerNamed {
		r.fail(abi.ErrType, "%s is predefined, so it has no contents", r.typeMap(h))
	}
	check := func(a array, room, needed int) cells {
		if room < needed {
			r.fail(abi.ErrArg, "%s has room for %d, and the datatype has %d", a.name, room, needed)
		}
		return r.cells(a, needed)
	}
	check(integers, maxIntegers, p.integers.len())
	check(addresses, maxAddresses, p.addresses.len())
	check(largeCounts, maxCounts, p.largeCounts.len())
	handles := check(types, maxTypes, len(p.types))
	r.setInts(integers, slices.Concat(p.integers...))
	r.setInts(addresses, slices.Concat(p.addresses...))
	r.setInts(largeCounts, slices.Concat(p.largeCounts...))
	for i, t := range p.types {
		handles.at(i).setHandle(r.handOut(t))
	}
}
