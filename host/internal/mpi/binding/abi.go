package binding

import (
	"strconv"
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/info"
)

func (r *Rank) mpiAbiGetVersion(major, minor out) {
	major.set(abi.AbiVersion)
	minor.set(abi.AbiSubversion)
}

func (r *Rank) mpiAbiGetInfo(result out) {
	count := strconv.Itoa(abi.CountSize)
	r.addInfo(info.Of("mpi_aint_size", strconv.Itoa(r.pointerSize), "mpi_count_size", count, "mpi_offset_size", count), result)
}

// fortranOptional is the types that an MPI library may lack. wrun has them all.
const fortranOptional = "logical1 logical2 logical4 logical8 logical16 integer1 integer2 integer4 integer8 integer16 " +
	"real2 real4 real8 real16 complex4 complex8 complex16 complex32 double_complex"

func (r *Rank) mpiAbiGetFortranInfo(result out) {
	in := info.Of("mpi_logical_size", "4", "mpi_integer_size", "4", "mpi_real_size", "4", "mpi_double_precision_size", "8")
	for name := range strings.FieldsSeq(fortranOptional) {
		in.Set("mpi_"+name+"_supported", "true")
	}
	r.addInfo(in, result)
}

func (r *Rank) mpiAbiGetFortranBooleans(size int, trueAt, falseAt memory.Ptr, isSet out) {
	if size < 1 || size > 16 || size&(size-1) != 0 {
		r.fail(abi.ErrArg, "no LOGICAL has %d bytes", size)
	}
	yes := r.bytes(trueAt, size, "logical_true")
	no := r.bytes(falseAt, size, "logical_false")
	clear(yes)
	clear(no)
	yes[0] = 1
	isSet.setBool(true)
}

// The standard has a library that already knows its Fortran compiler answer the two setters with MPI_ERR_ABI.

func (r *Rank) mpiAbiSetFortranInfo(h handle) {
	r.info(h)
	r.fail(abi.ErrAbi, "the sizes of the Fortran types are already set")
}

func (r *Rank) mpiAbiSetFortranBooleans(int, memory.Ptr, memory.Ptr) {
	r.fail(abi.ErrAbi, "the values of .TRUE. and .FALSE. are already set, to 1 and 0")
}

// mpiGetHwResourceInfo lists no resource, since a rank is bound to none below its host.
func (r *Rank) mpiGetHwResourceInfo(result out) { r.mpiInfoCreate(result) }
