package main

import (
	"slices"
	"strings"
	"sync"

	"wrun/abi"
)

// This file says what the ABI table's calls look like from Fortran. fortran_header.go and
// fortran_module.go declare them, and fortran_c.go defines them over the C API.

// A binding is one of Fortran's two ways to call MPI.
type binding int

const (
	integerHandles binding = iota // mpif.h and the mpi module, which share their procedures
	typedHandles                  // the mpi_f08 module
)

// handleTypes are the types of handle that Fortran has.
var handleTypes = []string{"Comm", "Datatype", "Errhandler", "File", "Group", "Info", "Message", "Op", "Request", "Session", "Win"}

func isFortranHandle(typeName string) bool {
	return slices.Contains(handleTypes, typeName)
}

func isProcedure(p abi.Param) bool {
	return strings.Contains(p.Type, "_function")
}

func hasParam(c abi.Call, name string) bool {
	return slices.ContainsFunc(c.Params, func(p abi.Param) bool { return p.Name == name })
}

func hasBuffer(c abi.Call) bool {
	return slices.ContainsFunc(c.Params, func(p abi.Param) bool { return p.Type == "buffer" })
}

// fortranCalls lists the calls of a binding, with the parameters that they have in C.
func fortranCalls(b binding) []abi.Call {
	var calls []abi.Call
	for _, c := range abi.Calls() {
		switch {
		case strings.HasPrefix(c.Name, "T_"), c.Chapter == "Handle conversion":
		case b == integerHandles && c.Large:
		case b == typedHandles && fromMPI1(c):
		case c.Large && !hasLargeOverload(c):
		default:
			calls = append(calls, withFortranTypes(c))
		}
	}
	return calls
}

// fromMPI1 reports whether a call predates MPI_ADDRESS_KIND. Its addresses and
// attributes are default integers, and mpi_f08 does not have it.
func fromMPI1(c abi.Call) bool {
	return c.Chapter == "Removed from the standard" || strings.HasPrefix(c.Name, "Attr_") || strings.HasPrefix(c.Name, "Keyval_")
}

// hasLargeOverload reports whether Fortran can tell a large-count call from its small
// form. It cannot if the two differ only as MPI_Aint does from MPI_Count.
func hasLargeOverload(large abi.Call) bool {
	small := callsByName()[strings.TrimSuffix(large.Name, "_c")]
	return !slices.EqualFunc(small.Params, large.Params, func(s, l abi.Param) bool {
		return s.Type == l.Type || s.Type == "Aint"
	})
}

var callsByName = sync.OnceValue(func() map[string]abi.Call {
	calls := map[string]abi.Call{}
	for _, c := range abi.Calls() {
		calls[c.Name] = c
	}
	return calls
})

// withFortranTypes corrects the few parameters that the table describes only as C sees them.
func withFortranTypes(c abi.Call) abi.Call {
	c.Params = slices.Clone(c.Params)
	for i := range c.Params {
		p := &c.Params[i]
		switch {
		case strings.HasPrefix(p.Name, "logical_") && p.Type == "buffer":
			p.Type = "bool"
			if c.Name == "Abi_set_fortran_booleans" {
				p.Direction = abi.In
			}
		case c.Name == "Cancel":
			p.Direction = abi.In
		}
	}
	return c
}

// onlyInC reports whether Fortran leaves a parameter out. It has no command line to pass, and no variadic calls.
func onlyInC(c abi.Call, p abi.Param) bool {
	commandLine := p.Name == "argc" || p.Name == "argv"
	return p.Type == "variadic" || commandLine && !strings.HasPrefix(c.Name, "Comm_spawn")
}

func hasIerror(c abi.Call) bool {
	return c.Result == "" && c.Name != "Pcontrol"
}

// specificName is the standard's name for the procedure behind a call, without MPI_.
// A profiling layer defines that name.
func specificName(b binding, c abi.Call) string {
	switch {
	case b == integerHandles:
		return c.Name
	case hasBuffer(c):
		return c.Name + "_f08ts"
	}
	return c.Name + "_f08"
}

// A lifetime says how long MPI uses the buffers of a call.
type lifetime int

const (
	duringCall    lifetime = iota
	addressOnly            // the contents are not used
	untilRequest           // until the call's request completes, or for a persistent one is freed
	untilSync              // until the window is synchronised, or the call's request completes
	untilDetached          // as a window's memory or an attached buffer
)

// bufferLifetime counts on the host finishing a split file call in its first half.
func bufferLifetime(c abi.Call) lifetime {
	switch {
	case c.Has(abi.AddressOnly):
		return addressOnly
	case c.Has(abi.Attaches):
		return untilDetached
	case hasParam(c, "target_rank"):
		return untilSync
	case hasParam(c, "request"):
		return untilRequest
	}
	return duringCall
}
