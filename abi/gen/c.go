package main

import (
	_ "embed"
	"fmt"
	"strings"

	"wrun/abi"
)

//go:embed mpi.h.in
var headerTemplate string

// cType spells a type of the tables in C.
func cType(name string) string {
	switch name {
	case "", "bool", "range":
		return "int"
	case "buffer", "pointer":
		return "void"
	case "string":
		return "char"
	case "argv":
		return "char **"
	case "argvs":
		return "char ***"
	}
	if name[0] >= 'a' {
		return name
	}
	return "MPI_" + name
}

func cParam(p abi.Param) string {
	base := cType(p.Type)
	if p.Direction == abi.In {
		base = "const " + base
	}
	switch {
	case p.Type == "variadic":
		return "..."
	case p.Type == "range":
		return "int " + p.Name + "[][3]"
	case p.Array:
		return base + " " + p.Name + "[]"
	case p.Direction != abi.ByValue || p.Type == "pointer" || strings.Contains(p.Type, "_function"):
		return base + " *" + p.Name
	}
	return strings.ReplaceAll(base+" "+p.Name, "* ", "*")
}

func cPrototype(prefix string, c abi.Call) string {
	params := []string{"void"}
	for i, p := range c.Params {
		params = append(params[:i], cParam(p))
	}
	return fmt.Sprintf("%s %sMPI_%s(%s)", cType(c.Result), prefix, c.Name, strings.Join(params, ", "))
}

func cHeader(t *text) {
	var constants, calls text
	for _, c := range abi.Constants() {
		switch {
		case c.Type != "int":
			constants.line("#define MPI_%s ((%s)%d)", c.Name, cType(c.Type), c.Value)
		case c.Value < 0:
			constants.line("#define MPI_%s (%d)", c.Name, c.Value)
		default:
			constants.line("#define MPI_%s %d", c.Name, c.Value)
		}
	}
	for _, prefix := range []string{"", "P"} {
		for _, c := range abi.Calls() {
			calls.line("WRUN_CALL %s;", cPrototype(prefix, c))
		}
	}
	t.line("/* %s */", notice)
	t.WriteString(strings.NewReplacer("@CONSTANTS@\n", constants.String(), "@CALLS@\n", calls.String()).Replace(headerTemplate))
}

func cImports(t *text) {
	t.line("/* %s */\n#pragma once\n#include \"mpi.h\"\n", notice)
	t.line("#define WRUN_IMPORT(name) __attribute__((import_module(%q), import_name(name)))", abi.ImportModule64)
	t.line("/* Addresses below this count as null pointers. */")
	t.line("#define WRUN_NULL_GUARD %d", abi.NullGuard)
	t.line("/* The request of an operation that the guest has completed by itself. */")
	t.line("#define WRUN_REQUEST_FINISHED ((MPI_Request)%#x)", abi.RequestFinished)
	t.line("/* MPI_x is weak, so that a profiling layer can define it and call PMPI_x. */")
	t.line("#define WRUN_PROFILED(name) __typeof__(P##name) name __attribute__((weak, alias(\"P\" #name)))\n")
	for _, c := range abi.Calls() {
		if !c.Has(abi.Guest) {
			t.line("WRUN_IMPORT(\"MPI_%s\") %s;", c.Name, cPrototype("wrun_", c))
		}
	}
}

func cCalls(t *text) {
	t.line("/* %s */\n#include \"imports.h\"\n", notice)
	for _, c := range abi.Calls() {
		var args []string
		for _, p := range c.Params {
			args = append(args, p.Name)
		}
		switch {
		case strings.HasSuffix(c.Name, "int") && c.Has(abi.Guest):
			t.line("%s { return (%s)(intptr_t)%s; }", cPrototype("P", c), cType(c.Result), args[0])
		case c.Has(abi.Guest) || c.Has(abi.Shortcut):
			continue
		default:
			t.line("%s { return wrun_MPI_%s(%s); }", cPrototype("P", c), c.Name, strings.Join(args, ", "))
		}
		t.line("WRUN_PROFILED(MPI_%s);", c.Name)
	}
}
