package main

import (
	"strings"

	"wrun/abi"
)

// Every type here has its kind spelled out, so that -fdefault-real-8 changes none of them.
const fortranConstants = `      integer(4), parameter :: MPI_STATUS_SIZE = 8
      integer(4), parameter :: MPI_SOURCE = 1
      integer(4), parameter :: MPI_TAG = 2
      integer(4), parameter :: MPI_ERROR = 3
      integer(4), parameter :: MPI_INTEGER_KIND = 4
      integer(4), parameter :: MPI_ADDRESS_KIND = 8
      integer(4), parameter :: MPI_OFFSET_KIND = 8
      integer(4), parameter :: MPI_COUNT_KIND = 8`

// The constructors of MPI 1 make the same types as their successors.
const fortranCombiners = `      integer(4), parameter :: MPI_COMBINER_HVECTOR_INTEGER = %d
      integer(4), parameter :: MPI_COMBINER_HINDEXED_INTEGER = %d
      integer(4), parameter :: MPI_COMBINER_STRUCT_INTEGER = %d`

// The order of the first block is that of special_addresses in bindings.h.
const fortranSpecialAddresses = `! MPI knows these by their addresses.
      integer(4) :: MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC
      integer(4) :: MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
      integer(4) :: MPI_ERRCODES_IGNORE(1)
      character :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1,1)
      common /wrun_mpi_special/ MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE
      common /wrun_mpi_special/ MPI_BOTTOM, MPI_IN_PLACE
      common /wrun_mpi_special/ MPI_BUFFER_AUTOMATIC
      common /wrun_mpi_special/ MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY
      common /wrun_mpi_special/ MPI_ERRCODES_IGNORE
      common /wrun_mpi_argv/ MPI_ARGV_NULL, MPI_ARGVS_NULL`

// With wider default integers, the interfaces would be as wrong as the program.
const fortranHeaderStart = `! The next line is an error under -fdefault-integer-8, on purpose.
      integer(merge(4, -1, kind(0) == 4)) MPI_needs_4_byte_integers`

const fortranHeaderEnd = `      interface
        subroutine MPI_Sizeof(x, size, ierror)
          type(*), dimension(..) :: x
          integer(4), intent(out) :: size, ierror
        end subroutine
      end interface
      procedure(MPI_Sizeof) :: PMPI_Sizeof`

// fortranHeader writes mpif.h, in lines that suit both source forms. It needs interfaces because without
// one flang takes no VOLATILE or ASYNCHRONOUS argument, and warns of each buffer whose type differs from the last.
func fortranHeader(t *text) {
	t.line("! %s", notice)
	t.line("      include 'implicit/mpif.h'")
	t.line("      interface")
	for _, c := range fortranCalls(integerHandles) {
		if c.Result == "" {
			lenientInterface(t, describe(integerHandles, c))
		}
	}
	lenientInterface(t, syncRegister(integerHandles))
	t.line("      end interface")
}

// lenientInterface checks the number and the types of the arguments, but for two liberties of old programs: a
// scalar for an array of one element, and an integer for a logical. The names are letters so that each statement fits
// one line, since no continuation suits both source forms at every line length.
func lenientInterface(t *text, p procedure) {
	var letters []string
	var types, unchecked grouping
	for i, d := range p.dummies {
		letter := string(rune('a' + i))
		letters = append(letters, letter)
		declaration, _, _ := strings.Cut(d.declaration, ", ")
		switch {
		case d.name == "baseptr": // an integer, a Cray pointer or a type(c_ptr)
			unchecked.add("tkr", letter)
			declaration = anyType
		case declaration == "external", declaration == "character(*)" && d.shape == "":
		// With any liberty, flang would pass a variable of 4 bytes for this, and MPI would read 8.
		case declaration == "integer(8)" && d.shape == "" && strings.Contains(d.declaration, "intent(in)"):
		case declaration == "logical":
			unchecked.add("tr", letter)
		case strings.HasPrefix(d.unchecked, "tkr"):
			unchecked.add(d.unchecked, letter)
			declaration = d.declaration
		default:
			unchecked.add(d.unchecked+"r", letter)
		}
		types.add(declaration, letter)
	}
	t.line("      subroutine MPI_%s(%s)", p.name, strings.Join(letters, ","))
	for _, aspects := range unchecked.keys {
		t.line("!dir$ ignore_tkr(%s) %s", aspects, strings.Join(unchecked.members[aspects], ","))
	}
	for _, declaration := range types.keys {
		t.line("      %s :: %s", declaration, strings.Join(types.members[declaration], ","))
	}
	t.line("      end")
}

// fortranImplicitHeader writes the part of mpif.h that declares no call. It is all that a file
// gets which defines some of the calls itself, as a profiling layer does.
func fortranImplicitHeader(t *text) {
	t.line("! %s", notice)
	t.line("%s", fortranHeaderStart)
	declareConstants(t, integerHandles)
	for _, c := range fortranCalls(integerHandles) {
		if c.Result != "" {
			t.line("      %s, external :: MPI_%s, PMPI_%[2]s", resultType(c), c.Name)
		}
	}
	t.line("%s", fortranHeaderEnd)
}

func resultType(c abi.Call) string {
	if c.Result == "double" {
		return "real(8)"
	}
	return "integer(8)"
}

func declareConstants(t *text, b binding) {
	for _, c := range abi.Constants() {
		declareConstant(t, b, c)
	}
	t.line("%s", fortranConstants)
	if b == integerHandles {
		t.line(fortranCombiners, abi.CombinerHvector, abi.CombinerHindexed, abi.CombinerStruct)
	}
	// Sections work in every binding, but the standard ties these two to the specific names of mpi_f08.
	t.line("      logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .%t.", b == typedHandles)
	t.line("      logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .%t.", b == typedHandles)
	if b == typedHandles {
		t.line("      type(MPI_Status) :: MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE(1)")
	} else {
		t.line("      integer(4) :: MPI_STATUS_IGNORE(8), MPI_STATUSES_IGNORE(8,1)")
	}
	t.line("%s", fortranSpecialAddresses)
}

func declareConstant(t *text, b binding, c abi.Constant) {
	callback, isCallback := strings.CutSuffix(c.Type, "*")
	isCallback = isCallback && strings.Contains(callback, "_function")
	switch {
	case strings.HasPrefix(c.Name, "T_"), strings.HasPrefix(c.Name, "F_"):
	case isCallback && b == typedHandles:
		if hasCallbackInterface(callback) {
			t.line("      procedure(MPI_%s) :: MPI_%s", callback, c.Name)
		}
	case isCallback:
		if !strings.HasSuffix(callback, "_c") {
			t.line("      external MPI_%s", c.Name)
		}
	case strings.HasSuffix(c.Type, "*"): // a special address
	case b == typedHandles && isFortranHandle(c.Type):
		t.line("      type(MPI_%s), parameter :: MPI_%s = MPI_%[1]s(%[3]d)", c.Type, c.Name, c.Value)
	case c.Type == "Offset":
		t.line("      integer(8), parameter :: MPI_%s = %d", c.Name, c.Value)
	case strings.HasPrefix(c.Name, "MAX_"):
		t.line("      integer(4), parameter :: MPI_%s = %d", c.Name, c.Value-1) // no room is needed for a NUL
	default:
		t.line("      integer(4), parameter :: MPI_%s = %d", c.Name, c.Value)
	}
}
