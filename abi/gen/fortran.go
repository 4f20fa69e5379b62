package main

import (
	"fmt"
	"slices"
	"strings"

	"wrun/abi"
)

const fortranHeaderEnd = `      integer, parameter :: MPI_STATUS_SIZE = 8
      integer, parameter :: MPI_SOURCE = 1, MPI_TAG = 2, MPI_ERROR = 3
      integer, parameter :: MPI_INTEGER_KIND = 4, MPI_ADDRESS_KIND = 4
      integer, parameter :: MPI_OFFSET_KIND = 8, MPI_COUNT_KIND = 8
      logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false.
      logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .false.
! wrun fc takes this file from the mpi module, so each of these has
! one address in the whole program.
      integer :: MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC
      integer :: MPI_STATUS_IGNORE(8), MPI_STATUSES_IGNORE(8,1)
      integer :: MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
      integer :: MPI_ERRCODES_IGNORE(1)
      character :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1,1)
      interface
        real(8) function MPI_Wtime() bind(c,name="MPI_Wtime")
        end function
        real(8) function MPI_Wtick() bind(c,name="MPI_Wtick")
        end function
        real(8) function PMPI_Wtime() bind(c,name="PMPI_Wtime")
        end function
        real(8) function PMPI_Wtick() bind(c,name="PMPI_Wtick")
        end function
        integer function MPI_Aint_add(a,b)
          integer, intent(in) :: a, b
        end function
        integer function MPI_Aint_diff(a,b)
          integer, intent(in) :: a, b
        end function
      end interface`

// fortranHeader writes mpif.h, in lines that suit both source forms.
func fortranHeader(t *text) {
	t.line("! %s", notice)
	for _, c := range abi.Constants() {
		switch {
		case strings.HasPrefix(c.Name, "T_"), strings.HasPrefix(c.Name, "F_"), strings.HasPrefix(c.Type, "Datarep"):
		case strings.Contains(c.Type, "_function"):
			t.line("      external MPI_%s", c.Name)
		case strings.HasSuffix(c.Type, "*"):
		case c.Type == "Offset":
			t.line("      integer(8), parameter :: MPI_%s = %d", c.Name, c.Value)
		case c.Name == "LOGICAL":
			t.line("! LFortran keeps a logical of any kind in one byte.")
			t.line("      integer, parameter :: MPI_LOGICAL = %d", abi.TypeLogical1)
		case c.Name == "LOGICAL2", c.Name == "LOGICAL4", c.Name == "LOGICAL8", c.Name == "LOGICAL16":
			t.line("      integer, parameter :: MPI_%s = %d", c.Name, abi.TypeLogical1)
		case strings.HasPrefix(c.Name, "MAX_"):
			t.line("      integer, parameter :: MPI_%s = %d", c.Name, c.Value-1) // no room is needed for a NUL
		default:
			t.line("      integer, parameter :: MPI_%s = %d", c.Name, c.Value)
		}
	}
	t.line("%s", fortranHeaderEnd)
}

// A conversion is the C code that takes one Fortran argument to MPI and back.
type conversion struct {
	param, before, argument, after string
}

// logicalCounts gives the length of each call's array of logicals.
var logicalCounts = map[string]string{
	"Cart_create": "*ndims", "Cart_map": "*ndims", "Cart_get": "*maxdims", "Cart_sub": "wrun_f_dimensions(*comm)",
}

