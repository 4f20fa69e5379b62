package main

import (
	"fmt"
	"slices"
	"strings"

	"wrun/abi"
)

// A conversion is the C code that takes one Fortran argument to MPI and back.
// In each part, @ stands for the parameter's name.
type conversion struct {
	param    string
	length   string // the hidden parameter that follows all others
	before   string
	argument string
	hold     string // runs if the call succeeded, and some argument is a copy
	after    string
}

// fortranBindings defines each Fortran procedure as a C function over the C API.
func fortranBindings(t *text) {
	t.line("/* %s */\n#include \"bindings.h\"", notice)
	defined := map[string]bool{}
	for _, c := range fortranCalls(integerHandles) {
		defineProcedure(t, integerHandles, c)
		defined[c.Name] = true
		if hasParam(c, "baseptr") {
			t.line("SYNONYM(%s_cptr, %[1]s);", strings.ToLower(c.Name))
		}
	}
	for _, c := range fortranCalls(typedHandles) {
		// A handle's type holds one integer, and an absent ierror is a null pointer, so one function serves most calls.
		if defined[c.Name] && !hasBuffer(c) && !hasParam(c, "buffer_addr") {
			t.line("SYNONYM(%s, %s);", strings.ToLower(specificName(typedHandles, c)), strings.ToLower(c.Name))
		} else {
			defineProcedure(t, typedHandles, c)
		}
	}
}

func defineProcedure(t *text, b binding, c abi.Call) {
	var params, lengths, before, arguments, holds, after []string
	for _, p := range c.Params {
		add := func(list *[]string, code string) {
			if code != "" {
				*list = append(*list, strings.Split(strings.ReplaceAll(code, "@", p.Name), "\n")...)
			}
		}
		k := convert(b, c, p)
		add(&params, k.param)
		add(&lengths, k.length)
		add(&before, k.before)
		add(&arguments, k.argument)
		add(&holds, k.hold)
		add(&after, k.after)
	}
	call := fmt.Sprintf("MPI_%s(%s);", c.Name, strings.Join(arguments, ", "))
	result := "void"
	switch {
	case hasIerror(c):
		params = append(params, "MPI_Fint *ierror")
		call = "int code = " + call
		after = append(after, "set_ierror(ierror, code);")
	case c.Result != "":
		result = cType(c.Result)
		call = "return " + call
	}
	if len(params) == 0 {
		params = []string{"void"}
	}
	body := slices.Concat(before, []string{call})
	if len(holds) > 0 {
		body = append(body, "if (wrun_f_copies && code == MPI_SUCCESS) {\n    "+strings.Join(holds, "\n    ")+"\n  }")
	}
	name := strings.ToLower(specificName(b, c))
	t.line("\n%s pmpi_%s_(%s) {", result, name, strings.Join(slices.Concat(params, lengths), ", "))
	t.line("  %s\n}", strings.Join(slices.Concat(body, after), "\n  "))
	t.line("PROFILED(%s);", name)
}

// mayBeSpecial reports whether an argument other than a buffer may be a special address, such as MPI_STATUS_IGNORE.
func mayBeSpecial(p abi.Param) bool {
	return p.Type == "Status" || strings.HasSuffix(p.Name, "weights") || p.Name == "errcodes"
}

