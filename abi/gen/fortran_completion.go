package main

import (
	"strings"

	"wrun/abi"
)

const completionComment = `/* The calls that start or complete an operation, whose buffer may be a held copy (see holds.c).
 *
 * The C API reaches the host through the symbols wrun_MPI_*, which are imports unless something defines them.
 * Defining them here puts these steps under the C API too, so C may complete what Fortran has started. */`

// holdSteps gives the statements that run before and after a call while any copy is held.
func holdSteps(c abi.Call) (before, after string) {
	requests := "&request, 1"
	switch {
	case hasParam(c, "requests"):
		requests = "requests, " + c.Params[0].Name
	case len(c.Params) > 0 && c.Params[0].Direction == abi.InOut:
		requests = "request, 1"
	}
	ifDone := "if (code == MPI_SUCCESS)\n    "
	switch {
	case c.Has(abi.Starts):
		return "wrun_f_before_start(" + requests + ");", ""
	case c.Has(abi.Completes):
		return "wrun_f_before_completion(" + requests + ");", "wrun_f_after_completion(" + requests + ");"
	case c.Has(abi.Syncs) && hasParam(c, "rank"):
		return "", ifDone + "wrun_f_after_sync(win, rank);"
	case c.Has(abi.Syncs):
		return "", ifDone + "wrun_f_after_sync(win, EVERY_TARGET);"
	}
	// Each of these has a step of its own.
	switch c.Base {
	case "Request_free":
		return "if (wrun_f_adopt_request(request))\n    return MPI_SUCCESS;", ""
	case "Finalize":
		return "wrun_f_free_adopted_requests();", ""
	case "Win_free":
		return "MPI_Win freed = win ? *win : MPI_WIN_NULL;", ifDone + "wrun_f_after_win_free(freed);"
	case "Win_detach":
		return "", ifDone + "wrun_f_unpin(base);"
	case "Buffer_detach", "Comm_detach_buffer", "Session_detach_buffer":
		return "", ifDone + "wrun_f_unpin(*(void **)buffer_addr);"
	}
	return "", ""
}

func fortranCompletion(t *text) {
	t.line("/* %s */\n%s\n#include \"holds.h\"", notice, completionComment)
	t.line("\n/* Defined here, so that whatever makes a hold also brings this file into the link. */\nstruct hold *wrun_f_holds;")
	for _, c := range abi.Calls() {
		before, after := holdSteps(c)
		if before == "" && after == "" {
			continue
		}
		var arguments []string
		for _, p := range c.Params {
			arguments = append(arguments, p.Name)
		}
		call := "host_MPI_" + c.Name + "(" + strings.Join(arguments, ", ") + ");"
		t.line("\n__attribute__((import_module(%q), import_name(\"MPI_%s\"))) %s;", abi.ImportModule64, c.Name, cPrototype("host_", c))
		t.line("%s {", cPrototype("wrun_", c))
		t.line("  if (!wrun_f_holds)\n    return %s", call)
		for _, statement := range []string{before, "int code = " + call, after, "return code;"} {
			if statement != "" {
				t.line("  %s", statement)
			}
		}
		t.line("}")
	}
}