// fortranConversion writes @ for the parameter's name.
func fortranConversion(c abi.Call, p abi.Param) conversion {
	pointer := cType(p.Type) + " *@"
	switch {
	case c.OnlyInC(p):
		return conversion{argument: "0"}
	case p.Name == "buffer_addr", strings.HasPrefix(p.Type, "argv"):
		return conversion{"void *@", "void *@_c = NULL; (void)@;", "(void *)&@_c", ""}
	case p.Type == "buffer", p.Type == "Status", strings.HasSuffix(p.Name, "weights"), p.Name == "errcodes":
		return conversion{param: "void *@", argument: "wrun_f_address(@)"}
	case p.Type == "string" && p.Direction == abi.In:
		trim := c.Chapter == "Info" || c.Chapter == "Files"
		return conversion{"struct string *@", fmt.Sprintf("char *@_c = wrun_f_text(@, %t);", trim), "@_c", "free(@_c);"}
	case p.Type == "string":
		return conversion{"struct string *@", "char *@_c = wrun_f_room();", "@_c", "wrun_f_fill(@, @_c);"}
	case p.Name == "buflen", p.Name == "pset_len":
		return conversion{pointer, "if (*@ > 0) ++*@;", "@", "if (*@ > 0) --*@;"}
	case p.Type == "bool":
		return logicalConversion(c, p)
	case p.Name == "index" && !p.Array:
		return conversion{pointer, "*@ = MPI_UNDEFINED;", "@", "if (*@ >= 0) ++*@;"}
	case p.Name == "indices":
		return conversion{pointer, "*outcount = 0;", "@", "for (int i = 0; i < *outcount; i++) @[i]++;"}
	case p.Name == "attribute_val" && p.Direction == abi.Out:
		return conversion{"int *@", "", "@", fmt.Sprintf("if (flag_c) *@ = wrun_f_attribute(*%s, (void *)*@);", c.Params[1].Name)}
	case p.Name == "attribute_val":
		return conversion{"int *@", "void *@_c = wrun_f_box(*@);", "@_c", "if (*ierror != MPI_SUCCESS) wrun_f_free_box(@_c);"}
	case strings.HasSuffix(p.Type, "errhandler_function"):
		return conversion{param: "wrun_f_handler *@", argument: "(" + cType(p.Type) + " *)wrun_f_errhandler(@)"}
	case p.Type == "range":
		return conversion{param: "int (*@)[3]", argument: "@"}
	case p.Type == "pointer" && p.Direction == abi.ByValue:
		return conversion{param: "void **@", argument: "*@"}
	case p.Direction == abi.ByValue && !strings.Contains(p.Type, "_function"):
		return conversion{param: pointer, argument: "*@"}
	}
	return conversion{param: pointer, argument: "@"}
}

func logicalConversion(c abi.Call, p abi.Param) conversion {
	switch {
	case p.Array:
		after := "free(@_c);"
		if p.Direction == abi.Out {
			after = "for (int i = 0; i < @_n; i++) @[i] = @_c[i]; " + after
		}
		return conversion{"bool *@", "int @_n = " + logicalCounts[c.Name] + ", *@_c = wrun_f_flags(@, @_n);", "@_c", after}
	case p.Direction == abi.ByValue:
		return conversion{param: "unsigned char *@", argument: "*@ != 0"}
	}
	return conversion{"bool *@", "int @_c = 0;", "&@_c", "*@ = @_c;"}
}

// fortranBindings writes a C function for each Fortran subroutine, but those in callbacks.c.
func fortranBindings(t *text) {
	t.line("/* %s */\n#include \"fortran.h\"", notice)
	inC := map[string]abi.Call{}
	for _, c := range abi.Calls() {
		inC[c.Name] = c
	}
	for _, c := range abi.FortranCalls() {
		if slices.ContainsFunc(c.Params, func(p abi.Param) bool { return p.Name == "extra_state" }) && c.Name != "Register_datarep" {
			continue
		}
		var params, before, arguments, after []string
		for _, p := range inC[c.Name].Params {
			add := func(list *[]string, code string) {
				if code != "" {
					*list = append(*list, strings.ReplaceAll(code, "@", p.Name))
				}
			}
			k := fortranConversion(c, p)
			add(&params, k.param)
			add(&before, k.before)
			add(&arguments, k.argument)
			add(&after, k.after)
		}
		call := fmt.Sprintf("*ierror = MPI_%s(%s);", c.Name, strings.Join(arguments, ", "))
		t.line("SUBROUTINE(%s, %s) { %s }", strings.ToLower(c.Name), strings.Join(append(params, "int *ierror"), ", "),
			strings.Join(slices.Concat(before, []string{call}, after), " "))
	}
}