func convert(b binding, c abi.Call, p abi.Param) conversion {
	pointer := cType(p.Type) + " *@"
	switch {
	case p.Type == "variadic":
		return conversion{}
	case onlyInC(c, p):
		return conversion{argument: "0"}
	case p.Type == "buffer":
		return convertBuffer(b, c, p)
	case mayBeSpecial(p):
		return conversion{param: pointer, argument: "c_address(@)"}
	case p.Type == "string", strings.HasPrefix(p.Type, "argv"):
		return convertString(c, p)
	case isFortranHandle(p.Type):
		return convertHandle(c, p)
	case isProcedure(p):
		return convertProcedure(p)
	case p.Type == "pointer":
		return convertPointer(b, c, p)
	case p.Type == "Aint" && fromMPI1(c):
		return convertNarrowAddress(c, p)
	case p.Name == "buflen", p.Name == "pset_len":
		return conversion{param: pointer, before: "int @_c = length_with_nul(*@);", argument: "&@_c",
			after: "if (@_c != length_with_nul(*@))\n  *@ = @_c - 1;"}
	case p.Name == "index" && !p.Array:
		return conversion{param: pointer, before: "*@ = MPI_UNDEFINED;", argument: "@", after: "wrun_f_count_from_one(@, 1);"}
	case p.Name == "indices":
		return conversion{param: pointer, before: "*outcount = 0;", argument: "@", after: "wrun_f_count_from_one(@, *outcount);"}
	case p.Type == "range":
		return conversion{param: "int (*@)[3]", argument: "@"}
	case p.Direction == abi.ByValue:
		return conversion{param: "const " + pointer, argument: "*@"}
	}
	return conversion{param: pointer, argument: "@"}
}

func convertBuffer(b binding, c abi.Call, p abi.Param) conversion {
	life := bufferLifetime(c)
	written := p.Direction != abi.In
	k := conversion{param: "void *@", before: "void *@_c = c_address(@);", argument: "@_c"}
	if b == typedHandles {
		k.param = "const struct descriptor *@"
		k.before = "void *@_c = c_address(@->base);"
		if life != addressOnly {
			k.before = fmt.Sprintf("void *@_c = wrun_f_open_buffer(@, %t);", written)
			k.after = "close_buffer(@, @_c);"
		}
	}
	request := "MPI_REQUEST_NULL"
	if hasParam(c, "request") {
		request = "request_c"
	}
	switch life {
	case untilRequest:
		k.hold = fmt.Sprintf("wrun_f_hold(@_c, %t, request_c, MPI_WIN_NULL, 0);", written)
	case untilSync:
		k.hold = fmt.Sprintf("wrun_f_hold(@_c, %t, %s, C_HANDLE(Win, *win), *target_rank);", written, request)
	case untilDetached:
		window := "MPI_WIN_NULL"
		if c.Base == "Win_create" {
			window = "win_c"
		} else if hasParam(c, "win") {
			window = "C_HANDLE(Win, *win)"
		}
		k.hold = fmt.Sprintf("wrun_f_pin(@_c, \"MPI_%s\", %s);", c.Base, window)
	}
	return k
}

func convertString(c abi.Call, p abi.Param) conversion {
	k := conversion{param: "char *@", length: "size_t @_length", argument: "@_c"}
	switch {
	case p.Type != "string":
		// The arguments of a program to spawn, which the host refuses without reading.
		k.before = "(void)@;\n(void)@_length;"
		k.argument = "NULL"
	case p.Direction == abi.In:
		trimStart := c.Chapter == "Info" || c.Chapter == "Files"
		k.before = fmt.Sprintf("char *@_c = wrun_f_c_string(@, @_length, %t);", trimStart)
		k.after = "free(@_c);"
	default:
		k.before = "char @_c[STRING_ROOM];\n@_c[0] = UNWRITTEN;"
		k.after = "wrun_f_return_string(@, @_length, @_c);"
	}
	return k
}

func convertHandle(c abi.Call, p abi.Param) conversion {
	inC := "C_HANDLE(" + p.Type + ", *@)"
	switch {
	case p.Array:
		return convertWidened(c, p)
	case p.Direction == abi.ByValue:
		return conversion{param: "const MPI_Fint *@", argument: inC}
	}
	k := conversion{param: "MPI_Fint *@", before: cType(p.Type) + " @_c = " + inC + ";", argument: "&@_c"}
	if p.Direction != abi.In {
		k.after = "*@ = FORTRAN_HANDLE(@_c);"
	}
	return k
}

// convertWidened converts an array whose elements have 4 bytes in Fortran and 8 in C.
func convertWidened(c abi.Call, p abi.Param) conversion {
	k := conversion{
		param:    "MPI_Fint *@",
		before:   "struct wide_array @_c;\nwrun_f_widen(&@_c, @, " + arrayLength(c, p) + ");",
		argument: "(" + cType(p.Type) + " *)@_c.elements",
		after:    "wrun_f_free_wide(&@_c);",
	}
	if p.Direction != abi.In {
		k.after = "wrun_f_narrow(@, &@_c);\n" + k.after
	}
	return k
}

func arrayLength(c abi.Call, p abi.Param) string {
	neighbors := c.Base == "Neighbor_alltoallw"
	switch {
	case p.Name == "sendtypes" && neighbors:
		return "wrun_f_degree(*comm).out"
	case p.Name == "recvtypes" && neighbors:
		return "wrun_f_degree(*comm).in"
	case p.Name == "sendtypes":
		return "sendbuf_c == MPI_IN_PLACE ? 0 : wrun_f_peer_count(*comm)"
	case p.Name == "recvtypes":
		return "wrun_f_peer_count(*comm)"
	case p.Name == "datatypes":
		return "*max_datatypes"
	}
	return "*" + c.Params[0].Name
}

func convertNarrowAddress(c abi.Call, p abi.Param) conversion {
	switch {
	case p.Array:
		return convertWidened(c, p)
	case p.Direction == abi.ByValue:
		return conversion{param: "const MPI_Fint *@", argument: "*@"}
	}
	return conversion{param: "MPI_Fint *@", before: "MPI_Aint @_c = 0;", argument: "&@_c",
		after: "if (code == MPI_SUCCESS)\n  code = wrun_f_narrow_address(@, @_c);"}
}

// convertProcedure passes operations and error handlers as they are. C calls them with every argument
// by address, as Fortran does, and the first bytes of a C handle are the Fortran one.
// The others are called through attributes.c and grequests.c, and travel in the extra state.
func convertProcedure(p abi.Param) conversion {
	k := conversion{param: "void *@", argument: "@"}
	kind := strings.ToLower(p.Type)
	switch {
	case strings.Contains(kind, "copy_"):
		k.argument = "(void *)wrun_f_copy_attribute"
	case strings.Contains(kind, "delete_"):
		k.argument = "(void *)wrun_f_delete_attribute"
	case strings.HasPrefix(kind, "grequest_"):
		k.argument = "wrun_f_" + strings.TrimSuffix(kind, "_function")
	}
	return k
}

func convertPointer(b binding, c abi.Call, p abi.Param) conversion {
	integer := "MPI_Aint *@"
	if fromMPI1(c) {
		integer = "MPI_Fint *@"
	}
	switch {
	case p.Name == "buffer_addr" && b == integerHandles:
		// Here the argument is the buffer itself, which has no room for an address.
		return conversion{param: "void *@", before: "(void)@;\nvoid *@_c;", argument: "&@_c"}
	case p.Name == "buffer_addr":
		return conversion{param: "void **@", before: "*@ = NULL;", argument: "@", after: "*@ = wrun_f_detached_address(*@);"}
	case p.Name == "attribute_val" && p.Direction == abi.Out:
		return conversion{param: integer, before: "void *@_c;", argument: "&@_c",
			after: "if (code == MPI_SUCCESS && *flag)\n  *@ = wrun_f_attribute_value(*" + c.Params[1].Name + ", @_c);"}
	case p.Name == "attribute_val":
		return conversion{param: integer, before: "void *@_c = wrun_f_new_attribute(*@);", argument: "@_c",
			after: "if (code != MPI_SUCCESS)\n  wrun_f_free_attribute(@_c);"}
	case p.Name == "extra_state" && c.Chapter == "Attributes":
		return conversion{param: integer,
			argument: fmt.Sprintf("wrun_f_keyval_state(%s, %s, *@, %t)", c.Params[0].Name, c.Params[1].Name, fromMPI1(c))}
	case p.Name == "extra_state" && c.Name == "Grequest_start":
		return conversion{param: integer, before: "void *@_c = wrun_f_grequest_state(query_fn, free_fn, cancel_fn, @);", argument: "@_c",
			after: "if (code != MPI_SUCCESS)\n  free(@_c);"}
	}
	return conversion{param: "void *@", argument: "@"}
}
